import { expect } from 'chai';
import { explorationSchema } from '../../../lib/report/search/findings.ts';
import { findingsOf, Triage } from '../../../lib/runner/search/triage.ts';
import { Nodes } from '../../../lib/runner/search/nodes.ts';
import { runOfSearch } from '../../../lib/report/search/results.ts';
import { loadCatalogue } from '../../../lib/spec/catalogue/catalogue.ts';
import { junitXml } from '../../../lib/report/formats/junit.ts';
import { headlineOf } from '../../../lib/report/headline.ts';
import { joinShards } from '../../../lib/report/store/shards.ts';
import { causesIn } from '../../../lib/runner/causes.ts';
import { BLANK_RESULT } from '../../../lib/judge/verdict/account.ts';
import { exitCodeOf } from '../../../lib/judge/verdict/policy.ts';
import { Reproduction } from '../../../lib/runner/search/reproduction.ts';
import { scenarioName } from '../../../lib/spec/scenarios/scenario.ts';
import { tracesOf } from '../../fixtures/traces.ts';
import { agent } from '../verdict/examples.ts';

const SYMPTOM = { invariant: 'converges', how: 'it was stuck' };
const at = (event) => ({ event, container: 'app' });
const PLAIN = { shape: [], script: [], faults: [] };
const SUSPECT = {
  shape: ['init', 'never', 'pre-stop'],
  script: ['crash'],
  faults: [
    { fault: 'error', at: at('StartContainer') },
    { fault: 'slow', at: at('StopContainer') },
  ],
};
const hasError = ({ faults }) => faults.some(({ fault }) => fault === 'error');

const BUSY = {};

/**
 * `shows` stands for the cluster. It gives true for the symptom, BUSY if the load excuses it, the spec that it resembles, or the reason
 * for which a node was lost.
 */
function reproduce(shows, { scenarios = [SUSPECT], reference = undefined, causes = [], passed = [], mustRecur = false } = {}) {
  const outcomeOf = (scenario, where) => {
    const shown = shows(scenario, where);
    const lost = typeof shown === 'string' && { missed: shown, isLost: true };
    const violation = { ...SYMPTOM, pod: 'lacks-key', seen: 'Seen', resembles: shown.resembles };
    if (shown === BUSY) return { scenario, violations: [], undecided: [violation] };
    return { scenario, violations: shown && !lost ? [violation] : [], undecided: [], ...lost };
  };
  const nodes = {
    verdictOn: async (id) => (passed.includes(id) ? 'pass' : 'fail'),
    playShared: async (scenario) => outcomeOf(scenario, 'shared'),
    async play(batch, { on } = {}) {
      const outcomes = batch.map((scenario) => outcomeOf(scenario, on ? 'reference' : 'alone'));
      return { outcomes, ofNode: [], trouble: outcomes[0].missed, causes, round: { recording: 'a', logs: [] } };
    },
  };
  return new Reproduction(nodes, SYMPTOM, { scenarios, ofNode: scenarios.length > 1 }, reference).reproduce({ mustRecur });
}

