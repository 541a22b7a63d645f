import { isDeepStrictEqual } from 'node:util';
import { expect } from 'chai';
import { randomLcg, randomNormal } from 'd3-random';
import fc from 'fast-check';
import { accountsOf } from '../../../lib/judge/changes/accounts.ts';
import { differencesOf } from '../../../lib/judge/changes/differences.ts';
import { isSuspect, paceCheck, paceOf } from '../../../lib/judge/changes/pace.ts';
import { causeOf, COMPARISON } from '../../../lib/judge/changes/result.ts';
import { mergeShards } from '../../../lib/judge/verdict/combine.ts';
import { exitCodeOf, unsettledIn } from '../../../lib/judge/verdict/policy.ts';
import { judgeAgain } from '../../../lib/judge/verdict/saved.ts';
import { historyOf } from '../../../lib/recording/history/history.ts';
import { markdownSummary } from '../../../lib/report/formats/summary.ts';
import { verdictTable } from '../../../lib/report/formats/terminal.ts';
import { htmlReport } from '../../../lib/report/html/page.ts';
import { Comparison } from '../../../lib/runner/comparison.ts';
import { spec } from '../../../lib/spec/spec.ts';
import { Life } from '../../fixtures/life.ts';
import { agent, result, run } from '../verdict/examples.ts';

const factsOf = (life: Life) => accountsOf(historyOf(life.entries), Infinity, true)[0].facts;
const fieldsOf = (ours: Life, theirs: Life) => differencesOf(factsOf(ours), factsOf(theirs)).map(({ field }) => field);
const made = (config: object, more = {}) => new Life().call('CreateContainer', 'app1', { config, ...more });

describe("a pod's facts", () => {
  it('have a field that nobody thought of', () => {
    const showing = (app) => new Life().running().show('Running', { app });
    expect(differencesOf(factsOf(showing({ novelty: { a: 1, b: 2 } })), factsOf(showing({})))).to.eql([
      { field: 'status.containerStatuses.novelty', agent: '{"a":1,"b":2}', reference: 'absent' },
    ]);
  });

  it('have what the kubelet asked of the runtime, in any order', () => {
    const env = [
      { name: 'A', value: '1' },
      { name: 'B', value: '2' },
    ];
    expect(fieldsOf(made({ env }), made({ env: env.toReversed() }))).to.eql([]);
    expect(
      fieldsOf(made({ env }, { resources: { oomScoreAdj: 1 } }), made({ env: [env[0]] }, { resources: { oomScoreAdj: 2 } })),
    ).to.eql(['container.env[B]', 'container.resources.oomScoreAdj']);
  });

  it("have a stop's timeout, and the Events", () => {
    const stopped = (seconds: number) => new Life().running().request('delete').stop('app1', seconds);
    expect(fieldsOf(stopped(1), stopped(30))).to.eql(['container.stopTimeout']);
    expect(fieldsOf(new Life().add({ kind: 'event', object: 'web', reason: 'New', message: '' }), new Life())).to.eql([
      'events[New]',
    ]);
  });

  it('lack the ids, addresses and times of one playing', () => {
    const hex = (length: number) => fc.stringMatching(new RegExp(`^[0-9a-f]{${length}}$`));
    const text = fc
      .tuple(fc.uuid(), hex(64), hex(8), fc.nat(255), fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true }))
      .map(([uid, id, space, host, date]) => `/podproof-${space}_${uid} ${id} 10.1.2.${host} ${date.toISOString()}`);
    fc.assert(
      fc.property(text, text, (a, b) => fieldsOf(made({ workingDir: a }), made({ workingDir: b })).length === 0),
      { seed: 1 },
    );
  });

  it('differ whenever their trees do', () => {
    const tree = fc.dictionary(
      fc.constantFrom('a', 'b', '__proto__', 'constructor'),
      fc.oneof(fc.nat(2), fc.dictionary(fc.constantFrom('c', 'd'), fc.boolean(), { noNullPrototype: true })),
      { noNullPrototype: true },
    );
    fc.assert(
      fc.property(tree, tree, (a, b) => (differencesOf(a, b).length === 0) === isDeepStrictEqual(a, b)),
      { seed: 1 },
    );
  });
});

describe('the comparison of a run', () => {
  const SPEC = spec({ id: 'a', title: 'A' }, async () => {});
  const outcome = (values: unknown[], more = {}) => ({
    ...{ checks: [], standing: [], samples: {}, partialSamples: [], notes: [], faults: [], agent: agent(), ...more },
    round: { durationMs: 1, logs: [] },
    accounts: values.map((value, index) => ({ key: `pod-${index}`, name: `pod-${index}`, facts: { value }, times: {} })),
  });
  /** Each playing is the agent's values and the reference's. */
  async function compare(first, later) {
    const played = ([ours, theirs, more]): any => ({ agent: [outcome(ours, more)], reference: [outcome(theirs)] });
    const comparison = new Comparison();
    comparison.add(SPEC, played(first));
    let replays = 0;
    return { ...(await comparison.changes(async () => played(later(++replays)))), replays };
  }

  it('plays nothing again if nothing differs', async () => {
    expect(await compare([[1], [1]], () => [])).to.eql({
      changes: [],
      compared: { pods: 1, outOf: 1, varied: [], unsure: [] },
      replays: 0,
    });
  });

  it('makes one change of one cause in 80 pods', async () => {
    const sides = [Array(80).fill(2), Array(80).fill(1)];
    const { changes, replays } = await compare(sides, () => sides);
    expect([changes.map(({ field, agent, reference, pods }) => [field, agent, reference, pods.length]), replays]).to.eql([
      [['value', '2', '1', 80]],
      1,
    ]);
  });

  it('reports no field in which the reference differs from itself', async () => {
    const { changes, compared } = await compare([[2], [1]], (nth) => [[2], [nth === 3 ? 3 : 1]]);
    expect([changes, compared.varied]).to.eql([[], ['value']]);
  });

  it('does not take a playing that was in doubt for no change', async () => {
    const { changes, compared } = await compare([[2], [1]], () => [[1], [1], { trouble: 'It died.' }]);
    expect([changes, compared.unsure]).to.eql([[], ['value']]);
  });
});

