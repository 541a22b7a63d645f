import { expect } from 'chai';
import {
  andReported,
  container,
  exec,
  HOUSEKEEPING,
  inPod,
  messenger,
  podOf,
  RELIST,
  type Signature,
  spec,
  STALL,
  STATUS_SYNC,
  WORK,
} from '../../lib/index.ts';

const SLEEP_SECONDS = 45;

const TEARDOWN = { ms: RELIST + WORK, why: "a relist, and 10 s of work that includes the job's exit" };
const DELETION = {
  ms: TEARDOWN.ms + HOUSEKEEPING + STATUS_SYNC,
  why: 'a relist, housekeeping, a status sync, and 10 s of work',
};

export default spec(
  {
    id: 'prestop-sleep-outlives-container',
    title: 'A preStop sleep ends when its container exits',
    story:
      'A preStop hook that runs /bin/sleep dies with its container. The sleep action that replaces it is a timer in the ' +
      'kubelet, which runs on after the container has exited, so a job that has finished stays Terminating for the whole sleep.',
    symptom: 'A pod whose process has exited stays Terminating until its preStop sleep has run out.',
    upstream: 'kubernetes/kubernetes#134338',
    remedy:
      'Use an exec hook that runs sleep in the container, in place of the sleep action. The fix for hooks in the release ' +
      'notes of 1.36.0 (kubernetes/kubernetes#136598) does not cover this.',
    signature: signature(),
    tags: ['termination', 'open'],
    needs: ['sleep-hooks'],
    sharesCluster: true,
    apiOnly: true,
    checks: {
      'sleep-ends-with-container': 'The kubelet tears the pod down soon after the container has exited',
      'deleted-in-time': 'The pod is gone',
    },
    known: ['sleep-ends-with-container'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'sleep-ends-with-container' },
  },
  async ({ pods, control, has, given, check, excuse }) => {
    const preStop = control ? exec(`sleep ${SLEEP_SECONDS}`) : { sleep: { seconds: SLEEP_SECONDS } };
    const job = container('job', 'until [ -e /scratch/finish ]; do sleep 0.5; done', { lifecycle: { preStop } });
    // The pause lets the kubelet reach the job's hook first.
    const containers = [job, messenger('sleep 1; touch /scratch/finish')];
    const pod = await pods.start(
      podOf('napper', { containers, restartPolicy: 'Never', terminationGracePeriodSeconds: SLEEP_SECONDS + 5 }),
    );

    const { at: since } = await pod.delete();
    // A sleep makes no CRI call. This event is the kubelet's last act before it runs the hook.
    await given(pod.event('Killing', since));
    if (has('cri-faults')) await given(pod.stopped(since));

    excuse(pod, 'The kubelet is still in its preStop sleep');
    const [teardown, deadline] = has('cri-faults')
      ? [pod.called('StopPodSandbox', { since }), TEARDOWN]
      : [pod.ended(since), andReported(TEARDOWN)];
    if (!(await check('sleep-ends-with-container', () => expect(teardown).to.happenWithin(deadline)))) return;
    await check('deleted-in-time', () => expect(pod.gone(since)).to.happenWithin(DELETION));
  },
);

function signature(): Signature {
  return inPod('A container with a preStop sleep had exited, and the kubelet slept on', (pod) =>
    pod.containers.some(({ name, lifecycle }) => {
      const dueAt = pod.eventAt('Killing') + TEARDOWN.ms;
      if (!pod.hasCalls) return lifecycle?.preStop?.sleep && pod.goneAt > dueAt && pod.kubeletSpokeAfter(dueAt);
      const exitedAt = Math.max(pod.reportedAt('CONTAINER_EXITED', name), pod.deletedAt);
      return (
        lifecycle?.preStop?.sleep &&
        pod.withheld(['StopContainer'], pod.deletedAt, { ms: exitedAt - pod.deletedAt + STALL, container: name }) &&
        pod.withheld(['StopPodSandbox'], pod.deletedAt, { ms: exitedAt - pod.deletedAt + STALL })
      );
    }),
  );
}
