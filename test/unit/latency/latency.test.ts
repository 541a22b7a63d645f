import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import { MAX_LATENCY_ROUNDS } from '../../../lib/judge/checks/comparison.ts';
import { budget, LATENCY_DEFAULTS } from '../../../lib/cli/flags.ts';
import { planLatency } from '../../../lib/runner/latency/plan.ts';
import { allRounds, playLatency, samplesOf, withFigures } from '../../../lib/runner/latency/rounds.ts';
import { latencyCsv } from '../../../lib/report/formats/latency.ts';
import { runSchema } from '../../../lib/judge/results.ts';
import { judgeLatency } from '../../../lib/judge/verdict/latency.ts';
import { exampleSpec, outcome } from '../../fixtures/rounds.ts';
import { agent as agentReport, run } from '../verdict/examples.ts';

const OTHER = { kind: 'other', trusted: true };
const OVERLOAD = [{ kind: 'load', t: 500, stalledMs: 0, slowdown: 9 }];

function round(ms, { verdict = 'pass', load = [], pod = 'web' } = {}) {
  const timing = { pod, since: 0, ms, atLeast: verdict === 'fail', load };
  return { ...outcome(verdict), timings: { start: [{ ...timing, ms: 1000, atLeast: false }], deletion: [timing] } };
}

/** Each side plays its list of rounds over and over. */
async function judged(script, { asked = 3, use = OTHER, budgets = [] } = {}) {
  const played = await playLatency(asked, use, async (side, number) => {
    const next = script[side][(number - 1) % script[side].length];
    return { ...next, number, round: { ...next.round, side } };
  });
  const result = withFigures(judgeLatency(exampleSpec(), 'podproof latency', played, budgets), played);
  runSchema.parse({ ...run([result]), command: 'latency' });
  const order = allRounds(played)
    .map(({ round }) => round.side[0])
    .join('');
  return { result, order, summary: [result.verdict, result.comparison, order.replaceAll('r', '').length] };
}

describe('the rounds of podproof latency', () => {
  const [QUICK, SLOW, STUCK] = [round(2000), round(9000), round(140_000, { verdict: 'fail' })];

  it('are those asked for, with each side first in turn', async () => {
    const { order, summary } = await judged({ agent: [QUICK], reference: [QUICK] }, { asked: 4 });
    expect([order, ...summary]).to.deep.equal(['arraarra', 'pass', 'same', 4]);
  });

  it('grow while in doubt, up to the limit', async () => {
    expect((await judged({ agent: [SLOW], reference: [QUICK] }, { asked: 1 })).summary).to.deep.equal(['fail', 'worse', 5]);
    const { summary } = await judged({ agent: [QUICK, SLOW], reference: [QUICK] });
    expect(summary).to.deep.equal(['inconclusive', 'undetermined', MAX_LATENCY_ROUNDS]);
  });

  it('are judged by a budget alone where the comparison does not tell', async () => {
    const { result } = await judged({ agent: [QUICK, SLOW], reference: [QUICK] }, { budgets: budget('deletion.p99=10s') });
    expect(result.verdict).to.equal('pass');
    expect(result.checks.at(-1)).to.include({ verdict: 'inconclusive' });
    expect(result.checks.at(-1).seen).to.match(/^Not compared: /);
  });

  it('show a race that catches another number of pods each time', async () => {
    const caught = (count) => {
      const deletion = Array.from({ length: 10 }, (_, pod) => round(pod < count ? 55_000 : 2000).timings.deletion[0]);
      return { ...QUICK, timings: { ...QUICK.timings, deletion } };
    };
    const { result, summary } = await judged({ agent: [1, 9, 1, 2, 1].map(caught), reference: [caught(0)] });
    expect(summary).to.deep.equal(['fail', 'worse', 5]);
    expect(result.checks.at(-1).seen)
      .to.include('deletionMs has too few or too uneven times')
      .and.include('slowestDeletionMs is worse');
  });

  it("are the agent's alone with no other to compare with", async () => {
    expect((await judged({ agent: [SLOW] }, { use: { kind: 'none' } })).summary).to.deep.equal(['pass', undefined, 3]);
    const identical = { kind: 'identical', trusted: true };
    expect((await judged({ agent: [SLOW] }, { use: identical })).summary).to.deep.equal(['pass', undefined, 3]);
    expect((await judged({ agent: [STUCK] }, { use: identical })).result.verdict).to.equal('inconclusive');
  });

  it('fail on a budget that the agent misses, and not on one that the reference does', async () => {
    const budgets = budget('deletion.p99=5s');
    expect((await judged({ agent: [SLOW], reference: [SLOW] }, { budgets })).summary).to.deep.equal(['fail', 'same', 3]);
    expect((await judged({ agent: [QUICK], reference: [SLOW] }, { budgets })).summary).to.deep.equal(['pass', 'better', 5]);
  });

  it('end at a pod that never goes, which stays in the figures', async () => {
    const { result, summary } = await judged({ agent: [QUICK, STUCK], reference: [QUICK] });
    expect(summary).to.deep.equal(['fail', 'undetermined', 2]);
    expect(result.samples.deletionMs).to.deep.equal([2000, 140_000]);
    expect(result.notes.join()).to.include('max over 140.00 s');
  });

  it('give no judgement without the times of a reference', async () => {
    for (const trusted of [true, false]) {
      const { result } = await judged({ agent: [QUICK], reference: [STUCK] }, { use: { kind: 'other', trusted } });
      expect(result.verdict).to.equal('inconclusive');
      expect(result.reason).to.include(trusted ? 'default reference failed' : 'reference could not be timed');
    }
  });

  it("go on past a standing check that a user's reference fails", async () => {
    const leaky = { ...outcome('fail'), timings: QUICK.timings };
    const { result, summary } = await judged({ agent: [QUICK], reference: [leaky] }, { use: { kind: 'other', trusted: false } });
    expect(summary).to.deep.equal(['pass', 'same', 3]);
    expect(result.notes.join()).to.include('The reference fails this spec.');
  });

  it('are replaced when the machine was overloaded, and give up if it stays so', async () => {
    const crowded = round(9000, { load: OVERLOAD });
    const once = await judged({ agent: [crowded, SLOW, SLOW, SLOW, SLOW, SLOW], reference: [QUICK] });
    expect(once.summary).to.deep.equal(['fail', 'worse', 6]);
    const always = await judged({ agent: [crowded], reference: [QUICK] });
    expect(always.summary).to.deep.equal(['inconclusive', 'undetermined', 5]);
    expect(always.result.reason).to.include('overloaded');
  });

  it('refuse a workload that a side cannot run', () => {
    const prepared = (controlPlane) => ({ agent: { ...agentReport(), controlPlane }, abilities: new Set() });
    const options = { ...LATENCY_DEFAULTS, workload: 'sidecar' };
    const pair = { agent: prepared('1.34.3'), reference: prepared('1.20.3'), provider: 'native' };
    expect(() => planLatency(pair, options)).to.throw('It needs sidecars, which came with Kubernetes 1.29.');
  });

  it('become rows of CSV in which a formula stays text', () => {
    const samples = samplesOf({ ...round(140_000, { verdict: 'fail', pod: '=SUM(1,"2")\n' }), number: 2 }, 'polite');
    expect(parse(latencyCsv(samples))).to.deep.equal([
      ['side', 'round', 'pod', 'workload', 'startMs', 'deletionMs', 'unfinished'],
      ['agent', '2', `'=SUM(1,"2")\n`, 'polite', '1000', '140000', 'deletion'],
    ]);
  });
});
