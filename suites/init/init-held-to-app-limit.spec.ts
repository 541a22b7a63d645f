import { expect } from 'chai';
import { container, inPod, podOf, POLITE, type Signature, spec, statusOf } from '../../lib/index.ts';

export default spec(
  {
    id: 'init-held-to-app-limit',
    title: "An init container with no memory limit is not held to the app's",
    story:
      "The kubelet gave a pod's cgroup a limit whenever each app container had one. It did not look at the init containers, " +
      "so one that had no limit was killed at the app's.",
    symptom: 'An init container with no limits is OOMKilled.',
    upstream: 'kubernetes/kubernetes#93300',
    remedy: 'Give the init container a limit of its own.',
    upgrades: [{ program: 'kubelet', to: '1.23.0' }],
    signature: signature(),
    tags: ['init'],
    needs: [],
    sharesCluster: true,
    checks: { 'app-runs': 'The init container finishes, and the app runs' },
    proof: {
      affected: { kubelet: '1.21.2', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.23.5', runtime: 'containerd@1.7.24' },
      fails: 'app-runs',
    },
  },
  async ({ pods, given, check }) => {
    const pod = await pods.create(
      podOf('app', {
        restartPolicy: 'Never',
        initContainers: [container('init', 'dd if=/dev/zero of=/dev/null bs=100M count=1')],
        containers: [container('app', POLITE, { resources: { limits: { memory: '48Mi' } } })],
      }),
    );
    await given(pod.settled());
    const { exitCode, reason } = statusOf(pod.latest(), 'init')?.state?.terminated ?? {};
    await check(
      'app-runs',
      () => expect(pod.latest()?.status?.phase).to.equal('Running'),
      `The init container exited with ${exitCode} (${reason})`,
    );
  },
);

function signature(): Signature {
  return inPod('An init container with no memory limit was killed for its memory', (pod) =>
    pod.inits.some(
      ({ name, resources }) =>
        !resources?.limits?.memory &&
        pod.showed(
          (shown) =>
            statusOf(shown, name)?.state?.terminated?.exitCode === 137 &&
            !shown.metadata?.deletionTimestamp &&
            shown.status?.phase === 'Failed',
        ),
    ),
  );
}
