import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  container,
  delayedCalls,
  inPod,
  isTerminal,
  podOf,
  podsIn,
  type PodTrace,
  POLITE,
  type Signature,
  spec,
  STATUS_SYNC,
  statusOf,
  WORK,
} from '../../lib/index.ts';

// Outlasts the report of the exit and the next pod's admission. It is cut short once they are done.
const SANDBOX_DELAY = STATUS_SYNC + 2 * WORK;

const isAdmittedOrRefused = (pod: V1Pod): boolean => Boolean(statusOf(pod, 'app')) || isTerminal(pod);

/** Of a quantity such as `1900m` or `8124516Ki`. */
const threeQuarters = (quantity: string): string => quantity.replace(/^[\d.]+/, (amount) => String(Number(amount) * 0.75));

export default spec(
  {
    id: 'terminal-pod-holds-resources',
    title: 'The resources of a pod that has Succeeded or Failed are free for the next',
    story:
      "The kubelet reported a pod's terminal phase at once, but counted its requests while it tore the pod down. The " +
      'scheduler took the phase to mean that there was room, and the kubelet refused the pod that it sent.',
    symptom:
      'On a full node that runs short jobs, pods fail with OutOfcpu or OutOfmemory: ' +
      '"Pod Node didn\'t have enough resource: cpu".',
    upstream: 'kubernetes/kubernetes#106884',
    remedy: 'Let a controller replace the refused pods, with a backoffLimit to match.',
    upgrades: [{ program: 'kubelet', to: '1.23.6', backports: ['1.22.9'] }],
    signature: signature(),
    tags: ['termination'],
    needs: ['cri-faults'],
    checks: { 'successor-admitted': 'A pod that is bound as soon as an equal one has ended is admitted' },
    proof: {
      affected: { kubelet: '1.23.5', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.23.6', runtime: 'containerd@1.6.20' },
      fails: 'successor-admitted',
    },
  },
  async ({ nodeObject, pods, faults, given, check }) => {
    const allocatable = (await nodeObject.read()).status!.allocatable!;

    /** Gives the kubelet's refusal of the second pod, if it made one. */
    const runOneAfterAnother = async (resource: string, exitCode: number): Promise<string[]> => {
      const resources = { requests: { [resource]: threeQuarters(allocatable[resource]!) } };
      const bigPod = (name: string, script: string): V1Pod =>
        podOf(name, { restartPolicy: 'Never', containers: [container('app', script, { resources })] });

      const name = `first-${resource}`;
      const slowStop = await faults.apply(delayedCalls({ method: 'StopPodSandbox', pod: { name } }, SANDBOX_DELAY));
      const first = await pods.create(bigPod(name, `exit ${exitCode}`));
      await given(first.shows('has exited', (pod) => statusOf(pod, 'app')?.state?.terminated?.exitCode === exitCode));
      await slowStop.landed();
      // A kubelet may keep the phase back until the sandbox has stopped, and the scheduler would then wait too.
      if (!isTerminal(first.latest()!)) await slowStop.undo();
      await given(first.shows('has a terminal phase', isTerminal));
      // The kubelet begins its teardown at the pod's next event. On a busy node that is luck, and this makes it certain.
      await first.patch({ metadata: { annotations: { 'podproof.test/seen': 'true' } } });

      const second = await pods.create(bigPod(`second-${resource}`, POLITE));
      await given(second.shows('is admitted or refused', isAdmittedOrRefused));
      await slowStop.undo();
      const { phase, reason, message } = second.latest()!.status!;
      return phase === 'Failed' ? [`The kubelet refused pod ${second.name} with ${reason}: ${message}`] : [];
    };

    const refusals = await Promise.all([runOneAfterAnother('cpu', 0), runOneAfterAnother('memory', 1)]);
    await check('successor-admitted', () => expect(refusals.flat()).to.deep.equal([]), {
      pass: 'The kubelet admitted both pods that followed a finished one',
      fail: refusals.flat(),
    });
  },
);

function signature(): Signature {
  return inPod(
    'The kubelet refused a pod for lack of room, while it was still tearing down one that it had reported as finished',
    (pod, traces) => {
      const refusedAt = pod.shownAt(({ status }) => Boolean(status?.reason?.startsWith('OutOf')));
      const isEnding = (other: PodTrace): boolean =>
        other.shownAt(isTerminal) < refusedAt && other.pending('StopPodSandbox', refusedAt).length > 0;
      return podsIn(traces).some(isEnding);
    },
  );
}
