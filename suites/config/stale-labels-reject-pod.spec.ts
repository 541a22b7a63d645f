import { expect } from 'chai';
import { firstAt, heldRequests, inPod, politePod, type Signature, spec } from '../../lib/index.ts';

const POOL = 'podproof.test/pool';

export default spec(
  {
    id: 'stale-labels-reject-pod',
    title: 'A pod is admitted by a label of the node that the kubelet has yet to hear of',
    story:
      'The kubelet admits pods by its cached copy of the node. When its watch lags, it rejects for good a pod that the ' +
      'scheduler rightly sent there for a new label.',
    symptom: "On a new or newly labelled node, pods fail with the status NodeAffinity and 'Predicate NodeAffinity failed'.",
    upstream: 'kubernetes/kubernetes#129463',
    remedy: 'Give a node its labels with --node-labels, or keep it tainted for a while after you label it.',
    upgrades: [{ program: 'kubelet', to: '1.35.0' }],
    signature: signature(),
    tags: ['config', 'open'],
    needs: ['api-faults'],
    checks: { admitted: 'The pod runs' },
    known: ['admitted'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'admitted' },
  },
  async ({ pods, nodeObject, faults, control, given, check }) => {
    if (!control) await faults.inject(heldRequests('nodes', 'watch'));
    await nodeObject.label({ [POOL]: 'blue' });
    // By the time that this runs, a watch that works has brought the label.
    await pods.start(politePod('plain'));

    const pod = await pods.create(politePod('app', { nodeSelector: { [POOL]: 'blue' } }));
    await given(pod.settled());
    const { phase, message } = pod.latest()!.status!;
    await check('admitted', () => expect(phase).to.equal('Running'), {
      pass: 'The pod ran',
      fail: `The pod was ${phase}: ${message}`,
    });
  },
);

function signature(): Signature {
  return inPod(
    "The kubelet rejected a new pod by the node's labels, while it heard of no change to them",
    (pod, traces) =>
      pod.mismatchedAt < Infinity &&
      firstAt(traces, (entry) => entry.kind === 'api-request' && entry.resource === 'nodes') < pod.mismatchedAt,
  );
}
