import { expect } from 'chai';
import { judgeSide, proofStateOf, withProof } from '../../../lib/judge/verdict/proof.ts';
import { proofSides } from '../../../lib/runner/proof-sides.ts';
import { skipReason } from '../../../lib/spec/needs.ts';
import { emptyResult } from '../../../lib/judge/verdict/account.ts';
import { judgeSpec } from '../../../lib/judge/verdict/spec.ts';
import { check, exampleSpec, outcome } from '../../fixtures/rounds.ts';
import { agent } from '../verdict/examples.ts';

const defect = { description: 'Status needs the image.', afflict: (node) => node };
const spec = exampleSpec({ proof: { ...exampleSpec().proof, injected: defect } });
const [affected, fixed, injected, control] = proofSides(spec);

const proved = (side, round) => judgeSide(side, 'podproof prove example', round);
const holds = (side, verdict, more) => proved(side, outcome(verdict, [], more)).proof.holds;

describe('proofs', () => {
  it('has the real pair, and for an injected proof the reference with the defect and without', () => {
    expect(proofSides(exampleSpec()).map(({ role }) => role)).to.deep.equal(['affected', 'fixed']);
    expect(affected.agent).to.deep.equal({ kubelet: { version: '1.20.1' }, runtime: { name: 'containerd', version: '1.6.20' } });
    expect(fixed.agent).to.deep.equal({ kubelet: { version: '1.20.3' }, runtime: { name: 'docker' } });
    expect(injected).to.deep.equal({ spec, role: 'injected', agent: {}, defect });
    expect(control).to.deep.equal({ spec, role: 'control', agent: {} });
  });

  it('holds where the bug fails the spec and the fix passes it', () => {
    const byVerdict = (side) => ['pass', 'fail', 'inconclusive'].map((verdict) => holds(side, verdict));
    for (const side of [affected, injected]) expect(byVerdict(side)).to.deep.equal([false, true, false]);
    for (const side of [fixed, control]) expect(byVerdict(side)).to.deep.equal([true, false, false]);
    expect([affected, fixed].map((side) => proved(side, outcome('pass')).proof.expects)).to.deep.equal(['fail deleted', 'pass']);
  });

  it('counts only a failure of the named check', () => {
    const died = check('kubelet-stays-up', 'fail');
    for (const named of [[], [check('deleted', 'pass')], [check('deleted', 'inconclusive')]]) {
      expect(holds(affected, 'fail', { checks: [...named, died] })).to.equal(false);
    }
    expect(holds(affected, 'fail', { checks: [died, check('deleted', 'fail')] })).to.equal(true);
  });

  it('counts a named check that ran twice and failed the second time', () => {
    expect(holds(affected, 'fail', { checks: [check('deleted', 'pass'), check('deleted', 'fail')] })).to.equal(true);
  });

  it('does not count the named check when a fault never landed and the kubelet died of something else', () => {
    const checks = [check('deleted', 'fail'), check('kubelet-stays-up', 'fail')];
    expect(holds(affected, 'fail', { checks, faults: [{ name: 'prune', landed: false }] })).to.equal(false);
  });

  it('says nothing of a side that was skipped', () => {
    expect(withProof(emptyResult(spec, '', 'skipped', 'No cgroup v1.'), affected, agent()).proof).not.to.have.property('holds');
  });

  describe('of a workaround', () => {
    const steps: string[] = [];
    const setup = { kubelet: { maxPods: 5 } };
    const workaround = { advice: 'Run fewer pods.', setup, prepare: async () => void steps.push('prepare') };
    const sides = proofSides(exampleSpec({ workaround, body: async () => void steps.push('body') }));
    const [withBug, withFix, spared] = sides;

    it('runs the affected release with it, trigger and all', async () => {
      expect(spared).to.deep.include({ role: 'workaround', agent: affected.agent }).and.not.to.have.property('control');
      expect(sides.map((side) => side.spec.setup)).to.deep.equal([undefined, undefined, setup]);
      await spared.spec.body(undefined);
      expect(steps).to.deep.equal(['prepare', 'body']);
    });

    it('must pass', () => {
      expect(['pass', 'fail', 'inconclusive'].map((verdict) => holds(spared, verdict))).to.deep.equal([true, false, false]);
    });

    it('does not stand in for the fixed release', () => {
      const skipped = withProof(emptyResult(spec, '', 'skipped', 'No cgroup v1.'), withFix, agent());
      expect(proofStateOf([proved(withBug, outcome('fail')), skipped, proved(spared, outcome('pass'))])).to.equal(
        'partly proven',
      );
    });
  });

  it('labels an injected proof as such', () => {
    expect(proved(injected, outcome('fail')).notes[0])
      .to.include('not a real release')
      .and.include(defect.description);
    expect(proved(affected, outcome('fail')).notes).to.deep.equal([]);
  });
});

describe('results', () => {
  it('lists the settings that a spec changes', () => {
    const setup = { kubelet: { imageMinimumGCAge: '1s', evictionHard: { 'imagefs.available': '15%' } } };
    expect(emptyResult(exampleSpec({ setup }), '', 'skipped', '').settings).to.deep.equal({
      'kubelet.imageMinimumGCAge': '1s',
      'kubelet.evictionHard': '{"imagefs.available":"15%"}',
    });
  });

  it('names each missing ability in the reason for a skip', () => {
    const prepared = { abilities: new Set(['images']), agent: agent() };
    expect(skipReason(exampleSpec({ needs: ['images'] }), prepared, 'native')).to.equal(undefined);
    expect(skipReason(exampleSpec({ needs: ['images', 'cri-faults', 'controllers'] }), prepared, 'native')).to.match(
      /^It needs cri-faults and controllers: with kubelet 1.34.3 .*, the native provider cannot put the CRI proxy .*, or run the controller/,
    );
  });

  it('lets the worst round speak, and adds up the rest', () => {
    const rounds = [outcome('pass', [1]), outcome('inconclusive', []), outcome('fail', [2, 3], { notes: ['Stuck.'] })];
    const result = judgeSpec(spec, '', { use: { kind: 'none' }, agent: rounds, reference: [] });
    expect(result).to.deep.include({
      verdict: 'fail',
      notes: ['Stuck.'],
      durationMs: 30_000,
      samples: { deletionMs: [1, 2, 3] },
    });
    expect(rounds[0].samples).to.deep.equal({ deletionMs: [1] });
  });
});
