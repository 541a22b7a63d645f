import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import { container, inPod, isTerminal, podOf, type Signature, spec, WORK } from '../../lib/index.ts';

const hasAddress = ({ status }: V1Pod): boolean => Boolean(status?.podIP);

export default spec(
  {
    id: 'pod-ip-flickers',
    title: 'A pod keeps its IP address in every status on its way to Succeeded or Failed',
    story:
      "After stopping a finished pod's sandbox the kubelet asked the runtime for its status, and published the answer, which " +
      'no longer had an address. The next status had it back, but controllers that index pods by IP had missed the end of the pod.',
    symptom: 'As a pod finishes, a watch shows one status with no podIP, and then another that has it again.',
    upstream: 'kubernetes/kubernetes#125370',
    remedy: "Have controllers remember a pod's last address by its UID.",
    upgrades: [{ program: 'kubelet', to: '1.30.4', backports: ['1.28.13', '1.29.8'] }],
    signature: signature(),
    tags: ['termination'],
    needs: [],
    sharesCluster: true,
    apiOnly: true,
    checks: { 'address-kept': 'Once a pod has an address, every status has it, up to the first with a terminal phase' },
    proof: {
      affected: { kubelet: '1.30.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.31.4', runtime: 'containerd@1.6.20' },
      fails: 'address-kept',
    },
  },
  async ({ pods, has, given, check }) => {
    const work = has('pod-files') ? 'until [ -e /scratch/done ]; do sleep 1; done' : `sleep ${WORK / 1000}`;
    /** Gives each status that had lost the address. */
    const runToEnd = async (name: string, restartPolicy: string, exitCode: number): Promise<string[]> => {
      const app = container('app', `trap 'exit 0' TERM; ${work}; exit ${exitCode}`);
      const pod = await pods.start(podOf(name, { restartPolicy, containers: [app] }));
      const addressed = await given(
        pod.shows('has an address while it runs', (shown) => hasAddress(shown) && !isTerminal(shown)),
      );

      if (has('pod-files')) await pod.writeScratch('done');
      if (has('cri-faults')) await given(pod.answered('StopPodSandbox'));
      const ended = await given(pod.shows('has a terminal phase', isTerminal));
      return pod
        .history(addressed)
        .filter((entry) => entry.t <= ended && !hasAddress(entry.pod))
        .map((entry) => `Pod ${name} was shown as ${entry.pod.status?.phase} without its IP address`);
    };

    const losses = await Promise.all([
      runToEnd('succeeds', 'Never', 0),
      runToEnd('fails', 'Never', 1),
      runToEnd('on-failure', 'OnFailure', 0),
    ]);
    await check('address-kept', () => expect(losses.flat()).to.deep.equal([]), {
      pass: 'Each pod had its IP address in every status until it ended',
      fail: losses.flat(),
    });
  },
);

function signature(): Signature {
  return inPod("The kubelet stopped a finished pod's sandbox, and then published the pod's end with no address", (pod) => {
    const readAt = pod.answers('PodSandboxStatus').find(({ outcome }) => outcome.state === 'SANDBOX_NOTREADY')?.t ?? Infinity;
    const end = pod.states.find((state) => isTerminal(state.pod));
    return (
      end !== undefined &&
      !hasAddress(end.pod) &&
      pod.shownAt(hasAddress) < end.t &&
      (readAt < end.t || !pod.hasCalls) &&
      // A kubelet with the fix still loses the address with its memory, or with a sandbox that was collected first.
      end.t < Math.min(pod.kubeletRestartedAt, pod.succeededAt('RemovePodSandbox'))
    );
  });
}
