import { expect } from 'chai';
import fc from 'fast-check';
import { underBaseline } from '../../../lib/judge/verdict/baseline.ts';
import { knownChecks } from '../../../lib/judge/verdict/known.ts';
import { exitCodeOf } from '../../../lib/judge/verdict/policy.ts';
import { judgeSide } from '../../../lib/judge/verdict/proof.ts';
import { combineRepeats, mergeShards } from '../../../lib/judge/verdict/combine.ts';
import { assess } from '../../../lib/judge/verdict/round.ts';
import { afterSharing, standsAsShared } from '../../../lib/judge/verdict/sharing.ts';
import { judgeSpec } from '../../../lib/judge/verdict/spec.ts';
import { check, exampleSpec, outcome } from '../../fixtures/rounds.ts';
import { SEEDED } from '../../fixtures/support.ts';
import { run } from './examples.ts';

const OFTEN = { ...SEEDED, numRuns: 3000 };
const OWN = ['first', 'second'];
const STANDING = ['kubelet-stays-up', 'node-still-removes-pods'];
const STARTS = 'node-still-starts-pods';
const IDS = [...OWN, ...STANDING];
const mostly = (usual, ...rare) => fc.constantFrom(...Array(6).fill(usual), ...rare);

const specs = fc
  .record({
    known: fc.subarray(['first']),
    knownIn: fc.constantFrom(undefined, undefined, { kubelet: '1.34.x' }, { kubelet: '1.35.x' }),
  })
  .map((terms) => exampleSpec({ checks: { first: 'It holds', second: 'It holds' }, relative: [], ...terms }));
const rounds = fc
  .record({
    verdicts: fc.tuple(...IDS.map(() => mostly('pass', 'fail', 'fail', 'inconclusive'))),
    landed: mostly(true, false),
    trouble: mostly(undefined, 'etcd died.'),
  })
  .map(({ verdicts, landed, trouble }) =>
    outcome('pass', [], {
      checks: verdicts.map((verdict, index) => check(IDS[index], verdict)),
      standing: STANDING,
      samples: {},
      faults: [{ name: 'a fault', landed }],
      trouble,
    }),
  );
const uses = fc.constantFrom(
  { kind: 'none' },
  ...['identical', 'other'].flatMap((kind) => [true, false].map((trusted) => ({ kind, trusted }))),
);
const plays = fc.tuple(uses, fc.array(fc.tuple(rounds, rounds), { minLength: 1, maxLength: 2 })).map(([use, pairs]) => ({
  use,
  agent: pairs.map(([ours]) => ours),
  reference: use.kind === 'other' ? pairs.map(([, theirs]) => theirs) : [],
}));
const policies = fc.constantFrom({}, { strict: true }, { failOn: 'regression' });

const changed = (id, verdict) => (round) => ({
  ...round,
  checks: round.checks.flatMap((each) => (each.id !== id ? each : verdict ? check(id, verdict) : [])),
});
/** Each takes something from what a round shows. */
const losses = fc.oneof(
  fc.constant((round) => ({ ...round, trouble: 'The spec threw.' })),
  fc.constant((round) => ({ ...round, faults: [{ name: 'a fault', landed: false }] })),
  fc.tuple(fc.constantFrom(...IDS), fc.constantFrom(undefined, 'inconclusive')).map((each) => changed(...each)),
);

const isGreen = (results, policy) => exitCodeOf(run(results, policy)) === 0;
const passes = (spec, played, policy) => isGreen([judgeSpec(spec, '', played)], policy);
const withFirst = (played, side, change) => ({
  ...played,
  [side]: played[side].map((each, index) => (index ? each : change(each))),
});

