import { expect } from 'chai';
import { judgeVerdict, soakReport } from '../../tools/soak-tally.ts';

describe("the soak's tally", () => {
  const outcome = (known, verdict, failed = []) =>
    judgeVerdict({ known }, { spec: 'a', verdict, checks: failed.map((id) => ({ id, verdict: 'fail' })) }, 'idle').outcome;
  const many = (count, outcome, load = 'idle') => Array(count).fill({ spec: 'a', load, outcome });

  it('takes a known bug that did not show for a wrong verdict, as it does a failure', () => {
    expect([outcome([], 'pass'), outcome(['x'], 'known', ['x'])]).to.deep.equal(['right', 'right']);
    expect([outcome([], 'fail', ['x']), outcome(['x'], 'pass'), outcome(['x', 'y'], 'known', ['x'])]).to.deep.equal(
      Array(3).fill('wrong'),
    );
  });

  it('allows no wrong verdict, and inconclusive ones under 1% or on the busy machine', () => {
    const met = (...more) => soakReport([...many(100, 'right'), ...more.flat()]).met;
    expect([met(), met(many(1, 'inconclusive')), met(many(50, 'inconclusive', 'busy'))]).to.deep.equal([true, true, true]);
    expect([met(many(2, 'inconclusive')), met(many(1, 'wrong', 'busy')), soakReport(many(5, 'skipped')).met]).to.deep.equal([
      false,
      false,
      false,
    ]);
  });
});
