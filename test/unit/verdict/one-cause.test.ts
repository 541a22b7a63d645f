import { expect } from 'chai';
import fc from 'fast-check';
import { underBaseline } from '../../../lib/judge/verdict/baseline.ts';
import { exitCodeOf } from '../../../lib/judge/verdict/policy.ts';
import { judgeSide } from '../../../lib/judge/verdict/proof.ts';
import { combineRepeats } from '../../../lib/judge/verdict/combine.ts';
import { judgeAgain, withInvariants } from '../../../lib/judge/verdict/saved.ts';
import { afterSharing } from '../../../lib/judge/verdict/sharing.ts';
import { judgeSpec } from '../../../lib/judge/verdict/spec.ts';
import { check, exampleSpec, outcome } from '../../fixtures/rounds.ts';
import { SEEDED } from '../../fixtures/support.ts';
import { run } from './examples.ts';

const STARTS = 'node-still-starts-pods';
const [NONE, USERS] = [{ kind: 'none' }, { kind: 'other', trusted: false }];
const NO_HOOK = 'a container was stopped before its preStop hook had run';

const plain = exampleSpec({ relative: [], signature: { shows: 'It showed', find: () => [] }, breaks: ['converges'] });
const known = { ...plain, known: ['deleted'] };
const seenIn = (pod, spec = 'example', more = {}) => ({ spec, shows: 'It showed', sightings: [{ where: pod, pod }], ...more });
const violation = (invariant, pod, more = {}) => ({ invariant, pod, how: NO_HOOK, at: 1, seen: `It was so in ${pod}`, ...more });
const round = (verdict, more = {}) =>
  outcome('pass', [], { samples: {}, checks: [check('deleted', verdict), check(STARTS, 'pass')], standing: [STARTS], ...more });

const BUG = round('fail', { causes: [seenIn('web')] });
const OTHER = round('fail', { causes: [] });
const judged = (spec, ours, theirs?, use = theirs ? USERS : NONE) =>
  judgeSpec(spec, '', { use, agent: [ours], reference: theirs ? [theirs] : [] });
const baselineOf = (terms) => ({ file: 'b', accepted: [], ran: ['example'], today: '2027-01-01', ...terms });
const codeOf = (result, policy = {}) => exitCodeOf(run([result], policy));

describe('a broken invariant', () => {
  const broken = [violation('grace-is-kept', 'web')];

  it('fails a spec whose checks held, by its own name', () => {
    const { verdict, checks } = judged(plain, round('pass', { broken }));
    expect(verdict).to.equal('fail');
    expect(checks.at(-1)).to.deep.include({ id: 'grace-is-kept', seen: 'It was so in web', causes: [NO_HOOK] });
  });

  it('fails although a fault did not land, and is a regression where the reference keeps it', () => {
    expect(judged(plain, round('pass', { broken, faults: [{ name: 'f', landed: false }] })).verdict).to.equal('fail');
    expect(judged(plain, round('pass', { broken }), round('pass')).regressions).to.eql(['grace-is-kept']);
  });

  it('is no pass where overload kept it from being judged', () => {
    expect(judged(plain, round('pass', { undecided: broken })).verdict).to.equal('inconclusive');
  });

  it('is part of a known failure only if the spec names it, in a pod that shows the bug', () => {
    const verdictWith = (invariant, pod) => judged(known, { ...BUG, broken: [violation(invariant, pod)] }).verdict;
    expect([verdictWith('converges', 'web'), verdictWith('converges', 'db'), verdictWith('init-order', 'web')]).to.eql([
      'known',
      'fail',
      'fail',
    ]);
  });

  it("is known by another spec's bug only in the same pod, and where upstream has that bug", () => {
    const verdictWith = (pod, isKnown) => {
      const causes = [seenIn(pod, 'neighbour', { breaks: ['grace-is-kept'], known: isKnown })];
      return judged(plain, round('pass', { broken, causes }), round('pass')).verdict;
    };
    expect([verdictWith('web', true), verdictWith('web', false), verdictWith('db', true), verdictWith(undefined, true)]).to.eql([
      'known',
      'fail',
      'fail',
      'fail',
    ]);
  });

  it("spoils a proof's fixed side, unless it is the bug of another spec", () => {
    const holds = (causes) => judgeSide({ spec: plain, role: 'fixed' }, '', round('pass', { broken, causes })).proof.holds;
    expect([holds([]), holds([seenIn('web', 'neighbour', { breaks: ['grace-is-kept'] })])]).to.eql([false, true]);
  });

  it('fails a saved pass that is judged again', () => {
    expect(withInvariants(judged(plain, round('pass')), plain, [round('pass', { broken })]).verdict).to.equal('fail');
  });
});

