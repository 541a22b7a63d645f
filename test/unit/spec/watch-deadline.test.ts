import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { podGone } from '../../../lib/recording/moments/pod-moments.ts';
import { Checker } from '../../../lib/spec/checker.ts';
import { checkerAt, CHECKS, HOUR } from '../../fixtures/checker.ts';
import { gone, load, pod } from '../../fixtures/entries.ts';

const NOW = HOUR.ms + 1;
const LATE = 1.8 * HOUR.ms;

/** The deadline has just passed, so a longer watch would last an hour. */
function missed(slowdown, { expectedToFail = [], now = NOW } = {}) {
  const { recording } = checkerAt(now, pod(0, 'a', 'Running'), load(1000, slowdown), load(now, 1));
  const checker = new Checker({ recording }, CHECKS, expectedToFail);
  const held = checker.check('deleted', () => expect(podGone('a', 0)).to.happenWithin(HOUR));
  const outcome = async () => ({ held: await held, verdict: checker.results[0].verdict, strained: checker.strained });
  return { recording, checker, outcome };
}

/** Timers run in order, so by then the first watch has run out. */
const firstWatchOver = () => sleep(20);

describe('a deadline that has passed', () => {
  it('fails at once on an idle machine', async () => {
    expect(await missed(1).outcome()).to.deep.equal({ held: false, verdict: 'fail', strained: [] });
  });

  it('is watched for longer on a busy one, and is strained if the moment comes', async () => {
    const { recording, checker, outcome } = missed(2);
    await firstWatchOver();
    expect(checker.results).to.deep.equal([]);
    recording.add(gone(LATE, 'a'));
    expect(await outcome()).to.deep.equal({ held: false, verdict: 'fail', strained: ['deleted'] });
  });

  it('is not strained if it has not come in twice the time', async () => {
    const { checker, outcome } = missed(2, { now: 2 * NOW });
    expect(await outcome()).to.deep.equal({ held: false, verdict: 'fail', strained: [] });
    expect(checker.results[0].seen).to.equal('Pod a was still Running after 7200 s');
  });

  it('does not pass on an entry that arrives during the longer watch with an earlier time', async () => {
    const { recording, outcome } = missed(2);
    await firstWatchOver();
    recording.add(gone(2000, 'a'));
    expect(await outcome()).to.deep.equal({ held: false, verdict: 'fail', strained: [] });
  });

  it('is not watched for longer if the check was expected to fail, and did', async () => {
    expect(await missed(2, { expectedToFail: ['deleted'] }).outcome()).to.include({ verdict: 'fail' });
  });

  it('is still watched for longer if load left an expected failure in doubt', async () => {
    expect(await missed(5, { expectedToFail: ['deleted'], now: 2 * NOW }).outcome()).to.include({ verdict: 'fail' });
  });
});
