import { expect } from 'chai';
import {
  container,
  delayedCalls,
  EVICTION_CHECK,
  inPod,
  isTerminal,
  podOf,
  type Signature,
  spec,
  statusOf,
  UNTIL_SHOWN,
} from '../../lib/index.ts';
import { floodsWhenTold, WITHIN_ONE_MEBIBYTE } from './common.ts';

const EXIT_CODE = 5;
/** Several relists, in one of which the kubelet sees the exit. */
const SLOW_TEARDOWN = 4000;

export default spec(
  {
    id: 'evicted-status-unknown',
    title: 'An evicted pod does not show a state that its container never had',
    story:
      "The kubelet removes an evicted pod's container as soon as it sees the exit. If the sandbox is still stopping by then, the " +
      "container is gone before the pod's last status is read.",
    symptom:
      'An evicted pod shows ContainerStatusUnknown, exit code 137, a restart that never was, and "The container could not be ' +
      'located when the pod was terminated". Or it has Failed, and its container shows ContainerCreating.',
    upstream: 'kubernetes/kubernetes#122160',
    remedy: "Read the pod's status.reason and status.message, which say that it was evicted and why.",
    signature: signature(),
    tags: ['eviction', 'open'],
    needs: ['cri-faults', 'pod-files'],
    checks: { 'exit-is-known': "If the ended pod shows its container, it has that container's own exit code" },
    known: ['exit-is-known'],
    knownIn: { kubelet: '>=1.22.0' },
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'exit-is-known' },
  },
  async ({ pods, faults, control, given, check }) => {
    const app = container('app', floodsWhenTold(EXIT_CODE), WITHIN_ONE_MEBIBYTE);
    const pod = await pods.start(podOf('app', { restartPolicy: 'Never', containers: [app] }));
    const slow = await faults.apply(delayedCalls({ method: 'StopPodSandbox', pod, times: 1 }, SLOW_TEARDOWN));
    await (control ? pod.patch({ spec: { activeDeadlineSeconds: 1 } }) : pod.writeScratch('go'));
    await given(pod.answered('StopPodSandbox'), 3 * EVICTION_CHECK + UNTIL_SHOWN.ms);
    await slow.landed();
    await given(pod.shows('has ended', (shown) => isTerminal(shown) && !statusOf(shown, 'app')?.state?.running));

    const state = statusOf(pod.latest(), 'app')?.state;
    const { reason = state?.waiting?.reason, exitCode } = state?.terminated ?? {};
    await check(
      'exit-is-known',
      // Up to 1.21 an evicted pod shows no container at all.
      () => expect(state ? exitCode : EXIT_CODE).to.equal(EXIT_CODE),
      state ? `It showed ${reason}, with the exit code ${exitCode ?? 'left out'}` : 'It showed no container',
    );
  },
);

function signature(): Signature {
  return inPod(
    "The kubelet removed an evicted pod's container while its sandbox was stopping, and then could not find it",
    (pod) =>
      pod.hadEvent('Evicted') &&
      pod.succeededAt('RemoveContainer') < pod.succeededAt('StopPodSandbox') &&
      pod.containers.some(({ name }) =>
        pod.showed((shown) => {
          const { waiting, terminated } = statusOf(shown, name)?.state ?? {};
          return isTerminal(shown) && (waiting !== undefined || terminated?.reason === 'ContainerStatusUnknown');
        }),
      ),
  );
}
