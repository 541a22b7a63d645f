import type { V1Container } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  container,
  failingCalls,
  FINALIZER,
  inPod,
  type Pod,
  podOf,
  POLITE,
  restarted,
  type Signature,
  spec,
  STALL,
  statusOf,
  UNREPORTED,
  WORK,
} from '../../lib/index.ts';

const GRACE_SECONDS = 90;
/** The runtime must be back before the hook ends, and the app must drain for longer. */
const HOOK_SECONDS = 15;

const draining = (seconds: number): V1Container =>
  container('app', `trap 'sleep ${seconds}; exit 0' TERM; echo > /scratch/listening; sleep 86400 & wait`);

export default spec(
  {
    id: 'failed-stop-kills-container',
    title: 'A container keeps its grace period when a call to stop it fails',
    story:
      'When a StopContainer fails, the kubelet notes the error and goes on to StopPodSandbox, which kills whatever still ' +
      "runs. A restart of the runtime is enough for that, if another container's preStop hook outlasts the restart.",
    symptom:
      'A Terminating pod exits with 137 long before its grace period is over. The kubelet logs "Container termination failed ' +
      'with gracePeriod".',
    upstream: UNREPORTED,
    remedy: 'Restart the runtime only while no pod of the node is Terminating.',
    signature: signature(),
    breaks: ['grace-is-kept'],
    tags: ['termination', 'open'],
    needs: ['cri-faults', 'pod-files', 'services'],
    checks: { 'drains-to-the-end': 'A container that needs a part of its grace period exits by itself' },
    known: ['drains-to-the-end'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'drains-to-the-end' },
  },
  async ({ pods, faults, control, has, given, check }) => {
    const start = async (name: string, containers: V1Container[]): Promise<Pod> => {
      const pod = await pods.start(podOf(name, { containers, terminationGracePeriodSeconds: GRACE_SECONDS }, FINALIZER));
      await pod.awaitScratch('listening');
      return pod;
    };
    const exitCodeOf = (pod: Pod): number | undefined => statusOf(pod.latest(), 'app')?.state?.terminated?.exitCode;
    const ended = (pod: Pod): Promise<number> =>
      given(
        pod.shows('has ended its app', (shown) => Boolean(statusOf(shown, 'app')?.state?.terminated)),
        GRACE_SECONDS * 1000,
      );

    const refused = await start('call-fails', [draining(2)]);
    const selector = { method: 'StopContainer', pod: refused, times: 1 };
    const error = control ? undefined : await faults.apply(failingCalls(selector, 'Unknown'));
    await refused.delete();
    await error?.landed();
    await error?.undo();
    await ended(refused);
    const deleted = [refused];

    if (has('sleep-hooks')) {
      const proxy = container('proxy', POLITE, { lifecycle: { preStop: { sleep: { seconds: HOOK_SECONDS } } } });
      const pod = await start('runtime-restarts', [draining(HOOK_SECONDS + 5), proxy]);
      await pod.delete();
      await given(pod.called('StopContainer', { container: 'app' }));
      if (!control) await faults.inject(restarted('runtime'));
      // A runtime that was still down would fail this call, and the hook would begin again.
      const since = await given(pod.called('StopContainer', { container: 'proxy' }));
      await given(pod.answered('StopContainer', { container: 'proxy', since }), WORK);
      await ended(pod);
      deleted.push(pod);
    }

    const killed = deleted.filter((pod) => exitCodeOf(pod) !== 0);
    await check('drains-to-the-end', () => expect(killed.map(({ name }) => name)).to.be.empty, {
      pass: 'Each app drained, and exited with 0',
      fail: killed.map((pod) => `The app of pod ${pod.name} ended with ${exitCodeOf(pod)}, within its grace period`),
    });
  },
);

function signature(): Signature {
  return inPod(
    'A StopContainer failed before its timeout was over, and the kubelet stopped the sandbox without asking again',
    (pod) =>
      pod.answers('StopContainer').some(({ t, call, outcome }) => {
        const asked = pod.calls('StopContainer', call.container);
        const timeoutAt = (asked.find((each) => each.call.id === call.id)?.t ?? 0) + (call.timeoutSeconds ?? 0) * 1000;
        const teardownAt = pod.answers('StopPodSandbox').find((each) => each.t > t && each.outcome.code === 'OK')?.t ?? Infinity;
        const hasFailed = outcome.code !== 'OK' && outcome.code !== 'NotFound';
        // CRI-O takes its time over the sandbox, and so lets the container run on past its grace period.
        const isHarmful = teardownAt < timeoutAt || pod.pending('StopPodSandbox', t + STALL, timeoutAt + STALL).length > 0;
        return hasFailed && isHarmful && asked.every((each) => each.t < t || each.call.id === call.id || each.t > teardownAt);
      }),
  );
}