describe('playing a suspect again', function () {
  this.timeout(60_000);

  it('shrinks it to the parts that it needs', async () => {
    const { confirmed } = await reproduce((scenario) => hasError(scenario) && scenario.shape.includes('never'));
    expect([confirmed.scenario, confirmed.control].map(scenarioName)).to.eql(['never; error at StartContainer of app', 'never']);
    expect(confirmed.knownSpec).to.equal(undefined);
  });

  it('keeps one of two parts where either will do', async () => {
    const { confirmed } = await reproduce((scenario) => hasError(scenario) && /init|never/.test(scenario.shape.join()));
    expect(confirmed.scenario.shape).to.have.length(1);
  });

  it('does not shrink a new bug into a known one with the same symptom', async () => {
    const isKnown = ({ faults }) => faults.some(({ fault }) => fault === 'slow') && { resembles: 'slow-deletion' };
    const { confirmed } = await reproduce((scenario) => hasError(scenario) || isKnown(scenario));
    expect(scenarioName(confirmed.scenario)).to.equal('plain; error at StartContainer of app');
  });

  it("takes it for a bug of the catalogue's only if the agent does not pass that spec", async () => {
    const id = 'missing-volume-blocks-deletion';
    const causes = await causesIn(tracesOf(id, 'affected'), { id: 'search' }, agent());
    expect((await reproduce(hasError, { causes })).confirmed).to.include({ knownSpec: id, counts: true });
    expect((await reproduce(hasError, { causes, passed: [id] })).confirmed.knownSpec).to.equal(undefined);
  });

  it('dismisses one that does not fail again', async () => {
    expect((await reproduce(() => false)).unconfirmed).to.include({ failures: 0, untried: undefined });
  });

  it('plays one that must recur only once if it does not, and as any other if it does', async () => {
    let playings = 0;
    expect(await reproduce(() => ++playings < 0, { mustRecur: true })).to.have.key('unconfirmed');
    expect(playings).to.equal(1);
    expect(await reproduce(hasError, { mustRecur: true })).to.have.key('confirmed');
  });

  it('dismisses one that fails two times of three', async () => {
    let alone = 0;
    const { unconfirmed } = await reproduce((scenario, where) => hasError(scenario) && (where === 'shared' || ++alone % 3 > 0));
    expect(unconfirmed.failures).to.equal(2);
  });

  it('does not blame a fault when the control fails too', async () => {
    // Each simpler scenario passes by chance, until the control is played.
    const { confirmed } = await reproduce((scenario) => scenario === SUSPECT || scenario.faults.length === 0);
    expect(confirmed.scenario).to.eql(PLAIN);
    expect(confirmed.control).to.equal(undefined);
  });

  it('says that it knows nothing when nodes were lost', async () => {
    expect((await reproduce(() => 'The kubelet did not come up.')).unconfirmed.untried).to.equal('The kubelet did not come up.');
  });

  it('says that it knows nothing when the load excuses the suspect, or its control', async () => {
    expect((await reproduce((scenario) => hasError(scenario) && BUSY)).unconfirmed.untried).to.include('too busy');
    expect((await reproduce((scenario) => hasError(scenario) || BUSY)).unconfirmed.untried).to.include('too busy');
  });

  it('plays alone a suspect that the load excused on a shared node', async () => {
    expect(await reproduce((scenario, where) => hasError(scenario) && (where === 'shared' ? BUSY : true))).to.have.key(
      'confirmed',
    );
    expect((await reproduce((_, where) => where === 'shared' && BUSY)).unconfirmed).to.include({
      failures: 0,
      untried: undefined,
    });
  });

  it('finds the one scenario of a node that did it', async () => {
    const { confirmed } = await reproduce(hasError, { scenarios: [...Array(7).fill(PLAIN), SUSPECT, ...Array(5).fill(PLAIN)] });
    expect(scenarioName(confirmed.scenario)).to.equal('plain; error at StartContainer of app');
  });

  for (const [there, verdict] of [
    [true, 'has it'],
    [false, 'does not have it'],
    ['lost', 'undetermined'],
    [BUSY, 'undetermined'],
  ])
    it(`says of a reference that gives ${there === BUSY ? 'no judgement' : there}: ${verdict}`, async () => {
      const reference = { agent: {}, abilities: new Set(['cri-faults', 'pod-files']) };
      const { confirmed } = await reproduce((scenario, where) => (where === 'reference' ? there : hasError(scenario)), {
        reference,
      });
      expect(confirmed.reference).to.equal(verdict);
    });
});

const confirmedOf = (scenario, more = {}) => ({ ...SYMPTOM, scenario, seen: 'Seen', recording: 'a', logs: [], ...more });

