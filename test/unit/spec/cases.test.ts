import { expect } from 'chai';
import { loadMutants } from '../../../lib/agent/mutants/mutants.ts';
import { judgeSpec } from '../../../lib/judge/verdict/spec.ts';
import { Recording } from '../../../lib/recording/recording.ts';
import { playCases } from '../../../lib/runner/case-round.ts';
import { loadCases, loadCatalogue } from '../../../lib/spec/catalogue/catalogue.ts';
import { Checker } from '../../../lib/spec/checker.ts';
import { cases } from '../../../lib/spec/spec.ts';
import { outcome } from '../../fixtures/rounds.ts';

const COMES = { what: 'it comes', since: 0, track: () => () => true };
const NEVER = { what: 'it never comes', since: 0, track: () => () => false };

/** Gives each case's verdict. A moment's deadline is judged at once, and `events` has what the node was asked to do. */
async function verdictsOf(steps, { events = [], ...seen } = {}) {
  const definitions = Object.fromEntries(Object.entries(steps).map(([id, each]) => [id, { promise: id, steps: each }]));
  const specs = cases({ node: { name: 'example', faults: [() => ({})] }, source: 'a page' }, definitions);
  const play = async ({ spec }) => {
    const recording = new Recording();
    recording.add({ kind: 'power-off' });
    const checker = new Checker({ recording }, spec.checks);
    await spec
      .body({
        entries: recording.entries,
        now: () => recording.now(),
        check: (id, assert) => checker.check(id, assert),
        watch: async ([{ what }]) => ({ verdict: what === COMES.what ? 'pass' : 'fail', seen: what }),
        given: async () => 0,
        pods: {
          create: async ({ metadata }) => (events.push(`create ${metadata.name}`), { name: metadata.name, shows: () => COMES }),
        },
        faults: { inject: async () => (events.push('fault'), { undo: async () => events.push('undo') }) },
      })
      .catch(() => {});
    return outcome('pass', [], { checks: checker.results, standing: [], ...seen });
  };
  const outcomes = await playCases(
    specs.map((spec) => ({ spec })),
    play,
  );
  return specs.map(
    (spec, index) => judgeSpec(spec, '', { use: { kind: 'none' }, agent: [outcomes[index]], reference: [] }).verdict,
  );
}

const podNamed = (name) => (t) => t.create({ metadata: { name } });
const using = (fixture) => async (t) => (await t.use(fixture), t.until(COMES));

describe('cases that share a round', () => {
  it('each pass or fail by their own waits and assertions', async () => {
    const steps = {
      waits: (t) => t.until(COMES),
      'waits-in-vain': (t) => t.until(NEVER),
      asserts: async () => expect(1).to.equal(1),
      'asserts-wrongly': async (t) => (await t.until(COMES), expect(1).to.equal(2)),
      throws: async (t) => (await t.until(COMES), Promise.reject(new Error('The API refused it.'))),
    };
    expect(await verdictsOf(steps)).to.eql(['pass', 'fail', 'pass', 'fail', 'inconclusive']);
  });

  it('do not pass by what a fixture waited for', async () => {
    expect(await verdictsOf({ idle: (t) => t.use((own) => own.until(COMES)) })).to.eql(['inconclusive']);
  });

  it('make a fixture once, and all fail with it', async () => {
    const events = [];
    const stuck = async (t) => (await podNamed('web')(t), t.until(NEVER));
    expect(await verdictsOf({ one: using(stuck), two: using(stuck), other: (t) => t.until(COMES) }, { events })).to.eql([
      'fail',
      'fail',
      'pass',
    ]);
    expect(events).to.eql(['create web']);
  });

  it("answer for the invariants of their own pods, and all for the node's and for a pod of none", async () => {
    const steps = { web: using(podNamed('web')), db: using(podNamed('db')) };
    const breaking = (pod) => verdictsOf(steps, { broken: [{ invariant: 'one-instance', how: 'twice', seen: 'Seen', pod }] });
    expect([await breaking('web'), await breaking('podproof-final'), await breaking(undefined)]).to.eql([
      ['fail', 'pass'],
      ['fail', 'fail'],
      ['fail', 'fail'],
    ]);
  });

  it('are all in doubt when the round is', async () => {
    expect(await verdictsOf({ waits: (t) => t.until(COMES) }, { trouble: 'The API server died.' })).to.eql(['inconclusive']);
  });

  it('share one fault, which waits for each that has not ended', async () => {
    const events = [];
    const across = (name, ms) => async (t) => {
      await new Promise((resolve) => setTimeout(resolve, ms));
      events.push(`${name} is ready`);
      await t.during(async () => events.push(`${name} acts`));
      await t.until(COMES);
    };
    await verdictsOf({ quick: across('quick', 0), slow: across('slow', 20), failed: (t) => t.until(NEVER) }, { events });
    expect(events).to.eql(['quick is ready', 'slow is ready', 'fault', 'quick acts', 'slow acts', 'undo']);
  });
});

describe('the lifecycle suite', () => {
  it("has ids that are no other's id or tag, and a page for each promise", async () => {
    const [all, specs] = [await loadCases(), await loadCatalogue()];
    const names = [...[...all, ...specs].map(({ id }) => id), ...new Set([...all, ...specs].flatMap(({ tags }) => tags))];
    expect(names.filter((name, index) => names.indexOf(name) !== index)).to.eql([]);
    for (const each of all) expect(each.case.source, each.id).to.match(/^https:\/\/kubernetes\.io\/docs\//);
  });

  it('names each mutant, and no other', async () => {
    const named = new Set((await loadCases()).flatMap((each) => each.case.kills ?? []));
    expect([...named]).to.have.members(Object.keys(loadMutants()));
  });
});
