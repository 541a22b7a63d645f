import { expect } from 'chai';
import { range } from 'd3-array';
import fc from 'fast-check';
import { Planner, planSchema } from '../../../lib/runner/search/planner.ts';
import { ACTIONS } from '../../../lib/spec/scenarios/actions.ts';
import { canJoin } from '../../../lib/runner/search/batch.ts';
import { controlOf, simplerThan, sizeOf, without } from '../../../lib/runner/search/shrinking.ts';
import { flawOf, needsOf, nodeFaultOf, scenarioName, scenarioSchema, setupOf } from '../../../lib/spec/scenarios/scenario.ts';
import { isPatchUpgrade, upgradableFrom } from '../../../lib/runner/in-place.ts';
import { openingAfter } from '../../../lib/runner/search/search.ts';

const STEPS = [
  { event: 'RunPodSandbox' },
  ...['CreateContainer', 'StartContainer'].map((event) => ({ event, container: 'app' })),
  { event: 'ContainerStatus', after: 'StartContainer' },
  { event: 'settled' },
  { event: 'StopContainer', container: 'app' },
  { event: 'StopPodSandbox' },
];

/** Plans batches, and tells the planner that each scenario went through the usual steps in an order of its own. */
function plan(planner: Planner, batches: number) {
  return range(batches).map(() => {
    const batch = planner.nextBatch();
    for (const scenario of batch) planner.learn({ scenario, steps: STEPS, violations: [], orders: [scenarioName(scenario)] });
    return batch;
  });
}

const plannerOf = (seed, more = {}, saved?) => new Planner({ seed, has: () => true, ...more }, saved);
const names = (batches) => batches.flat().map(scenarioName);
const batches = plan(plannerOf(1), 12);

describe('the planner', function () {
  this.timeout(60_000);

  it('begins with no fault, and goes on to one and to two', () => {
    expect(batches[0].map(({ faults }) => faults.length)).to.deep.equal(Array(30).fill(0));
    expect([...new Set(batches.flat().map(({ faults }) => faults.length))]).to.have.members([0, 1, 2]);
  });

  it('gives only what one node can play, and nothing twice', () => {
    for (const batch of batches) {
      batch.forEach((scenario, index) => {
        expect(flawOf(scenarioSchema.parse(scenario))).to.equal(undefined);
        expect(canJoin(batch.slice(0, index), scenario), scenarioName(scenario)).to.be.true;
      });
    }
    expect(new Set(names(batches)).size).to.equal(batches.flat().length);
  });

  it('follows its seed', () => {
    expect(names(plan(plannerOf(1), 3))).to.deep.equal(names(batches.slice(0, 3)));
    expect(names(plan(plannerOf(2), 1))).not.to.deep.equal(names(batches.slice(0, 1)));
  });

  it('asks for nothing that the agent lacks', () => {
    const has = (need) => !['sidecars', 'services', 'plugins', 'shims'].includes(need);
    expect(plan(plannerOf(3, { has }), 6).flat().flatMap(needsOf).every(has)).to.be.true;
  });

  it('gives two shards no faulted scenario in common, from the same parents', () => {
    const first = plannerOf(4);
    first.learn({ scenario: { shape: [], script: [], faults: [] }, steps: STEPS, violations: [], orders: [] });
    const [one, two] = [1, 2].map((index) =>
      names(plan(plannerOf(4, { shard: { index, count: 2 } }, structuredClone(first.save())), 3)).filter((name) =>
        name.includes(' at '),
      ),
    );
    expect(Math.min(one.length, two.length)).to.be.above(10);
    expect(one.filter((name) => two.includes(name))).to.be.empty;
  });

  it('adds no fault to a pod that was stuck without one', () => {
    const planner = plannerOf(6);
    const scenario = { shape: [], script: [], faults: [] };
    for (const stuck of [true, false]) planner.learn({ scenario, stuck, steps: STEPS, violations: [], orders: [] });
    expect(planner.save().parents[0]).to.have.length(1);
  });

  it('places faults before any pod has been played', () => {
    const planner = plannerOf(7);
    const faults = range(5).flatMap(() => planner.nextBatch().flatMap((scenario) => scenario.faults));
    expect(faults).to.have.length.above(60);
  });

  it('comes to a dozen of the rarer faults of the node within the pods of a short search', () => {
    const planner = new Planner({ seed: 1, has: () => true });
    const played: Scenario[] = [];
    while (played.length < 550) played.push(...planner.nextBatch());
    expect(new Set(played.flatMap((each) => nodeFaultOf(each) ?? [])).size).to.be.at.least(16);
  });

  it('gives each restartPolicy its share, and comes to nearly every action within the pods of a short search', () => {
    const played = batches.flat();
    for (const policy of ['never', 'on-failure'])
      expect(played.filter(({ shape }) => shape.includes(policy)).length / played.length, policy).to.be.within(0.12, 0.4);
    expect(new Set(played.flatMap(({ script }) => script)).size).to.be.at.least(Object.keys(ACTIONS).length - 1);
  });

  it('repeats nothing when it is resumed', () => {
    const first = plannerOf(5);
    const before = names(plan(first, 3));
    const after = names(plan(plannerOf(5, {}, planSchema.parse(JSON.parse(JSON.stringify(first.save())))), 3));
    expect(after).not.to.be.empty;
    expect(after.filter((name) => before.includes(name))).to.be.empty;
  });
});

