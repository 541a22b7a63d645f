import { expect } from 'chai';
import { allureFields } from '../../../lib/report/formats/allure-result.ts';
import { specSection } from '../../../lib/report/html/spec-section.ts';
import { explanationText, summaryOf } from '../../../lib/report/wording.ts';
import type { AgentReport, CheckResult, SpecResult } from '../../../lib/judge/results.ts';
import type { Spec } from '../../../lib/spec/spec.ts';
import { adviceOn } from '../../../lib/judge/verdict/blame.ts';
import type { Cause } from '../../../lib/judge/verdict/inputs.ts';
import { judgeSide } from '../../../lib/judge/verdict/proof.ts';
import { remedyFor, type Upgrade, wholeRemedy } from '../../../lib/judge/verdict/remedy.ts';
import { judgeSpec } from '../../../lib/judge/verdict/spec.ts';
import { check, exampleSpec, outcome } from '../../fixtures/rounds.ts';
import { agent } from './examples.ts';

const signed = exampleSpec({ remedy: 'Restart it.', signature: { shows: 'The call hung', find: () => [] } });
const own: Cause = { spec: 'example', shows: 'The call hung', sightings: [{ where: 'pod web', pod: 'web' }] };
const other = (pod?: string): Cause => ({ spec: 'other-bug', shows: 'It waited', sightings: [{ where: `pod ${pod}`, pod }] });
const stuck: CheckResult = { ...check('deleted', 'fail'), seen: 'Pod web-1 was still Terminating.', pods: ['web-1'] };
const died = check('kubelet-stays-up', 'fail');

function judged(causes: Cause[], checks = [stuck], spec: Spec = signed): SpecResult {
  return judgeSpec(spec, '', { use: { kind: 'none' }, agent: [outcome('fail', [], { causes, checks })], reference: [] });
}

function reportsOf(result: SpecResult): string[] {
  const allure = allureFields(result, { parameters: {}, endedAt: 0 } as Parameters<typeof allureFields>[1]);
  const page = specSection(result, { anchor: 'a', has: () => false, sides: [], problems: [] });
  return [explanationText(result), JSON.stringify(allure), page.source];
}

describe('blame', () => {
  it('names the bug and its remedy where the signature shows', () => {
    const result = judged([own, other('web-1')]);
    expect(result.blame).to.deep.equal({ cause: 'bug', signature: 'The call hung', seen: 'pod web' });
    for (const report of reportsOf(result))
      expect(report).to.include('Restart it.').and.include('issues/1').and.include('pod web');
  });

  it('gives no link and no remedy without it, and keeps the verdict', () => {
    const result = judged([other('web-1')]);
    expect(result.verdict).to.equal('fail');
    for (const report of reportsOf(result)) {
      expect(report).to.include('fails, for another cause').and.include(stuck.seen).and.include('other-bug');
      expect(report).not.to.match(/remedy:|Restart it|example\/project/i);
    }
  });

  it('names another spec only for a pod that failed, or for the node as a whole', () => {
    const fits = (pod?: string): number => judged([other(pod)]).blame.fits.length;
    expect([fits('web-1'), fits(), fits('web'), fits('bystander')]).to.deep.equal([1, 1, 0, 0]);
  });

  it("keeps a known bug's remedy when another known bug breaks an invariant beside it", () => {
    const beside = { ...other('web'), known: true, breaks: ['ready-is-earned'] };
    const broken = [{ invariant: 'ready-is-earned', how: 'it flipped', pod: 'web', seen: 'Seen' }];
    const round = outcome('fail', [], { causes: [own, beside], checks: [stuck], broken });
    const result = judgeSpec({ ...signed, known: ['deleted'] }, '', { use: { kind: 'none' }, agent: [round], reference: [] });
    expect([result.verdict, result.blame.cause, result.remedy]).to.eql(['known', 'bug', 'Not tried: Restart it.']);
  });

  it('needs the signature for a standing check too', () => {
    const checks = [check('deleted', 'pass'), died];
    expect([judged([], checks).blame.cause, judged([own], checks).blame.cause]).to.deep.equal(['other', 'bug']);
  });

  it('does not put a broken node down to a bug that the reference has too', () => {
    const known = { ...signed, known: ['deleted'] };
    expect(judged([own], [stuck], known)).to.deep.include({ verdict: 'known', remedy: 'Not tried: Restart it.' });
    expect(judged([own], [stuck, died], known)).to.deep.include({ verdict: 'fail', remedy: '' });
  });

  it('needs the signature where only the comparison with the reference failed', () => {
    const slower = [check('no-slower-than-reference', 'fail')];
    const cause = (causes: Cause[]): string => adviceOn(signed, [outcome('pass', [], { causes })], slower).blame.cause;
    expect([cause([]), cause([own])]).to.deep.equal(['other', 'bug']);
  });

  it('says nothing of a pass, or of a spec that has no signature', () => {
    expect(judged([own], [check('deleted', 'pass')])).not.to.have.property('blame');
    const result = judged([], [stuck], exampleSpec());
    expect(result)
      .to.deep.include({ upstream: 'example/project#1', remedy: 'Not tried: Upgrade.' })
      .and.not.to.have.property('blame');
  });

  it('decides whether a side with the bug proves the spec', () => {
    for (const role of ['affected', 'injected'] as const) {
      const side = (causes: Cause[]): SpecResult => judgeSide({ spec: signed, role }, '', outcome('fail', [], { causes }));
      expect([side([own]).proof.holds, side([other()]).proof.holds]).to.deep.equal([true, false]);
      expect(summaryOf(side([]))).to.include('for another cause');
    }
  });
});