describe('a result', () => {
  it('is sometimes green and sometimes not in these tests', () => {
    const green = fc.sample(fc.tuple(specs, plays, policies), OFTEN).filter((each) => passes(...each)).length;
    expect(green / OFTEN.numRuns).to.be.within(0.05, 0.5);
  });

  it("is never green with trouble, a missed fault or a lost check in one of the agent's rounds", () => {
    const property = fc.property(specs, plays, policies, losses, (spec, played, policy, lose) => {
      expect(passes(spec, withFirst(played, 'agent', lose), policy)).to.equal(false);
    });
    fc.assert(property, OFTEN);
  });

  it("is never made green by a loss in one of the reference's rounds", () => {
    const property = fc.property(specs, plays, policies, losses, (spec, played, policy, lose) => {
      if (passes(spec, withFirst(played, 'reference', lose), policy)) expect(passes(spec, played, policy)).to.equal(true);
    });
    fc.assert(property, OFTEN);
  });

  it('is never made green by one more failure of the agent', () => {
    const property = fc.property(specs, plays, policies, fc.constantFrom(...IDS), (spec, played, policy, id) => {
      if (played.agent[0].checks.find((each) => each.id === id).verdict !== 'pass') return;
      if (passes(spec, withFirst(played, 'agent', changed(id, 'fail')), policy))
        expect(passes(spec, played, policy)).to.equal(true);
    });
    fc.assert(property, OFTEN);
  });

  it('is never green with a round lost on either side', () => {
    const property = fc.property(specs, plays, policies, fc.constantFrom('agent', 'reference'), (spec, played, policy, side) => {
      if (played[side].length === 0) return;
      const rest = played.use.kind === 'other' ? played[side].slice(1) : [];
      expect(passes(spec, { ...played, [side]: rest }, policy)).to.equal(false);
    });
    fc.assert(property, OFTEN);
  });

  it('is green over repeats, or over shards, only if each is, and no shard is lost', () => {
    const property = fc.property(specs, plays, plays, policies, (spec, first, second, policy) => {
      const results = [first, second].map((played) => judgeSpec(spec, '', played));
      const both = results.every((result) => isGreen([result], policy));
      expect(isGreen([combineRepeats(results, policy)], policy)).to.equal(both);
      const shards = results.map((result) => run([result], policy));
      const plan = [[spec.id], [spec.id]];
      expect(exitCodeOf(mergeShards(plan, shards)) === 0).to.equal(both);
      expect(exitCodeOf(mergeShards(plan, [shards[0], undefined]))).not.to.equal(0);
    });
    fc.assert(property, OFTEN);
  });

  it('is never made green by a round alone, after one beside others that went wrong for no known cause', () => {
    const property = fc.property(specs, rounds, rounds, policies, (spec, shared, alone, policy) => {
      const { violations, doubt } = assess(spec, shared);
      const explained = [...knownChecks(spec, shared), ...assess(spec, alone).violations];
      const comesAgain = doubt === undefined && violations.every((id) => explained.includes(id));
      if (standsAsShared(spec, shared) || comesAgain) return;
      const agent = [afterSharing(spec, shared, alone, false)];
      for (const use of [{ kind: 'none' }, { kind: 'identical', trusted: true }, { kind: 'identical', trusted: false }])
        expect(passes(spec, { use, agent, reference: [] }, policy)).to.equal(false);
    });
    fc.assert(property, OFTEN);
  });

  it('is never green after a loss, whatever a baseline accepts', () => {
    const accepted = IDS.map((id) => ({ spec: 'example', check: id }));
    const baseline = { file: 'b', accepted, ran: [], today: '2027-01-01' };
    const ended = (round) => ({ ...round, checks: [...round.checks, check(STARTS, 'pass')], standing: [...STANDING, STARTS] });
    const judged = (spec, round) =>
      underBaseline(judgeSpec(spec, '', { use: { kind: 'none' }, agent: [round], reference: [] }), baseline);
    const standings = new Set();
    const property = fc.property(specs, rounds, losses, policies, (spec, round, lose, policy) => {
      standings.add(judged(spec, ended(round)).baseline?.standing);
      expect(isGreen([judged(spec, lose(ended(round)))], policy)).to.equal(false);
    });
    fc.assert(property, SEEDED);
    expect([...standings]).to.include.members(['accepted', 'incomplete']);
  });

  it("of a proof's fixed side never holds after a loss", () => {
    const property = fc.property(specs, rounds, losses, (spec, round, lose) => {
      expect(judgeSide({ spec, role: 'fixed' }, '', lose(round)).proof.holds).to.equal(false);
    });
    fc.assert(property, OFTEN);
  });
});
