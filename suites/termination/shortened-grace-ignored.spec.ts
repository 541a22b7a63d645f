import { expect } from 'chai';
import {
  andReported,
  appsHaveExited,
  FINALIZER,
  inPod,
  type Moment,
  type Signature,
  spec,
  STALL,
  stubbornPod,
  WORK,
} from '../../lib/index.ts';

const LONG_SECONDS = 45;
// The least that the kubelet grants.
const SHORT_SECONDS = 2;

const STOP = { ms: SHORT_SECONDS * 1000 + WORK, why: 'the shorter grace period and 10 s of work' };

export default spec(
  {
    id: 'shortened-grace-ignored',
    title: 'A second deletion shortens the grace period of the first',
    story:
      "The API lets a second deletion shorten a pod's grace period. The pod's worker is by then waiting in StopContainer with " +
      'the first timeout, and nothing interrupts that call, so the process lives on for the whole of the longer period.',
    symptom:
      'kubectl delete --grace-period=1 does not hasten a Terminating pod. With --force the pod goes and its process stays.',
    upstream: 'kubernetes/kubernetes#83916',
    remedy: 'Stop the container on the node (crictl stop --timeout 0 ID), or give the short grace period in the first deletion.',
    signature: signature(),
    breaks: ['grace-is-kept'],
    tags: ['termination', 'open'],
    needs: [],
    sharesCluster: true,
    apiOnly: true,
    checks: {
      'shorter-grace-wins': 'The container has ended once the shorter grace period is over',
      'forced-deletion-wins': 'So has that of a pod whose second deletion was forced',
    },
    known: ['shorter-grace-wins', 'forced-deletion-wins'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'shorter-grace-wins' },
  },
  async ({ pods, control, has, given, check, excuse }) => {
    const seesCalls = has('cri-faults');
    const stopAfterSecondDeletion = async (name: string, graceSeconds: number): Promise<Moment> => {
      // For a forced deletion the kubelet falls back on the pod's own grace period. A finalizer keeps that pod in the API's sight.
      const pod = await pods.start(
        stubbornPod(name, { terminationGracePeriodSeconds: SHORT_SECONDS }, seesCalls ? {} : FINALIZER),
      );
      excuse(pod, 'The kubelet still waits out its first grace period');
      if (!control) {
        await pod.delete(LONG_SECONDS);
        await given(seesCalls ? pod.called('StopContainer') : pod.event('Killing'));
      }
      const { at } = await pod.delete(graceSeconds);
      return seesCalls ? pod.stopped(at) : pod.ended(at);
    };

    const [shortened, forced] = await Promise.all([
      stopAfterSecondDeletion('shortened', SHORT_SECONDS),
      stopAfterSecondDeletion('forced', 0),
    ]);

    const deadline = seesCalls ? STOP : andReported(STOP);
    await Promise.all([
      check('shorter-grace-wins', () => expect(shortened).to.happenWithin(deadline)),
      check('forced-deletion-wins', () => expect(forced).to.happenWithin(deadline)),
    ]);
  },
);

function signature(): Signature {
  return inPod(
    'After a second deletion the kubelet went on waiting for its first stop of the container, and began no other',
    (pod) => {
      const againAt = pod.deletions[1] ?? Infinity;
      if (!pod.hasCalls)
        return (
          pod.eventAt('Killing') < againAt &&
          pod.shownAt(appsHaveExited) > againAt + STOP.ms &&
          pod.kubeletSpokeAfter(againAt + STOP.ms)
        );
      const stops = pod.calls('StopContainer');
      const isLong = ({ call }: (typeof stops)[number]): boolean => (call.timeoutSeconds ?? 0) * 1000 > STALL;
      // A stop that the first deletion led to may reach the runtime after the second, as when a hook comes first.
      return stops.filter(isLong).some((stop) => {
        const from = Math.max(stop.t, againAt);
        const isCutShort = stops.some((other) => !isLong(other) && other.t > againAt && other.t <= from + STALL);
        return !isCutShort && pod.pending('StopContainer', from, from + STALL).includes(stop) && pod.withheld([], from);
      });
    },
  );
}