describe('--fail-on change', () => {
  const change = {
    field: 'events[<b>]',
    agent: '<i>',
    reference: 'a',
    pods: ['web'],
    example: { spec: 'a', agent: { pod: 'web' }, reference: { pod: 'web' } },
  };
  const saved = (changes, compared = {}) =>
    run([result('pass', { spec: 'a' })], { changes, compared: { pods: 10, outOf: 10, varied: [], unsure: [], ...compared } });
  const codeOf = (given, accepted?) =>
    exitCodeOf(judgeAgain(given, { failOn: 'change', baseline: accepted && { file: 'b', accepted, ran: [], today: '' } }));
  const entry = { spec: COMPARISON, check: change.field, cause: causeOf(change) };

  it('fails for a change, which otherwise is no failure', () => {
    expect([exitCodeOf(saved([change])), codeOf(saved([change])), codeOf(saved([]))]).to.eql([0, 1, 0]);
  });

  it('lets a baseline accept a change with those very values', () => {
    expect([codeOf(saved([change]), [entry]), codeOf(saved([{ ...change, agent: 'other' }]), [entry])]).to.eql([0, 1]);
  });

  it('gives 3 if too little was compared', () => {
    const runs = [saved([], { pods: 7 }), saved([], { pods: 0, outOf: 0 }), saved([], { unsure: ['x'] }), run([result('pass')])];
    expect(runs.map((each) => codeOf(each))).to.eql([3, 3, 3, 3]);
  });

  it('stays failed when it is judged again with no flag, and owes the spec that showed it', () => {
    const gated = judgeAgain(saved([change]), { failOn: 'change' });
    expect([exitCodeOf(judgeAgain(gated, {})), unsettledIn(gated).owed]).to.eql([1, ['a']]);
  });

  it('has the changes of all shards, each once', () => {
    const { changes, compared } = mergeShards([['a'], ['a']], [saved([change]), saved([change])]);
    expect([changes!.map(({ pods }) => pods), compared!.pods]).to.eql([[['web', 'web']], 20]);
  });

  it('shows a change in each format, as text', () => {
    for (const text of [verdictTable(saved([change]), { colour: false }), markdownSummary([saved([change])])])
      expect(text).to.include('events[<b>], in 1 pod');
    for (const upgrade of [false, true])
      expect(htmlReport({ ...saved([change]), upgrade }))
        .to.include('events[&lt;b&gt;]')
        .and.not.include('<i>');
  });
});

describe('the pace of pods', () => {
  /** The share of runs that fail, where each round's median is off by about `spread`. */
  function failures(slowdown: number, spread: number): number {
    const draw = randomNormal.source(randomLcg(0.5))(slowdown, spread);
    const lag = () => ({ pods: 4, ms: draw(), steps: {} });
    const verdicts = Array.from({ length: 2000 }, () => {
      if (![lag(), lag()].some(isSuspect)) return 'pass';
      const rounds = [];
      while (!paceOf(rounds)) rounds.push(lag());
      return paceOf(rounds);
    });
    return verdicts.filter((verdict) => verdict === 'fail').length / verdicts.length;
  }

  it('fails for 1.5 s, and hardly ever for nothing, also where rounds vary twice as much as usual', () => {
    expect(failures(1500, 350)).to.be.above(0.95);
    expect(failures(1500, 700)).to.be.above(0.8);
    // Five parts of a life are judged in each run.
    for (const spread of [350, 700]) expect(5 * failures(0, spread)).to.be.below(0.01);
  });

  it('fails for a step whose delay a timer takes back in part, but not for time that only moves between steps', () => {
    const rounds = (takenBack) => Array(8).fill({ pods: 4, ms: 1500 - takenBack, steps: { a: 1500, b: -takenBack } });
    expect([isSuspect(rounds(1000)[0]), paceOf(rounds(1000))]).to.eql([true, 'fail']);
    expect([paceOf(rounds(1500).slice(0, 3)), paceOf(rounds(1500))]).to.eql([undefined, 'pass']);
  });

  it('names the step that grew', () => {
    const lag = { pods: 4, ms: 1500, steps: { 'until this': 100, 'until that': 1400 } };
    expect(paceCheck('start', lag, [lag, lag, lag]))
      .to.include({ verdict: 'fail' })
      .and.have.property('seen')
      .that.includes('the time until that, by 1.4 s');
  });

  it('does not pass a suspect that could not be timed again', () => {
    expect(paceCheck('start', { pods: 1, ms: 2000, steps: {} }, []).verdict).to.equal('inconclusive');
  });
});
