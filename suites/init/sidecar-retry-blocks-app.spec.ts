import { expect } from 'chai';
import {
  container,
  exec,
  inPod,
  POLITE,
  politePod,
  RELIST,
  runsAgain,
  sidecar,
  type Signature,
  spec,
  STATUS_SYNC,
  statusOf,
  WORK,
} from '../../lib/index.ts';

const PROBE_PERIOD = 1000;

// The kubelet puts off a second restart for 10 s. So the probe's worker is sure of a turn while the sidecar is shown as exited.
const CRASHES = 2;
const FLAKY = `
  echo >> /scratch/runs
  if [ $(wc -l < /scratch/runs) -le ${CRASHES} ]; then sleep 2; exit 1; fi
  touch /scratch/up; ${POLITE}`;

const APP_START = {
  ms: 2 * RELIST + 2 * PROBE_PERIOD + STATUS_SYNC + WORK,
  why: 'two relists, two probe periods, a status sync, and 10 s of work',
};

export default spec(
  {
    id: 'sidecar-retry-blocks-app',
    title: 'The app starts after a sidecar comes up at a later try',
    story:
      "In a pod with restartPolicy Never, the worker of a sidecar's startup probe quit on seeing the sidecar exited, although " +
      'sidecars always restart. Another probe in the pod kept it from being made again, so the new sidecar never counted as started.',
    symptom: "A Job's pod stays in Init for ever. Its sidecar has restarted once and runs, but its startup probe is never run.",
    upstream: 'kubernetes/kubernetes#132826',
    remedy: 'Delete the pod, and give it restartPolicy OnFailure.',
    upgrades: [{ program: 'kubelet', to: '1.34.2', backports: ['1.33.6'] }],
    signature: signature(),
    breaks: ['converges'],
    tags: ['init'],
    needs: ['sidecars'],
    sharesCluster: true,
    apiOnly: true,
    checks: { 'app-starts': "The app container starts once the sidecar's last run is up" },
    proof: {
      affected: { kubelet: '1.34.0', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@1.6.20' },
      fails: 'app-starts',
    },
  },
  async ({ pods, given, check }) => {
    const probe = { periodSeconds: PROBE_PERIOD / 1000, timeoutSeconds: 10, failureThreshold: 1000 };
    const flaky = sidecar('flaky', FLAKY, { startupProbe: { ...exec('test -e /scratch/up'), ...probe } });
    const probed = { startupProbe: { ...exec('true'), ...probe } };
    const manifests = [
      politePod('probed-sidecar', { restartPolicy: 'Never', initContainers: [sidecar('steady', POLITE, probed), flaky] }),
      politePod('probed-app', {
        restartPolicy: 'Never',
        initContainers: [flaky],
        containers: [container('app', POLITE, probed)],
      }),
    ];

    const appStarts = await Promise.all(
      manifests.map(async (manifest) => {
        const pod = await pods.create(manifest);
        await given(pod.shows('has restarted its sidecar', (shown) => Boolean(statusOf(shown, 'flaky')?.restartCount)));
        const upAt = await given(pod.shows("runs its sidecar's last try", (shown) => runsAgain(shown, 'flaky', CRASHES)));
        return pod.running(upAt);
      }),
    );

    await check('app-starts', () => expect(appStarts).to.happenWithin(APP_START));
  },
);

function signature(): Signature {
  return inPod(
    'The kubelet restarted a sidecar of a run-once pod, and did not run its startup probe again',
    (pod) =>
      pod.spec.restartPolicy === 'Never' &&
      pod.sidecars.some(({ name, startupProbe }) => {
        const restartedAt = pod.shownAt((shown) => runsAgain(shown, name, CRASHES));
        // With no worker for its probe, the sidecar is shown as started, and the app still waits.
        const seemsStarted = pod.showed((shown) => statusOf(shown, name)?.started === true, restartedAt);
        return (
          startupProbe?.exec &&
          !pod.showed(({ status }) => status?.phase === 'Running') &&
          (pod.hasCalls || seemsStarted) &&
          pod.withheld(['ExecSync'], restartedAt, { container: name })
        );
      }),
  );
}