describe('remedies', () => {
  const running = (kubelet?: string, containerd = '1.7.24', name = 'containerd'): AgentReport => ({
    ...agent(),
    kubelet: { name: 'kubelet', asked: '', version: kubelet },
    runtime: { name, asked: '', version: containerd },
  });
  const advice = (upgrades: Upgrade[], on: AgentReport, failed = false): string =>
    remedyFor({ remedy: '', upgrades }, on, failed);
  const kubelet: Upgrade[] = [{ program: 'kubelet', to: '1.20.3' }];
  const containerd = ['1.6.29', '1.7.14'].map((to): Upgrade => ({ program: 'containerd', to }));

  it('advise a release that lies ahead, or may', () => {
    for (const version of ['1.20.1', '1.9.11', undefined])
      expect(advice(kubelet, running(version))).to.equal('Upgrade the kubelet to 1.20.3 or later.');
  });

  it('never advise one that the agent has or is past', () => {
    for (const version of ['1.20.3', '1.20.3-eks-1234', '1.20.10', '1.34.3'])
      expect(advice(kubelet, running(version))).to.equal('');
    expect(advice(kubelet, running('1.34.3'), true)).to.include('knows of no release');
  });

  it("advise the nearest of a program's fixes, and none for another runtime", () => {
    expect(advice(containerd, running('1.29.4', '1.6.20'))).to.equal('Upgrade containerd to 1.6.29 or later.');
    expect(advice(containerd, running('1.29.4', '1.7.2'))).to.equal('Upgrade containerd to 1.7.14 or later.');
    expect(advice(containerd, running('1.20.1', '1.0.0', 'docker'))).to.equal('');
  });

  it('name the first release with the fix, and the backports that lie ahead', () => {
    const fixed: Upgrade[] = [{ program: 'kubelet', to: '1.31.1', backports: ['1.29.9', '1.30.5'] }];
    expect(advice(fixed, running('1.28.2'))).to.equal(
      'Upgrade the kubelet to 1.31.1 or later. Older minor versions have the fix from 1.29.9 and 1.30.5.',
    );
    expect(advice(fixed, running('1.30.3'))).to.match(/from 1\.30\.5\.$/);
    expect(advice(fixed, running('1.31.0'))).to.equal('Upgrade the kubelet to 1.31.1 or later.');
    expect(advice(fixed, running('1.29.10'))).to.equal('');
  });

  it('list every upgrade for the catalogue', () => {
    expect(wholeRemedy({ remedy: 'Wait.', upgrades: containerd })).to.match(/1\.6\.29.*1\.7\.14.* Wait\.$/);
  });

  it('tell the workaround that prove runs from advice that nothing has run', () => {
    const terms = { upstream: 'example/project#1', remedy: 'Wait.', workaround: { advice: 'Turn it off.' }, upgrades: kubelet };
    expect(remedyFor(terms, running('1.20.1'), true)).to.equal(
      'Upgrade the kubelet to 1.20.3 or later. Tried on an affected release: Turn it off. Not tried: Wait.',
    );
    expect(wholeRemedy({ ...terms, remedy: '' })).not.to.include('Not tried');
  });
});
