import { expect } from 'chai';
import {
  container,
  exec,
  HOUSEKEEPING,
  inLog,
  inventoryShows,
  podOf,
  POLITE,
  politePod,
  RELIST,
  sidecar,
  type Signature,
  spec,
  STATUS_SYNC,
  WORK,
} from '../../lib/index.ts';

const GRACE_SECONDS = 5;
const postStart = { sleep: { seconds: 1 } };

const RUNNING = {
  ms: postStart.sleep.seconds * 1000 + RELIST + STATUS_SYNC + WORK,
  why: "the hook's sleep, a relist, a status sync, and 10 s of work",
};
const DELETION = {
  ms: GRACE_SECONDS * 1000 + RELIST + HOUSEKEEPING + STATUS_SYNC + WORK,
  why: 'the grace period, a relist, housekeeping, a status sync, and 10 s of work',
};

export default spec(
  {
    id: 'poststart-sleep-pending',
    title: 'A pod with a postStart sleep is reported Running',
    story:
      'To validate an update of a pod with a postStart sleep, the API server read its preStop sleep, and panicked if there ' +
      'was none. The kubelet ran the containers, but none of its status updates went through.',
    symptom:
      'A pod with lifecycle.postStart.sleep stays Pending although its containers run. The kubelet logs "Failed to update ' +
      'status for pod" with "INTERNAL_ERROR; received from peer", and the API server "Observed a panic".',
    upstream: 'kubernetes/kubernetes#129907',
    remedy: 'Use an exec hook that runs sleep. The bug is in the API server.',
    upgrades: [{ program: 'control plane', to: '1.32.3' }],
    signature: signature(),
    breaks: ['status-is-true', 'converges'],
    tags: ['probes'],
    needs: ['sleep-hooks', 'sidecars'],
    sharesCluster: true,
    checks: {
      'reported-running': 'Once its containers run, the API shows the pod Running',
      'pod-gone': 'The pod can be deleted without force',
    },
    proof: {
      affected: { kubelet: '1.32.2', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.32.3', runtime: 'containerd@1.6.20' },
      fails: 'reported-running',
    },
  },
  async ({ pods, given, check, now }) => {
    const grace = { terminationGracePeriodSeconds: GRACE_SECONDS };
    const manifests = [
      podOf('no-prestop', { ...grace, containers: [container('app', POLITE, { lifecycle: { postStart } })] }),
      podOf('exec-prestop', {
        ...grace,
        containers: [container('app', POLITE, { lifecycle: { postStart, preStop: exec('true') } })],
      }),
      politePod('sleepy-sidecar', { ...grace, initContainers: [sidecar('helper', POLITE, { lifecycle: { postStart } })] }),
    ];
    const sleepers = await Promise.all(manifests.map((manifest) => pods.create(manifest)));

    const startedAt = await given(
      inventoryShows("the runtime runs each pod's app", now(), ({ containers }) =>
        sleepers.every((pod) =>
          containers.some((each) => each.pod.name === pod.name && each.name === 'app' && each.state === 'running'),
        ),
      ),
    );
    const running = sleepers.map((pod) => pod.running(startedAt));
    if (!(await check('reported-running', () => expect(running).to.happenWithin(RUNNING)))) return;

    const deletions = await Promise.all(sleepers.map((pod) => pod.delete()));
    await check('pod-gone', () => expect(deletions.map(({ gone }) => gone)).to.happenWithin(DELETION));
  },
);

function signature(): Signature {
  return inLog('The API server panicked over a status update', {
    apiserver: /podLifecycleSleepActionZeroValueInUse/,
    kubelet: /Failed to update status for pod.*INTERNAL_ERROR/,
  });
}
