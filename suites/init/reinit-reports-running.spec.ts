import { expect } from 'chai';
import type { V1Pod } from '@kubernetes/client-node';
import {
  appsHaveExited,
  container,
  inPod,
  POLITE,
  politePod,
  type Signature,
  spec,
  statusOf,
  stopped,
  stoppedSandbox,
} from '../../lib/index.ts';

/** Its first run finishes at once, and its second never does. */
const BLOCKS_ON_RERUN = `if [ -e /scratch/ran ]; then ${POLITE}; fi; touch /scratch/ran`;

export default spec(
  {
    id: 'reinit-reports-running',
    title: 'A pod is Pending while its init container runs again after a reboot',
    story:
      'After a reboot a pod gets a new sandbox and is initialised again. The code that came with sidecars took the exited ' +
      'app containers of the old sandbox as a sign that initialisation was over, and kept the phase at Running.',
    symptom: 'After a node reboots, its pods stay in phase Running although only their init containers run.',
    upstream: 'kubernetes/kubernetes#126650',
    remedy: "Go by the pod's Ready condition, not its phase.",
    upgrades: [{ program: 'kubelet', to: '1.32.0' }],
    signature: signature(),
    breaks: ['status-is-true'],
    tags: ['init'],
    needs: ['services', 'runtime-edits'],
    checks: { 'pod-is-pending': 'Each status that shows the init container running again has phase Pending' },
    proof: {
      affected: { kubelet: '1.31.4', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.32.2', runtime: 'containerd@1.6.20' },
      fails: 'pod-is-pending',
    },
  },
  async ({ pods, faults, given, check }) => {
    const pod = await pods.start(politePod('rebooted', { initContainers: [container('init', BLOCKS_ON_RERUN)] }));

    const outage = await faults.inject(stopped('kubelet'));
    await faults.inject(stoppedSandbox(pod));
    const bootedAt = await outage.undo();

    const initRuns = (shown: V1Pod): boolean => Boolean(statusOf(shown, 'init')?.state?.running);
    await given(pod.shows('runs its init container again', initRuns, bootedAt));

    const phases = pod.history(bootedAt).flatMap(({ pod: shown }) => (initRuns(shown) ? [shown.status?.phase] : []));
    const distinct = [...new Set(phases)];
    const seen = `While its init container ran again, the pod was shown as ${distinct.join(' and as ')}`;
    await check('pod-is-pending', () => expect(distinct).to.deep.equal(['Pending']), seen);
  },
);

function signature(): Signature {
  return inPod(
    "In a new sandbox, a status with phase Running showed an init container running beside the old sandbox's exited app",
    (pod) =>
      pod.hadEvent('SandboxChanged') &&
      pod.showed(
        (shown) =>
          shown.status?.phase === 'Running' &&
          pod.inits.some(({ name }) => statusOf(shown, name)?.state?.running) &&
          appsHaveExited(shown),
      ),
  );
}