describe("a baseline's entry", () => {
  const codes = (entry) => {
    const baseline = baselineOf({ accepted: [{ spec: 'example', check: 'deleted', ...entry }] });
    return [BUG, OTHER].map((ours) => codeOf(underBaseline(judged(plain, ours), baseline)));
  };

  it("covers the spec's bug, and no other failure of the check", () => expect(codes({})).to.eql([0, 1]));
  it('covers the cause that it names, and not the bug', () => expect(codes({ cause: 'other' })).to.eql([1, 0]));
});

describe('a known failure under a baseline', () => {
  const under = (terms) => underBaseline(judged(known, BUG), baselineOf(terms));

  it('fails if the node did not have it then', () => {
    expect(codeOf(under({ known: {} }))).to.equal(1);
    expect(exitCodeOf(judgeAgain(run([under({ known: {} })]), {}))).to.equal(1);
  });

  it('stays known if the node had it, or if its spec did not run', () => {
    expect([under({ known: { example: ['deleted'] } }), under({ known: {}, ran: [] })].map((each) => codeOf(each))).to.eql([
      0, 0,
    ]);
  });

  it('is pointed out if the baseline lists no known failures', () => expect(under({}).baseline.unlisted).to.be.true);
});

describe('a check that the reference fails too', () => {
  it('stays broken only for the same cause, in a run and between saved runs', () => {
    const policy = { failOn: 'regression' };
    const pairs = [
      [BUG, BUG],
      [OTHER, BUG],
    ];
    expect(pairs.map(([ours, theirs]) => codeOf(judged(plain, ours, theirs), policy))).to.eql([0, 1]);
    const saved = (each) => run([judged(plain, each)]);
    expect(pairs.map(([ours, theirs]) => exitCodeOf(judgeAgain(saved(ours), { ...policy, reference: saved(theirs) })))).to.eql([
      0, 1,
    ]);
  });
});

describe('a step that never comes on the agent', () => {
  const stalled = round('pass', { checks: [], trouble: 'Pod web was not evicted.', stalled: true });

  it('is a regression if the reference beside it got through', () => {
    expect(judged(plain, stalled, round('pass'))).to.deep.include({ verdict: 'fail', regressions: ['does-as-reference'] });
  });

  it('is inconclusive with no reference, with one that stalled too, and under overload', () => {
    const results = [
      judged(plain, stalled),
      judged(plain, stalled, stalled),
      judged(plain, { ...stalled, stalled: false }, round('pass')),
    ];
    expect(results.map(({ verdict }) => verdict)).to.eql(Array(3).fill('inconclusive'));
  });
});

describe('a failure of a new cause', () => {
  const NEW = 'a way that nothing names';
  const INVARIANTS = ['converges', 'grace-is-kept'];
  const neighbour = seenIn('web', 'neighbour', { breaks: INVARIANTS, known: true });
  const rounds = fc
    .record({
      verdict: fc.constantFrom('pass', 'fail'),
      causes: fc.constantFrom([seenIn('web')], [seenIn('web'), neighbour]),
      broken: fc.subarray(INVARIANTS.map((invariant) => violation(invariant, 'web'))),
    })
    .map(({ verdict, ...more }) => round(verdict, more));
  const baselines = fc.constantFrom(
    undefined,
    baselineOf({
      known: { example: ['deleted'], neighbour: ['deleted'] },
      accepted: ['deleted', ...INVARIANTS].flatMap((id) =>
        [undefined, NO_HOOK, 'neighbour'].map((cause) => ({ spec: 'example', check: id, cause })),
      ),
    }),
  );
  const news = fc.constantFrom(
    (each) => ({ ...each, checks: OTHER.checks, causes: each.causes.slice(1), broken: [] }),
    ...INVARIANTS.map((id) => (each) => ({ ...each, broken: [...each.broken, violation(id, 'db', { how: NEW })] })),
  );
  const policies = fc.constantFrom({}, { failOn: 'regression' });

  it('is made green by no known bug, baseline, reference or second round', () => {
    let green = 0;
    const cases = fc.tuple(fc.constantFrom(plain, known), rounds, rounds, news, baselines, policies);
    const property = fc.property(cases, ([spec, old, theirs, spoil, baseline, policy]) => {
      const code = (result) => codeOf(underBaseline(result, baseline), policy);
      if (code(judged(spec, old, theirs)) === 0) green++;
      const spoilt = spoil(old);
      const results = [
        judged(spec, spoilt),
        judged(spec, spoilt, theirs),
        judged(spec, afterSharing(spec, spoilt, old, false), theirs),
        judgeSpec(spec, '', { use: USERS, agent: [old, spoilt], reference: [theirs, theirs] }),
        combineRepeats([judged(spec, old, theirs), judged(spec, spoilt, theirs)], policy),
      ];
      expect(results.map(code)).not.to.include(0);
    });
    fc.assert(property, { ...SEEDED, numRuns: 2000 });
    expect(green).to.be.above(500);
  });
});
