import { expect } from 'chai';
import { judgeSpec } from '../../../lib/judge/verdict/spec.ts';
import { meets, skipReason } from '../../../lib/spec/needs.ts';
import { proofSides } from '../../../lib/runner/proof-sides.ts';
import { exitCodeOfAll } from '../../../lib/judge/verdict/policy.ts';
import { headlineOf } from '../../../lib/report/headline.ts';
import { notJudged } from '../../../lib/report/remarks.ts';
import { standsAsShared } from '../../../lib/judge/verdict/sharing.ts';
import { check, exampleSpec, outcome } from '../../fixtures/rounds.ts';
import { agent, run } from './examples.ts';

const plain = exampleSpec();
const open = exampleSpec({ known: ['deleted'], proof: { ...plain.proof, fixed: null } });
const untimed = (verdict, more = {}) => outcome(verdict, [], { samples: {}, ...more });
const [PASS, FAIL, DOUBT] = ['pass', 'fail', 'inconclusive'].map((verdict) => untimed(verdict));
const CRASH = untimed('fail', { checks: [check('deleted', 'fail'), check('kubelet-stays-up', 'fail')] });

const DEFAULT = { kind: 'other', trusted: true };
const USERS = { kind: 'other', trusted: false };
const judged = (spec, use, ours, theirs?) =>
  judgeSpec(spec, '', { use, agent: [ours], reference: use.kind === 'other' ? [theirs] : [] });

describe('an open bug', () => {
  it('is known when only the declared check fails, whatever the reference', () => {
    for (const use of [{ kind: 'none' }, { kind: 'identical', trusted: true }, DEFAULT, USERS])
      expect(judged(open, use, FAIL, FAIL).verdict).to.equal('known');
  });

  it('is a failure when another check fails too, and no judgement when the default reference does that', () => {
    expect(judged(open, DEFAULT, CRASH, FAIL).verdict).to.equal('fail');
    expect(judged(open, DEFAULT, FAIL, CRASH).verdict).to.equal('inconclusive');
  });

  it('is no judgement when the spec threw or lost a check after it', () => {
    for (const more of [{ trouble: 'The spec threw.' }, { standing: ['node-still-removes-pods'] }])
      expect(judged(open, { kind: 'none' }, { ...FAIL, ...more }).verdict).to.equal('inconclusive');
  });

  it('is a regression, with exit code 1, where the reference passes', () => {
    const result = judged(open, USERS, FAIL, PASS);
    expect(result).to.deep.include({ verdict: 'fail', regressions: ['deleted'] });
    expect(exitCodeOfAll([run([result])])).to.equal(1);
  });

  it('is news when an agent passes it', () => {
    const result = judged(open, DEFAULT, PASS, FAIL);
    expect(result).to.include({ verdict: 'pass' });
    expect(result.news).to.include('example/project#1, for which podproof has run no fixed release');
    expect(headlineOf(run([result]))).to.include('Passed, where the default reference fails: 1.');
    expect(judged(plain, DEFAULT, PASS, PASS)).not.to.have.property('news');
  });

  it('is proven on one release, with the trigger and without', () => {
    const [affected, control] = proofSides(open);
    expect(affected).to.include({ role: 'affected' }).and.not.have.property('control');
    expect(control).to.deep.include({ role: 'control', control: true, agent: affected.agent });
  });
});

describe('a known check', () => {
  const signature = { shows: 'The cause showed', find: () => [] };
  const spec = exampleSpec({ known: ['deleted'], signature });
  const causes = (id) => [{ spec: id, shows: '', sightings: [{ where: 'pod app' }] }];

  it("is excused only where its own bug's cause showed, in each round that failed it", () => {
    const SEEN = { ...FAIL, causes: causes('example') };
    expect(judged(spec, { kind: 'none' }, SEEN).verdict).to.equal('known');
    for (const unseen of [FAIL, { ...FAIL, causes: causes('other') }]) {
      for (const use of [{ kind: 'none' }, { kind: 'identical', trusted: true }, DEFAULT])
        expect(judged(spec, use, unseen, FAIL).verdict).to.equal('fail');
      expect(judgeSpec(spec, '', { use: USERS, agent: [SEEN, unseen], reference: [FAIL, FAIL] }).verdict).to.equal('fail');
      expect(standsAsShared(spec, unseen)).to.equal(false);
    }
  });

  it('is no longer excused from the release that has the fix', () => {
    const fixed = exampleSpec({ known: ['deleted'], upgrades: [{ program: 'kubelet', to: '1.36.0', backports: ['1.34.4'] }] });
    const verdicts = ['1.34.3', '1.35.9', '1.36.0-alpha.1', '1.34.4', '1.34.5-gke.1', '1.36.0'].map(
      (version) => judged(fixed, { kind: 'none' }, { ...FAIL, agent: agent(version) }).verdict,
    );
    expect(verdicts).to.eql(['known', 'known', 'known', 'fail', 'fail', 'fail']);
  });

  it('is excused, and listed as not judged, where the provider cannot see causes', () => {
    const result = judged(spec, { kind: 'none' }, { ...FAIL, blind: true });
    expect(result.verdict).to.equal('known');
    expect(notJudged(run([result])).join()).to.match(/cause this provider cannot see.*example/);
  });
});

