import { expect } from 'chai';
import { atRestart, HOUSEKEEPING, isTerminal, politePod, type Signature, spec, stopped } from '../../lib/index.ts';

const RETIRED = 'podproof.test/retired';

export default spec(
  {
    id: 'restart-rejects-running-pod',
    title: "A running pod outlives a kubelet restart after its node's labels have changed",
    story:
      "Node affinity is ignored during execution, so a pod runs on when its node's labels change. But a restarted kubelet " +
      'admits its pods again, and kills those that no longer match. Upstream has not settled whether that is a bug, and one ' +
      'of its tests expects it.',
    symptom: "After a kubelet restart, running pods fail with the status NodeAffinity and 'Predicate NodeAffinity failed'.",
    upstream: 'kubernetes/kubernetes#123980',
    remedy: 'Put the label back before the kubelet restarts.',
    signature: signature(),
    breaks: ['healthy-pods-undisturbed'],
    tags: ['restart', 'open'],
    needs: ['services', 'cri-faults'],
    checks: { 'runs-on': 'The pod is neither rejected nor stopped' },
    known: ['runs-on'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'runs-on' },
  },
  async ({ pods, nodeObject, faults, control, given, letPass, check }) => {
    // It asks for a label's absence, so that its first admission does not race with the kubelet's hearing of a new label.
    const nodeSelectorTerms = [{ matchExpressions: [{ key: RETIRED, operator: 'DoesNotExist' }] }];
    const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
    const pod = await pods.start(politePod('app', { affinity }));

    const outage = await faults.inject(stopped('kubelet'));
    if (!control) await nodeObject.label({ [RETIRED]: 'true' });
    const newcomer = await pods.create(politePod('newcomer'));
    await given(newcomer.running(await outage.undo()));
    await letPass(HOUSEKEEPING);
    const harm = pod.harm();
    await check('runs-on', () => expect(harm).to.be.empty, { pass: 'The pod ran on', fail: harm });
  },
);

function signature(): Signature {
  return atRestart(
    'A restarted kubelet put a running pod through admission, and rejected it for its node affinity',
    (pod, at) => pod.shownAt(isTerminal) > at && pod.succeededAt('StartContainer') < at && pod.mismatchedAt < Infinity,
  );
}