describe('shrinking', () => {
  it('gives only smaller scenarios that can be played', () => {
    fc.assert(
      fc.property(fc.constantFrom(...batches.flat()), (scenario) => {
        for (const simpler of [...simplerThan(scenario).map((each) => each.scenario), controlOf(scenario) ?? []].flat()) {
          expect(flawOf(simpler)).to.equal(undefined);
          expect(sizeOf(simpler)).to.be.below(sizeOf(scenario));
          expect(scenario.shape).to.include.members(simpler.shape);
          expect(scenario.script).to.include.members(simpler.script);
        }
      }),
      { seed: 17, numRuns: 200 },
    );
  });

  it('drops a feature with those that require it, and keeps a fault after the action that it followed', () => {
    const faults = [{ fault: 'reboot', at: { event: 'settled', nth: 3 } }];
    expect(
      without({ shape: ['init', 'second-init', 'never'], script: ['crash', 'finish'], faults }, ['init', 'action 0']),
    ).to.deep.equal({
      shape: ['never'],
      script: ['finish'],
      faults: [{ fault: 'reboot', at: { event: 'settled', nth: 2 } }],
    });
  });
});

describe('an upgrade in place in a search', () => {
  const side = (kubelet: string, runtime: string, build = ''): any => ({
    kubelet: { version: kubelet },
    agent: { kubelet: { sha256: kubelet + build }, runtime: { asked: runtime, sha256: runtime } },
  });
  const reference = side('1.34.3', '1.7.24');

  for (const [what, agent, isPlayed] of [
    ['a patched kubelet', side('1.34.3', '1.7.24', 'patched'), true],
    ['a newer runtime', side('1.34.3', '2.1.9'), true],
    ['the same programs', side('1.34.3', '1.7.24'), false],
    ['another minor, for which a node is drained', side('1.35.6', '1.7.24'), false],
    ['an older runtime', side('1.34.3', '1.6.20'), false],
  ] as const)
    it(`is ${isPlayed ? '' : 'not '}made to ${what}`, () => expect(isPatchUpgrade({ agent, reference })).to.equal(isPlayed));

  it("begins only that scenario's node as the reference", () => {
    const prepared = (name: string): any => ({ abilities: new Set(), cluster: () => name });
    const agent = upgradableFrom(prepared('reference'), prepared('agent'));
    const nodeFor = (fault) =>
      agent.cluster(setupOf([{ shape: [], script: [], faults: [{ fault, at: { event: 'settled' } }] }]), undefined!);
    expect(['upgrade', 'reboot'].map(nodeFor)).to.eql(['reference', 'agent']);
  });
});

describe('the cases with which a search begins', () => {
  it('stay failed when a resumed search sees them pass, and each counts once', () => {
    const results = (...verdicts): any[] => verdicts.map((verdict, index) => ({ spec: `case-${index}`, verdict }));
    const first = openingAfter(undefined, results('fail', 'fail', 'inconclusive'));
    const { failures, unjudged } = openingAfter(first, results('pass', 'fail', 'pass'))!;
    expect([unjudged, ...failures.map(({ spec }) => spec)]).to.eql([0, 'case-0', 'case-1']);
  });
});

describe('a scenario', () => {
  const at = { event: 'StartContainer', container: 'app' };
  const placed = (...faults) => ({ faults: faults.map((fault) => ({ fault, at })) });
  for (const [what, parts, words] of [
    ['a static pod with a ConfigMap', { shape: ['static', 'config-volume'] }, 'do not go together'],
    ['an action after the deletion', { script: ['delete', 'crash'] }, 'The action crash'],
    ['two faults of the node', placed('reboot', 'api-down'), 'more than one'],
    [
      'a fault at a container that the pod lacks',
      { faults: [{ fault: 'error', at: { ...at, container: 'init' } }] },
      'cannot be at',
    ],
    ['a fault of the sandbox while the runtime is down', placed('kill-runtime', 'stop-sandbox'), 'cannot be at'],
    ['a second fault at a call that is not held', placed('error', 'kill-kubelet'), 'cannot be at'],
  ])
    it(`cannot have ${what}`, () => expect(flawOf({ shape: [], script: [], faults: [], ...parts })).to.include(words));
});