describe('triage', () => {
  const suspectOf = (scenario) => ({ scenarios: [scenario], ofNode: false });

  it('tries the simplest suspect first, and no other like it once that is confirmed', () => {
    const triage = new Triage();
    for (const shape of [['init', 'never'], ['never'], ['sidecar', 'pre-stop']])
      triage.add(SYMPTOM, suspectOf({ ...PLAIN, shape }));
    const first = triage.next(false);
    expect(first.suspect.scenarios[0].shape).to.eql(['never']);
    expect(triage.next(false), 'one trial of a symptom at a time').to.equal(undefined);
    first.conclude({ unconfirmed: { ...SYMPTOM, scenario: PLAIN, failures: 0 } });
    triage.next(false).conclude({ confirmed: confirmedOf(PLAIN) });
    expect(triage.next(false)).to.equal(undefined);
  });

  it("takes a late pod for a known bug at once, and for another of the catalogue's only when that spec has failed", async () => {
    const triage = new Triage([], (spec) => spec === 'known-bug');
    for (const [spec, known] of [
      ['known-bug', true],
      ['fixed-bug', false],
    ]) {
      const violation = { ...SYMPTOM, resembles: spec, pod: 'web', seen: 'Seen', late: true };
      const causes = [{ spec, known, breaks: ['converges'], sightings: [{ pod: 'web' }] }];
      triage.addFirsts({
        outcomes: [{ scenario: SUSPECT, violations: [violation] }],
        ofNode: [],
        round: { recording: 'a', logs: [] },
        causes,
      });
      triage.add(violation, suspectOf(SUSPECT));
    }
    expect(triage.confirmed.map(({ knownSpec }) => knownSpec)).to.eql(['known-bug']);
    const turn = triage.next(false);
    expect(triage.next(false), 'a trial of the known one').to.equal(undefined);
    const tried = (verdict) =>
      new Reproduction(
        { verdictOn: async () => verdict, playShared: async (scenario) => ({ scenario, violations: [], undecided: [] }) },
        SYMPTOM,
        turn.suspect,
      ).reproduce(turn);
    expect((await tried('fail')).confirmed).to.include({ knownSpec: 'fixed-bug', counts: true });
    for (const verdict of ['pass', 'inconclusive']) expect(await tried(verdict)).to.have.keys('unconfirmed');
  });

  it("tries a bug of the catalogue's once, and does not let it explain a suspect without its signature", () => {
    const triage = new Triage();
    const resembles = 'slow-deletion';
    for (const how of ['it was stuck', 'it was late']) triage.add({ ...SYMPTOM, how, resembles }, suspectOf(PLAIN));
    const first = triage.next(false);
    expect(triage.next(false)).to.equal(undefined);
    first.conclude({ confirmed: confirmedOf(PLAIN, { knownSpec: resembles }) });
    expect(triage.next(false)).to.equal(undefined);
    triage.add(SYMPTOM, suspectOf(SUSPECT));
    expect(triage.next(true).suspect.scenarios).to.eql([SUSPECT]);
  });

  it('spends nothing on what looks like a known bug, and owes a trial to all else that is left', () => {
    const triage = new Triage([], (spec) => spec === 'known-bug');
    for (const resembles of ['known-bug', 'fixed-bug']) triage.add({ ...SYMPTOM, how: resembles, resembles }, suspectOf(PLAIN));
    const first = triage.next(true);
    first.conclude();
    expect([first.symptom.how, ...triage.owed.map(({ how, untried }) => `${how}: ${untried}`)]).to.eql([
      'fixed-bug',
      'fixed-bug: The budget ran out. Go on with the search by adding --resume.',
    ]);
  });

  it('does not try a crash again whose log shows a known bug, and tries any other', () => {
    const isTried = (spec) => {
      const triage = new Triage([], (id) => id === 'known-bug');
      const crash = { invariant: 'agent-stays-up', how: 'the runtime exited unasked', seen: 'Seen' };
      const causes = [{ spec, known: spec === 'known-bug', breaks: ['agent-stays-up'], sightings: [{ where: 'runtime.log' }] }];
      triage.addFirsts({
        outcomes: [{ scenario: SUSPECT, violations: [] }],
        ofNode: [crash],
        round: { recording: 'a', logs: [] },
        causes,
      });
      triage.add(crash, suspectOf(SUSPECT));
      return triage.next(false) !== undefined;
    };
    expect(['known-bug', 'fixed-bug'].map(isTried)).to.eql([false, true]);
  });

  it('keeps a suspect whose trial was cut off, and only a few of a thousand', () => {
    const triage = new Triage();
    triage.add(SYMPTOM, suspectOf(SUSPECT));
    const { conclude } = triage.next(false);
    for (let count = 0; count < 1000; count++) triage.add(SYMPTOM, suspectOf(PLAIN));
    conclude();
    expect(triage.cases[0].waiting).to.have.length(4);
    expect(triage.next(false).suspect.scenarios).to.eql([SUSPECT]);
  });
});

const program = { name: 'kubelet', asked: '1.34.3' };
const TALLY = {
  ...{ played: 100, missed: 0, unsettled: 0, replayed: 0, nodes: 10, lostNodes: 0 },
  cells: [{ step: 'settled', fault: 'reboot', played: 1, suspects: 0 }],
};

function runOf({ tally = {}, accepting = undefined, ...more }) {
  const search = explorationSchema.parse({
    ...{ schemaVersion: 1, provider: 'native', agent: { label: '', kubelet: program, runtime: program }, reference: null },
    ...{
      seed: 1,
      startedAt: '2026-01-01T00:00:00Z',
      durationMs: 1,
      interrupted: false,
      orders: 1,
      findings: [],
      unconfirmed: [],
    },
    tally: { ...TALLY, ...tally },
    ...more,
  });
  return runOfSearch(search, undefined, accepting);
}

