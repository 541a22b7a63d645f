import { expect } from 'chai';
import type { V1Pod } from '@kubernetes/client-node';
import {
  appsHaveExited,
  container,
  exec,
  inPod,
  POLITE,
  politePod,
  sidecar,
  type Signature,
  spec,
  statusOf,
  stopped,
  stoppedSandbox,
} from '../../lib/index.ts';

/** Only its first run passes the startup probe, since each run has a /tmp of its own. */
const UP_ONLY_ONCE = `[ -e /scratch/ran ] || touch /scratch/ran /tmp/up; ${POLITE}`;

export default spec(
  {
    id: 'reinit-with-sidecar',
    title: 'A pod is Pending while its sidecar starts up again after a reboot',
    story:
      'A sidecar that is starting up leaves a pod Running if the app has already started. After a reboot the kubelet counted ' +
      'the exited app container of the old sandbox as started, so the pod was Running while it waited for its sidecar.',
    symptom: 'After a node reboots, a pod stays in phase Running although its sidecar has not started up and its app is down.',
    upstream: 'kubernetes/kubernetes#127793',
    remedy: "Go by the pod's Ready condition, not its phase.",
    upgrades: [{ program: 'kubelet', to: '1.33.0' }],
    signature: signature(),
    tags: ['init'],
    needs: ['sidecars', 'services', 'runtime-edits'],
    checks: { 'pod-is-pending': 'Each status that shows the new sidecar starting up has phase Pending' },
    proof: {
      affected: { kubelet: '1.32.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.33.4', runtime: 'containerd@1.6.20' },
      fails: 'pod-is-pending',
    },
  },
  async ({ pods, faults, given, check }) => {
    const startupProbe = { ...exec('test -e /tmp/up'), periodSeconds: 1, timeoutSeconds: 10, failureThreshold: 1000 };
    const slow = sidecar('sidecar', UP_ONLY_ONCE, { startupProbe });
    const rebooted = await Promise.all([
      pods.start(politePod('sidecar-alone', { initContainers: [slow] })),
      pods.start(politePod('after-init', { initContainers: [container('init', 'true'), slow] })),
    ]);
    const formerIds = rebooted.map((pod) => statusOf(pod.latest(), 'sidecar')?.containerID);

    const outage = await faults.inject(stopped('kubelet'));
    for (const pod of rebooted) await faults.inject(stoppedSandbox(pod));
    const bootedAt = await outage.undo();

    const runsAnew = (shown: V1Pod): boolean => {
      const status = statusOf(shown, 'sidecar');
      return Boolean(status?.state?.running) && !formerIds.includes(status?.containerID);
    };
    for (const pod of rebooted) await given(pod.shows('runs a new sidecar', runsAnew, bootedAt));

    const wrong = rebooted
      .flatMap((pod) => pod.history(bootedAt))
      .filter(({ pod }) => runsAnew(pod) && pod.status?.phase !== 'Pending')
      .map(({ pod }) => `Pod ${pod.metadata?.name} was ${pod.status?.phase} while its new sidecar was still starting up`);
    await check('pod-is-pending', () => expect(wrong).to.deep.equal([]), {
      pass: 'Both pods were Pending while their new sidecars started up',
      fail: [...new Set(wrong)],
    });
  },
);

function signature(): Signature {
  return inPod(
    "In a new sandbox, a status with phase Running showed a sidecar starting up beside the old sandbox's exited app",
    (pod) =>
      pod.hadEvent('SandboxChanged') &&
      pod.showed((shown) => {
        const startingUp = pod.sidecars
          .map(({ name }) => statusOf(shown, name))
          .some((each) => each?.state?.running && !each.started);
        return shown.status?.phase === 'Running' && startingUp && appsHaveExited(shown);
      }),
  );
}
