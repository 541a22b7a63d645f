import { expect } from 'chai';
import {
  container,
  failingCalls,
  inPod,
  POLITE,
  politePod,
  RELIST,
  sidecar,
  type Signature,
  spec,
  SYNC_BACKOFF,
  WORK,
} from '../../lib/index.ts';

const RECOVERY = {
  ms: 1.5 * SYNC_BACKOFF + 2 * RELIST + WORK,
  why: 'the back-off after a failed sync, a relist for each container, and 10 s of work',
};

export default spec(
  {
    id: 'init-stuck-created',
    title: 'An init container is tried again after the runtime fails to start it',
    story:
      'When StartContainer failed before the runtime acted on it, the init container stayed in the created state. The code ' +
      'that came with sidecars took that state to mean that it was about to run, and waited for ever.',
    symptom: 'After one passing runtime error a pod stays in Init:0/1, and crictl ps -a shows its init container as Created.',
    upstream: 'kubernetes/kubernetes#126543',
    remedy: 'Delete the pod, or remove the created container (crictl rm ID).',
    upgrades: [{ program: 'kubelet', to: '1.31.1', backports: ['1.29.9', '1.30.5'] }],
    signature: signature(),
    breaks: ['converges'],
    tags: ['init'],
    needs: ['cri-faults'],
    sharesCluster: true,
    checks: { 'pod-runs': 'Each pod runs after the one failed start' },
    proof: {
      affected: { kubelet: '1.30.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.31.4', runtime: 'containerd@1.6.20' },
      fails: 'pod-runs',
    },
  },
  async ({ pods, faults, has, given, check }) => {
    const cases = [{ name: 'with-init', init: container('init', 'true') }];
    if (has('sidecars')) cases.push({ name: 'with-sidecar', init: sidecar('sidecar', POLITE) });

    const running = await Promise.all(
      cases.map(async ({ name, init }) => {
        const firstStart = { method: 'StartContainer', pod: { name }, container: init.name, times: 1 };
        await faults.apply(failingCalls(firstStart, 'DeadlineExceeded'));
        const pod = await pods.create(politePod(name, { initContainers: [init] }));
        return pod.running(await given(pod.called('StartContainer', { container: init.name })));
      }),
    );

    await check('pod-runs', () => expect(running).to.happenWithin(RECOVERY));
  },
);

function signature(): Signature {
  return inPod('The runtime reported an init container as created, and the kubelet neither started nor replaced it', (pod) =>
    [...pod.inits, ...pod.sidecars].some(({ name }) => {
      const answers = [...pod.answers('StartContainer', name), ...pod.answers('CreateContainer', name)];
      const failedAt = answers.find(({ outcome }) => outcome.code !== 'OK')?.t ?? Infinity;
      const acts = ['CreateContainer', 'StartContainer', 'StopPodSandbox'];
      const ms = 2 * SYNC_BACKOFF;
      const stillWanted = pod.isWanted(failedAt) && pod.isWanted(failedAt + ms);
      return stillWanted && pod.reportedAt('CONTAINER_CREATED', name) < Infinity && pod.withheld(acts, failedAt, { ms });
    }),
  );
}