describe('the outcome of a search', () => {
  const exitCode = (search) => exitCodeOf(runOf(search));
  const [{ id }] = findingsOf([confirmedOf(SUSPECT)]);
  const under = (entry) => ({
    findings: findingsOf([confirmedOf(PLAIN)]),
    accepting: { today: '2026-06-01', accepted: [{ spec: id, check: 'converges', ...entry }] },
  });
  const example = { spec: 'search', agent: { pod: 'p1' }, reference: { pod: 'p1' } };
  const CHANGE = { field: 'status.phase', agent: 'Failed', reference: 'Running', pods: ['plain'], example };
  const differences = (changes) => ({ changes, compared: { pods: 9, outOf: 10, varied: [], unsure: [] } });
  const flaky = { ...SYMPTOM, scenario: PLAIN, failures: 1 };

  for (const [what, exploration, code] of [
    ['nothing', {}, 0],
    ['a new finding', { findings: findingsOf([confirmedOf(PLAIN)]) }, 1],
    [
      'a fixed bug that has come back',
      { findings: findingsOf([confirmedOf(PLAIN, { knownSpec: 'slow-deletion', counts: true })]) },
      1,
    ],
    ["a known bug of the catalogue's", { findings: findingsOf([confirmedOf(PLAIN, { knownSpec: 'slow-deletion' })]) }, 0],
    ['a finding that the baseline has in another form', under({}), 0],
    ['a finding that the baseline has for another invariant', under({ check: 'one-instance' }), 1],
    ['a finding whose entry has expired', under({ expires: '2026-05-31' }), 1],
    ['a suspect that did not fail each time', { unconfirmed: [flaky] }, 0],
    ['a suspect that could not be played again', { unconfirmed: [{ ...flaky, untried: 'Lost.' }] }, 3],
    [
      'a case that failed',
      { opening: { cases: 10, unjudged: 0, failures: [{ ...BLANK_RESULT, spec: 'a-case', verdict: 'fail' }] } },
      1,
    ],
    ['many cases that could not be judged', { opening: { cases: 10, unjudged: 3, failures: [] } }, 3],
    ['a change', { differences: differences([CHANGE]) }, 0],
    ['a change under --fail-on change', { differences: differences([CHANGE]), gatesChanges: true }, 1],
    ['no change under --fail-on change', { differences: differences([]), gatesChanges: true }, 0],
    ['nothing compared under --fail-on change', { gatesChanges: true }, 3],
    ['an interruption', { interrupted: true }, 3],
    ['no fault played', { tally: { cells: [] } }, 3],
    ['most scenarios missing a step', { tally: { missed: 101 } }, 3],
    ['many lost nodes', { tally: { lostNodes: 3 } }, 3],
    ['many pods that did not settle', { tally: { unsettled: 21 } }, 3],
  ])
    it(`exits ${code} for ${what}`, () => expect(exitCode(exploration)).to.equal(code));

  it('has one finding for a cause, and keeps a new cause apart from a known one with the same symptom', () => {
    const findings = findingsOf([confirmedOf(SUSPECT), confirmedOf(PLAIN, { knownSpec: 'slow-deletion' }), confirmedOf(PLAIN)]);
    expect(findings.map((each) => [each.id, each.scenario, each.others.length])).to.eql([
      [id, PLAIN, 1],
      ['found-slow-deletion', PLAIN, 0],
    ]);
  });

  it('is JUnit, with a case for each finding and one for the search', () => {
    const xml = junitXml(runOf({ findings: findingsOf([confirmedOf(PLAIN)]), tally: { cells: [] } }));
    expect(xml).to.include('tests="2" failures="1" errors="1"').and.include(`name="${id}"`);
  });

  describe('in shards', () => {
    const shardOf = (index, more = {}) => ({
      run: runOf({ shard: { index, count: 2 }, ...more }),
      files: new Map([['findings/found-slow-deletion.spec.ts', `of shard ${index}`]]),
    });
    const withBug = (more) => ({ findings: findingsOf([confirmedOf(PLAIN, { knownSpec: 'slow-deletion', ...more })]) });

    it('adds them up, and keeps the worse of one finding with its own files', () => {
      const [{ run, files }] = joinShards([shardOf(1, withBug({ counts: true })), shardOf(2, withBug({}))]).saved;
      expect(headlineOf(run)).to.equal('1 new finding, and 0 known or accepted, in 200 scenarios.');
      expect([run.search.cells[0].played, files.get('findings/found-slow-deletion.spec.ts')]).to.eql([2, 'of shard 1']);
    });

    it('is green only with every shard, of one seed', () => {
      const codes = (...shards) => joinShards(shards).saved.map(({ run }) => exitCodeOf(run));
      expect([codes(shardOf(1), shardOf(2)), codes(shardOf(1)), codes(shardOf(1), shardOf(2, { seed: 2 }))]).to.eql([
        [0],
        [3],
        [3, 3],
      ]);
    });
  });
});

