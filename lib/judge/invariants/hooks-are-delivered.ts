import { execsOf } from '../../recording/history/instances.ts';
import { statusOf } from '../../recording/moments/pod-moments.ts';
import { capitalised, DOCS, inEachPod, type Invariant, inWords, SKEW } from './invariant.ts';

export const hooksAreDelivered: Invariant = {
  holds: 'A container is ready only if its postStart hook has been sent at least once',
  source: `${DOCS}/concepts/containers/container-lifecycle-hooks/#hook-delivery-guarantees`,
  excuses: 'Hooks other than commands. A hook that was sent, and then cut off',
  find: inEachPod((pod, { end }) =>
    pod.instances.flatMap((instance) => {
      if (instance.askedAt === Infinity || execsOf(instance, pod.containerOf(instance), 'postStart')?.length !== 0) return [];
      const ready = pod.states.find(({ t, pod: shown }) => {
        const status = statusOf(shown, instance.name);
        return t < end - SKEW && status?.ready && status.state?.running && pod.instanceWithId(status.containerID) === instance;
      });
      const words = 'was shown as ready, and its postStart hook was never sent';
      return ready
        ? { how: `a container ${words}`, at: ready.t, seen: `${capitalised(inWords(pod, instance.name))} ${words}` }
        : [];
    }),
  ),
};