describe('a bug that only some releases have', () => {
  const spec = exampleSpec({ known: ['deleted'], knownIn: { kubelet: '1.35.x || >=1.36.3 <1.37.0' } });
  const on = (version, round) => ({ ...round, agent: agent(version) });

  it('is known on those, and on a build with no version, and a failure on any other', () => {
    const verdicts = ['1.35.0', '1.36.4-eks-abc', '0.0.0-master', '1.34.3', '1.36.2', '1.37.0'].map(
      (version) => judged(spec, { kind: 'none' }, on(version, FAIL)).verdict,
    );
    expect(verdicts).to.eql(['known', 'known', 'known', 'fail', 'fail', 'fail']);
  });

  it('is no regression against a default reference that is older than the bug', () => {
    expect(judged(spec, DEFAULT, on('1.35.6', FAIL), on('1.34.3', PASS))).to.deep.include({ verdict: 'known', regressions: [] });
  });

  it('is one against a reference that the user chose, against one that should have the bug too, and for a build with no version', () => {
    for (const [use, ours, theirs] of [
      [USERS, '1.35.6', '1.34.3'],
      [DEFAULT, '1.35.6', '1.35.8'],
      [DEFAULT, '0.0.0-master', '1.34.3'],
    ])
      expect(judged(spec, use, on(ours, FAIL), on(theirs, PASS)), ours).to.deep.include({
        verdict: 'fail',
        regressions: ['deleted'],
      });
  });

  it('puts the machine in doubt where a default reference has it that should not', () => {
    expect(judged(spec, DEFAULT, on('1.35.6', FAIL), on('1.34.3', FAIL)).verdict).to.equal('inconclusive');
  });

  it("is not containerd's to excuse under another runtime", () => {
    const ofRuntime = exampleSpec({ known: ['deleted'], knownIn: { containerd: '>=1.7.0' } });
    const criO = { ...agent(), runtime: { name: 'cri-o', asked: 'crio', version: '1.35.6' } };
    expect([agent(), criO].map((each) => judged(ofRuntime, { kind: 'none' }, { ...FAIL, agent: each }).verdict)).to.eql([
      'known',
      'fail',
    ]);
  });

  it('is news only where the reference is seen to have it', () => {
    expect(judged(spec, USERS, PASS, on('1.35.6', FAIL))).to.have.property('news');
    expect(judged(spec, DEFAULT, PASS, PASS)).not.to.have.property('news');
  });
});

describe('a spec that times nothing', () => {
  it('has no comparison, and no check of one', () => {
    const result = judged(plain, DEFAULT, PASS, PASS);
    expect(result).not.to.have.property('comparison');
    expect(result.checks.map(({ id }) => id)).to.eql(['deleted']);
  });
});

describe('--fail-on regression', () => {
  for (const [story, spec, use, ours, theirs, code] of [
    ['the reference passes', plain, USERS, FAIL, PASS, 1],
    ['the reference fails too', plain, USERS, FAIL, FAIL, 0],
    ['the reference is the agent', plain, { kind: 'identical', trusted: false }, FAIL, FAIL, 3],
    ['the reference lacks the feature', plain, { kind: 'none', note: 'It lacks it.' }, FAIL, undefined, 0],
    ['the reference gave no judgement', plain, USERS, FAIL, DOUBT, 3],
    ['a known failure is new to this user', open, USERS, FAIL, PASS, 1],
    ['only the reference fails', plain, USERS, PASS, FAIL, 0],
  ]) {
    it(`exits ${code} when ${story}`, () => {
      expect(exitCodeOfAll([run([judged(spec, use, ours, theirs)], { failOn: 'regression' })])).to.equal(code);
    });
  }

  it('names a further check that fails beside one that both fail', () => {
    const theirs = untimed('fail', { checks: [check('deleted', 'fail'), check('kubelet-stays-up', 'pass')] });
    expect(judged(plain, USERS, CRASH, theirs).regressions).to.eql(['kubelet-stays-up']);
  });
});

describe('a feature that a spec needs', () => {
  const prepared = (version) => ({ abilities: new Set(), agent: agent(version) });

  it('skips the spec on releases before it', () => {
    expect(['1.25.3', '1.29.0', '1.34.3'].map((version) => meets(prepared(version), 'sidecars'))).to.eql([false, true, true]);
    expect(skipReason({ needs: ['sidecars'] }, prepared('1.25.3'), 'native')).to.equal(
      'It needs sidecars, which came with Kubernetes 1.29.',
    );
  });
});
