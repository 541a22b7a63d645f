import { expect } from 'chai';
import {
  announcedShutdown,
  container,
  GRACEFUL_SHUTDOWN,
  inPod,
  isTerminal,
  podOf,
  shutdownAt,
  type Signature,
  spec,
  STALL,
  UNTIL_SHOWN,
} from '../../lib/index.ts';

export default spec(
  {
    id: 'shutdown-leaves-running',
    title: 'A pod that a graceful shutdown stops is reported as ended',
    story:
      'The kubelet stopped its pods for a shutdown, and left them in the phase Running. Their controllers did not replace ' +
      'them until the node came back, or was given up.',
    symptom: 'The pods of a node that has shut down stay Running, with containers that have terminated.',
    upstream: 'kubernetes/kubernetes#104531',
    remedy: 'Drain a node before you shut it down.',
    upgrades: [{ program: 'kubelet', to: '1.23.1', backports: ['1.22.5'] }],
    signature: signature(),
    breaks: ['converges'],
    tags: ['shutdown'],
    needs: ['shutdown', 'graceful-shutdown'],
    setup: GRACEFUL_SHUTDOWN,
    checks: { 'phase-is-terminal': 'The pod has Failed or Succeeded' },
    proof: {
      affected: { kubelet: '1.22.4', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.23.6', runtime: 'containerd@1.7.24' },
      fails: 'phase-is-terminal',
    },
  },
  async ({ pods, faults, check, excuse, now }) => {
    const pod = await pods.start(podOf('app', { containers: [container('app', "trap 'exit 1' TERM; sleep 86400 & wait")] }));
    const ended = pod.shows('has ended', isTerminal, now());
    await faults.inject(announcedShutdown());
    excuse(pod, 'The kubelet has finished with it');
    await check('phase-is-terminal', () => expect(ended).to.happenWithin(UNTIL_SHOWN));
  },
);

function signature(): Signature {
  return inPod("The kubelet stopped a pod's containers for a shutdown, and did not mark the pod as ended", (pod, traces) => {
    const stoppedAt = pod.succeededAt('StopPodSandbox');
    return (
      shutdownAt(traces) < stoppedAt && !pod.showed(isTerminal) && pod.withheld(['RunPodSandbox'], stoppedAt, { ms: 3 * STALL })
    );
  });
}
