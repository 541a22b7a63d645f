import { expect } from 'chai';
import {
  announcedShutdown,
  FINAL_POD,
  firstAt,
  GRACEFUL_SHUTDOWN,
  inPod,
  politePod,
  shutdownAt,
  type Signature,
  spec,
} from '../../lib/index.ts';

export default spec(
  {
    id: 'shutdown-admits-pods',
    title: 'No new pod starts on a node that is shutting down',
    story:
      'The kubelet stopped its pods for a shutdown, and went on admitting new ones. Their replacements could start on the ' +
      'same node, and were killed without warning when it went down.',
    symptom: 'Pods start on a node after its graceful shutdown has begun.',
    upstream: 'kubernetes/kubernetes#100184',
    remedy: 'Cordon a node before you shut it down.',
    upgrades: [{ program: 'kubelet', to: '1.21.0' }],
    signature: signature(),
    tags: ['shutdown'],
    needs: ['shutdown', 'graceful-shutdown', 'cri-faults'],
    setup: GRACEFUL_SHUTDOWN,
    checks: { rejected: 'The kubelet rejects a new pod' },
    proof: {
      affected: { kubelet: '1.20.3', runtime: 'containerd@1.7.24', featureGates: { GracefulNodeShutdown: true } },
      fixed: { kubelet: '1.21.2', runtime: 'containerd@1.7.24' },
      fails: 'rejected',
    },
  },
  async ({ pods, faults, given, check }) => {
    const old = await pods.start(politePod('old'));
    await faults.inject(announcedShutdown());
    await given(old.called('StopContainer'));

    const late = await pods.create(politePod('late'));
    await given(late.settled());
    await check('rejected', () => expect(late.calls('RunPodSandbox')).to.be.empty, {
      pass: 'The pod got no sandbox',
      fail: 'The kubelet started the pod',
    });
  },
);

function signature(): Signature {
  return inPod('The kubelet started a new pod after it had been told of a shutdown', (pod, traces) => {
    const startedAt = pod.succeededAt('RunPodSandbox');
    const restartedAt = firstAt(traces, (entry) => entry.kind === 'start' && entry.t > shutdownAt(traces));
    return shutdownAt(traces) < startedAt && startedAt < restartedAt && pod.name !== FINAL_POD;
  });
}