describe('a safety rule that was seen broken once', () => {
  const twice = { invariant: 'one-instance', how: 'an app container ran twice at once', pod: 'p2', seen: 'Seen' };

  async function afterDismissal(violation) {
    const triage = new Triage();
    const outcomes = [PLAIN, SUSPECT].map((scenario, index) => ({ scenario, violations: index ? [violation] : [] }));
    triage.addFirsts({ outcomes, ofNode: [], round: { recording: 'findings/node-1/recording.jsonl', logs: [] } });
    triage.add(violation, { scenarios: [SUSPECT], ofNode: false });
    triage.next(false).conclude({ unconfirmed: { ...violation, scenario: SUSPECT, failures: 0 } });
    return { findings: findingsOf(triage.confirmed), unconfirmed: triage.unconfirmed };
  }

  it('is a finding with its recording, though it does not happen again', async () => {
    const { findings, unconfirmed } = await afterDismissal(twice);
    expect(findings[0]).to.deep.include({ scenario: SUSPECT, once: { pod: 'p2' }, recording: 'findings/node-1/recording.jsonl' });
    expect([exitCodeOf(runOf({ findings })), unconfirmed]).to.eql([1, []]);
  });

  it("bears a fixed bug's name only once that spec has failed, for each way in which it shows", () => {
    const idsAfter = (conclusion) => {
      const triage = new Triage();
      const causes = [{ spec: 'fixed-bug', upstream: 'a/b#1', breaks: ['one-instance'], sightings: [{ pod: 'p2' }] }];
      const violations = [twice.how, 'it ran again'].map((how) => ({ ...twice, how, resembles: 'fixed-bug' }));
      triage.addFirsts({
        outcomes: [{ scenario: SUSPECT, violations }],
        ofNode: [],
        round: { recording: 'a', logs: [] },
        causes,
      });
      triage.add(violations[0], { scenarios: [SUSPECT], ofNode: false });
      const turn = triage.next(false);
      turn.conclude(conclusion(turn));
      const findings = findingsOf(triage.confirmed);
      expect(exitCodeOf(runOf({ findings }))).to.equal(1);
      return findings.map(({ id, upstream, resembles }) => [id.replace(/-\w{6}$/, ''), upstream, resembles]);
    };
    const unnamed = ['found-one-instance', undefined, 'fixed-bug'];
    expect(
      idsAfter(() => undefined),
      'cut off',
    ).to.eql([unnamed, unnamed]);
    expect(idsAfter(() => ({ unconfirmed: { ...twice, scenario: SUSPECT, failures: 0 } }))).to.eql([unnamed, unnamed]);
    expect(idsAfter(({ lookalike }) => ({ confirmed: lookalike }))).to.eql([['found-fixed-bug', 'a/b#1', undefined]]);
  });

  it('is unlike a missed deadline, which stays unconfirmed', async () => {
    const { findings, unconfirmed } = await afterDismissal({ ...twice, ...SYMPTOM, late: true });
    expect([findings.length, unconfirmed.length]).to.eql([0, 1]);
  });
});

describe("a search's look at a spec of the catalogue's", () => {
  it("does not take another spec's known bug for that spec's own", async () => {
    const { id, checks } = (await loadCatalogue()).find((spec) => spec.id === 'slow-deletion');
    const outcome = {
      ...{
        standing: [],
        samples: {},
        partialSamples: [],
        notes: [],
        faults: [],
        agent: agent(),
        round: { durationMs: 1, logs: [] },
      },
      checks: Object.keys(checks).map((check) => ({ id: check, verdict: 'pass' })),
      broken: [{ ...SYMPTOM, pod: 'web', seen: 'Seen' }],
    };
    const other = { spec: 'other', known: true, breaks: ['converges'], sightings: [{ pod: 'web' }] };
    const verdictWith = (causes) => {
      const terms = { agent: { agent: agent(), abilities: { has: () => true } }, pool: { play: () => ({ ...outcome, causes }) } };
      return new Nodes(terms).verdictOn(id);
    };
    expect([await verdictWith([other]), await verdictWith([])]).to.eql(['pass', 'fail']);
  });
});
