import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  container,
  FINALIZER,
  inPod,
  podOf,
  POLITE,
  sidecar,
  type Signature,
  spec,
  statusOf,
  UNREPORTED,
} from '../../lib/index.ts';

const OUT_OF_TURN = 7;
const listening = (onTerm: string): string => `trap '${onTerm}' TERM; sleep 86400 & wait`;
const FIRST = listening('touch /scratch/first-stopped; exit 0');
// It lingers for 10 s. The 2 s more put its end after the first's, in the API's whole seconds.
const LAST = listening(
  `for second in 1 2 3 4 5 6 7 8 9 10; do sleep 1; [ ! -e /scratch/first-stopped ] || { sleep 2; exit ${OUT_OF_TURN}; }; done; exit 0`,
);
const CRASHES_ONCE_APP_RUNS = "trap 'exit 0' TERM; until [ -e /scratch/app ]; do sleep 0.5; done; exit 1";

export default spec(
  {
    id: 'down-sidecar-breaks-order',
    title: 'Sidecars stop in reverse order, though one between them has crashed',
    story:
      'Each sidecar waits only for the next one to end. If that one is not running, the wait is over at once, and the sidecars ' +
      'on both sides of it get SIGTERM together.',
    symptom:
      'In a pod with three sidecars or more, of which one is in CrashLoopBackOff, a later sidecar loses an earlier one, such as ' +
      'its proxy, while it shuts down.',
    upstream: UNREPORTED,
    remedy: 'Give the earlier sidecar a preStop hook that waits for the later ones.',
    signature: signature(),
    breaks: ['grace-is-kept'],
    tags: ['init', 'open'],
    needs: ['sidecars'],
    sharesCluster: true,
    apiOnly: true,
    checks: { 'first-stops-last': 'The first sidecar gets no SIGTERM while the last still runs' },
    known: ['first-stops-last'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'first-stops-last' },
  },
  async ({ pods, control, given, check }) => {
    const middle = control ? POLITE : CRASHES_ONCE_APP_RUNS;
    const initContainers = [sidecar('first', FIRST), sidecar('middle', middle), sidecar('last', LAST)];
    const containers = [container('app', `touch /scratch/app; ${POLITE}`)];
    const pod = await pods.create(podOf('ordered', { initContainers, containers }, FINALIZER));
    const exitCodeOf = (shown?: V1Pod): number | undefined => statusOf(shown, 'last')?.state?.terminated?.exitCode;
    // After its second crash the kubelet leaves it down for 10 s, and after its third for 20 s.
    const isDown = (shown: V1Pod): boolean => {
      const { restartCount = 0, state } = statusOf(shown, 'middle') ?? {};
      return restartCount > 0 && Boolean(state?.terminated ?? state?.waiting?.reason === 'CrashLoopBackOff');
    };
    await given(pod.running());
    if (!control) await given(pod.shows('has its middle sidecar in back-off', isDown));

    const { at } = await pod.delete();
    const middleId = statusOf(pod.latest(), 'middle')?.containerID;
    const isOver = (shown: V1Pod): boolean =>
      exitCodeOf(shown) !== undefined && statusOf(shown, 'middle')?.containerID === middleId;
    await given(pod.shows('has ended its last sidecar, and has not started the middle one again', isOver, at));
    await check('first-stops-last', () => expect(exitCodeOf(pod.latest())).not.to.equal(OUT_OF_TURN), {
      pass: 'The first sidecar had got no SIGTERM when the last ended',
      fail: 'The first sidecar got SIGTERM while the last still ran',
    });
  },
);

function signature(): Signature {
  return inPod('The kubelet stopped a sidecar before a later one had ended, when one between them was not running', (pod) => {
    const ends = pod.sidecars.map(({ name }) => statusOf(pod.states.at(-1)?.pod, name)?.state?.terminated);
    const wasRunning = pod.sidecars.map(({ name }) =>
      Boolean(statusOf(pod.states.findLast(({ t }) => t < pod.deletedAt)?.pod, name)?.state?.running),
    );
    const endOf = (index: number): number => (wasRunning[index] ? new Date(ends[index]?.finishedAt ?? NaN).getTime() : NaN);
    return wasRunning.some(
      (runs, between) => !runs && ends.some((_, later) => later > between && endOf(between - 1) < endOf(later)),
    );
  });
}
