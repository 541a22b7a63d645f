import { expect } from 'chai';
import fc from 'fast-check';
import { distributionOf, judgeBudget, percentileOf, PERCENTILES } from '../../../lib/judge/checks/latency.ts';
import { budget } from '../../../lib/cli/flags.ts';
import { SEEDED } from '../../fixtures/support.ts';

const took = (ms, more = {}) => ({ pod: 'web', since: 0, ms, atLeast: false, load: [], ...more });
const slowed = (slowdown) => ({ load: [{ kind: 'load', t: 500, stalledMs: 0, slowdown }] });
const verdictOf = (text, timings) => judgeBudget(budget(text)[0], timings).verdict;

describe('latency percentiles', () => {
  it('go by nearest rank', () => {
    const { p50, p90, p99, max, n } = distributionOf(Array.from({ length: 110 }, (_, index) => took(110 - index)));
    expect([p50.ms, p90.ms, p99.ms, max.ms, n]).to.deep.equal([55, 99, 109, 110, 110]);
    expect(distributionOf([])).to.equal(undefined);
  });

  it('are exact unless marked, however long the unfinished pods went on to take', () => {
    const pods = fc.array(fc.record({ ms: fc.nat(50), atLeast: fc.boolean(), more: fc.nat(50) }), { minLength: 1 });
    const property = fc.property(pods, fc.constantFrom(...PERCENTILES), (times, percentile) => {
      const given = percentileOf(times, percentile);
      const truth = percentileOf(
        times.map(({ ms, atLeast, more }) => took(atLeast ? ms + more : ms)),
        percentile,
      );
      expect(truth.ms).to.be.within(given.ms, given.atLeast ? Infinity : given.ms);
    });
    fc.assert(property, SEEDED);
  });
});

describe('a budget', () => {
  it('is read in ms, s or m', () => {
    const budgets = ['start.p50=750ms', 'deletion.p99=1.1s', 'deletion.max=2m'].reduce((all, text) => budget(text, all), []);
    expect(budgets.map(({ ms }) => ms)).to.deep.equal([750, 1100, 120_000]);
    expect(() => budget('start.p50=1s', budgets)).to.throw('has a budget already');
    for (const text of ['', 'deletion.p99=10', 'deletion.p99=0s', 'deletion.p99=-1s', 'stop.max=1s', 'start.constructor=1s'])
      expect(() => budget(text), text).to.throw('as in deletion.p99=10s');
  });

  it('holds up to its time, and judges only its own percentile', () => {
    const timings = [took(1000), took(1000), took(9000)];
    const verdicts = ['p50=1s', 'p50=999ms', 'max=8s'].map((text) => verdictOf(`deletion.${text}`, timings));
    expect(verdicts).to.deep.equal(['pass', 'fail', 'fail']);
  });

  it('never passes with a pod that did not get there, or with no pod', () => {
    const timings = [took(1000), took(1000), took(140_000, { atLeast: true })];
    const verdicts = ['p50=5s', 'max=5m', 'max=5s'].map((text) => verdictOf(`deletion.${text}`, timings));
    expect(verdicts).to.deep.equal(['inconclusive', 'inconclusive', 'fail']);
    expect(verdictOf('deletion.p50=5s', [])).to.equal('inconclusive');
  });

  it('is excused by overload only where that accounts for the whole miss', () => {
    expect(verdictOf('deletion.max=5s', [took(6000, slowed(5))])).to.equal('inconclusive');
    expect(verdictOf('deletion.max=5s', [took(6000, slowed(5)), took(6000)])).to.equal('fail');
    expect(verdictOf('deletion.max=5s', [took(60_000, slowed(5))])).to.equal('fail');
  });
});
