import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { podGone } from '../../../lib/recording/moments/pod-moments.ts';
import { Inconclusive } from '../../../lib/errors.ts';
import { checkerAt, DEADLINE, HOUR } from '../../fixtures/checker.ts';
import { gone, load, pod } from '../../fixtures/entries.ts';
import { eventually, rejection } from '../../fixtures/support.ts';

const deletedWithin = (checker, deadline) => checker.check('deleted', () => expect(podGone('a', 0)).to.happenWithin(deadline));

describe('Checker', () => {
  it('notes what a plain assertion saw, and goes on after a violation', async () => {
    const { checker } = checkerAt(0);
    expect(await checker.check('kept', () => expect(['decoy'], 'images').to.include('pause'))).to.equal(false);
    expect(checker.unrun).to.deep.equal(['deleted']);
    expect(await checker.check('deleted', async () => expect([], 'pods').to.be.empty)).to.equal(true);
    expect(checker.unrun).to.deep.equal([]);
    expect(checker.results.map(({ verdict, message }) => [verdict, message])).to.deep.equal([
      ['fail', "Expected: The image is kept. Seen: images: expected [ 'decoy' ] to include 'pause'."],
      ['pass', 'Expected: The pod is gone. Seen: pods: [].'],
    ]);
  });

  it("does not take the spec's own error for a violation", async () => {
    const { checker } = checkerAt(0);
    expect(await rejection(checker.check('kept', () => undefined.images))).to.be.instanceOf(TypeError);
    expect(checker.results).to.deep.equal([]);
  });

  it('refuses a check that the spec does not declare', async () => {
    expect((await rejection(checkerAt(0).checker.check('other', () => expect(1).to.equal(1)))).message).to.include(
      'does not declare',
    );
  });

  describe('happenWithin', () => {
    it('waits for every moment of a list', async () => {
      const { checker, recording } = checkerAt(0);
      const held = checker.check('deleted', () => expect([podGone('a', 0), podGone('b', 0)]).to.happenWithin(HOUR));
      recording.add(gone(1000, 'a'));
      await nextTurn();
      expect(checker.results).to.deep.equal([]);
      recording.add(gone(2000, 'b'));
      expect(await held).to.equal(true);
      expect(checker.results[0]).to.include({
        expected: 'The pod is gone, within 3600 s (a test)',
        seen: 'Pod b was gone after 2 s. That was the longer of 2 waits',
      });
    });

    it('fails a moment that never came, and says how things stood', async () => {
      const { checker } = checkerAt(20_000, pod(0, 'a', 'Running'), load(20_000, 1));
      expect(await deletedWithin(checker, DEADLINE)).to.equal(false);
      expect(checker.results[0]).to.include({ verdict: 'fail', seen: 'Pod a was still Running after 9 s' });
    });

    it('goes on watching past the deadline, to measure the miss', async () => {
      const { checker, recording } = checkerAt(20_000, load(20_000, 1));
      const held = deletedWithin(checker, { ...DEADLINE, watchMs: HOUR.ms });
      await nextTurn();
      recording.add(gone(60_000, 'a'));
      await held;
      expect(checker.results[0]).to.include({ verdict: 'fail', seen: 'Pod a was gone after 60 s, which is 51 s too late' });
    });

    it('waits for the canary before it fails, since a stall is recorded as it ends', async () => {
      const { checker, recording } = checkerAt(20_000, gone(19_999, 'a'));
      const held = deletedWithin(checker, DEADLINE);
      await nextTurn();
      recording.add(load(20_001, 1, 19_000));
      expect(await held).to.equal(false);
      expect(checker.results[0].verdict).to.equal('inconclusive');
    });

    it('keeps apart the recordings of rounds that run side by side', async () => {
      const rounds = [checkerAt(0, gone(1000, 'a')), checkerAt(0, gone(2000, 'a'))];
      for (const { checker } of rounds)
        void checker.check('deleted', () => nextTurn().then(() => expect(podGone('a', 0)).to.happenWithin(HOUR)));
      await eventually(() => rounds.every(({ checker }) => checker.results.length > 0));
      expect(rounds.map(({ checker }) => checker.results[0].seen)).to.deep.equal([
        'Pod a was gone after 1 s',
        'Pod a was gone after 2 s',
      ]);
    });

    it('judges nothing when the cluster is lost meanwhile', async () => {
      const { checker, recording } = checkerAt(0);
      const held = deletedWithin(checker, HOUR);
      recording.end(new Inconclusive('etcd died'));
      expect((await rejection(held)).message).to.equal('etcd died');
      expect(checker.results).to.deep.equal([]);
    });

    it('refuses to be negated, or used outside a check', async () => {
      const negated = checkerAt(0, gone(1, 'a')).checker.check('deleted', () =>
        expect(podGone('a', 0)).not.to.happenWithin(HOUR),
      );
      expect((await rejection(negated)).message).to.include('cannot be negated');
      expect(() => expect(podGone('a', 0)).to.happenWithin(HOUR)).to.throw('only inside a check');
    });
  });
});
