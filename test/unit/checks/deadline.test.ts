import { expect } from 'chai';
import fc from 'fast-check';
import { judgeDeadline } from '../../../lib/judge/checks/deadline.ts';
import { overloadBetween } from '../../../lib/judge/checks/load.ts';
import { podGone } from '../../../lib/recording/moments/pod-moments.ts';
import { gone, load, pod } from '../../fixtures/entries.ts';
import { SEEDED } from '../../fixtures/support.ts';

const DEADLINE = { ms: 9000, why: 'the grace period' };
const judge = (entries, moments = [podGone('a', 1000)], deadline = DEADLINE) => judgeDeadline(entries, moments, deadline);

describe('judgeDeadline', () => {
  it('passes a moment that came in time, and gives the limit with its reason', () => {
    expect(judge([gone(3500, 'a')])).to.deep.equal({
      verdict: 'pass',
      limit: 'within 9 s (the grace period)',
      seen: 'Pod a was gone after 2.5 s',
      wait: { what: 'pod a is gone', since: 1000, deadlineMs: 9000, cameAt: 3500 },
    });
  });

  it('passes on the deadline itself, and fails just after it', () => {
    expect(judge([gone(10_000, 'a')]).verdict).to.equal('pass');
    expect(judge([gone(10_000.1, 'a')])).to.include({
      verdict: 'fail',
      seen: 'Pod a was gone after 9 s, which is just too late',
    });
  });

  it('does not move the deadline for a longer watch', () => {
    const watched = { ...DEADLINE, watchMs: 80_000 };
    expect(judge([gone(61_000, 'a')], undefined, watched)).to.include({
      verdict: 'fail',
      seen: 'Pod a was gone after 60 s, which is 51 s too late',
    });
    expect(judge([pod(0, 'a', 'Running')], undefined, watched).seen).to.equal('Pod a was still Running after 80 s');
  });

  it('speaks of the slowest of several, each timed from its own start', () => {
    const moments = [podGone('a', 0), podGone('b', 5000), podGone('c', 0)];
    expect(judge([gone(1000, 'c'), gone(4000, 'a'), gone(6000, 'b')], moments).seen).to.equal(
      'Pod a was gone after 4 s. That was the longest of 3 waits',
    );
    expect(judge([gone(1000, 'c'), gone(12_000, 'a')], moments).seen).to.match(
      /^Pod b .* after 9 s\. Of 3 waits, 2 ran past the deadline$/,
    );
  });

  it('does not pass an empty list', () => {
    expect(judge([], []).verdict).to.equal('inconclusive');
  });

  it('is inconclusive when the machine was overloaded while the deadline ran', () => {
    const { verdict, seen } = judge([load(5000, 6), gone(20_000, 'a')]);
    expect(verdict).to.equal('inconclusive');
    expect(seen).to.include('after 19 s').and.include('overloaded: work ran 6.0 times slower');
  });

  it('doubts a narrow miss under moderate load, but not a wide one, nor a narrow one on an idle machine', () => {
    expect(judge([load(5000, 3), gone(14_000, 'a')]).verdict).to.equal('inconclusive');
    expect(judge([load(5000, 3), gone(15_000, 'a')]).verdict).to.equal('fail');
    expect(judge([load(5000, 1.5), gone(14_000, 'a')]).verdict).to.equal('fail');
  });

  it('takes more load to excuse what has not come in twice its deadline', () => {
    const watchedLonger = { ...DEADLINE, watchMs: 18_000 };
    expect(judge([load(5000, 5)]).verdict).to.equal('inconclusive');
    expect(judge([load(5000, 5)], undefined, watchedLonger).verdict).to.equal('fail');
    expect(judge([load(5000, 5), gone(17_000, 'a')], undefined, watchedLonger).verdict).to.equal('inconclusive');
    expect(judge([load(5000, 6)], undefined, watchedLonger).verdict).to.equal('inconclusive');
  });

  it('takes no excuse from overload before or after the deadline', () => {
    expect(judge([load(900, 50, 900), load(5000, 1), load(19_000, 50, 8000), gone(20_000, 'a')]).verdict).to.equal('fail');
  });

  it('fails if even one late moment has no excuse', () => {
    expect(judge([load(5000, 6), load(25_000, 1)], [podGone('a', 0), podGone('b', 20_000)]).verdict).to.equal('fail');
  });

  it('passes exactly when all came in time, whatever the load, and never blames an idle machine', () => {
    const took = fc.array(fc.option(fc.integer({ min: 0, max: 12_000 })), { minLength: 1, maxLength: 4 });
    const readings = fc.array(fc.tuple(fc.nat(15_000), fc.integer({ min: 1, max: 9 }), fc.nat(5000)));
    const property = fc.property(took, readings, (times, loads) => {
      const moments = times.map((_, index) => podGone(`p${index}`, 0));
      const entries = times.flatMap((t, index) => (t === null ? [] : [gone(t, `p${index}`)]));
      const inTime = times.every((t) => t !== null && t <= DEADLINE.ms);
      expect(judge([...entries, ...loads.map((reading) => load(...reading))], moments).verdict === 'pass').to.equal(inTime);
      expect(judge([...entries, ...loads.map(([t]) => load(t, 1))], moments).verdict).to.equal(inTime ? 'pass' : 'fail');
    });
    fc.assert(property, SEEDED);
  });
});

describe('overloadBetween', () => {
  const between = (...readings) => overloadBetween(readings, 1000, 10_000);

  it('sees nothing with no readings, with one busy core, or in one slow reading among many', () => {
    expect(between()).to.equal(undefined);
    expect(between(load(2000, 2, 30), load(3000, 2.5, 80))).to.equal(undefined);
    expect(between(load(2000, 9), load(3000, 1), load(4000, 1))).to.equal(undefined);
  });

  it('adds stalls up, and takes them as overload past a third of the time', () => {
    expect(between(load(4000, 1, 1500), load(8000, 1, 1500))).to.equal(undefined);
    expect(between(load(4000, 1, 1500), load(8000, 1, 2000))).to.include('stalled for 3.5 s');
  });

  it('counts just the part of a stall that lies between the two times', () => {
    expect(between(load(30_000, 1, 24_000))).to.include('stalled for 4 s');
    expect(between(load(30_000, 1, 21_000))).to.equal(undefined);
    expect(between(load(2000, 1, 60_000))).to.equal(undefined);
  });
});

describe('a missed deadline', () => {
  const outcome = (...args) => {
    const { verdict, strained = false } = judge(...args);
    return { verdict, strained };
  };

  it('is strained if the moment came late on a busy machine, whether or not that excuses it', () => {
    expect(outcome([load(5000, 3), gone(16_000, 'a')])).to.deep.equal({ verdict: 'fail', strained: true });
    expect(outcome([load(5000, 6), gone(16_000, 'a')])).to.deep.equal({ verdict: 'inconclusive', strained: true });
  });

  it('is not strained on an idle machine', () => {
    expect(outcome([load(5000, 1.2), gone(16_000, 'a')])).to.deep.equal({ verdict: 'fail', strained: false });
  });

  it('is not strained if any moment never came, whatever the load', () => {
    const both = [podGone('a', 1000), podGone('b', 1000)];
    expect(outcome([load(5000, 3), gone(16_000, 'a')], both)).to.deep.equal({ verdict: 'fail', strained: false });
    expect(outcome([load(5000, 9), gone(16_000, 'a')], both)).to.deep.equal({ verdict: 'inconclusive', strained: false });
  });
});
