import { runsOf } from '../../recording/history/handlers.ts';
import { statusOf } from '../../recording/moments/pod-moments.ts';
import { capitalised, DOCS, inEachPod, type Invariant, inWords, SKEW } from './invariant.ts';

export const hooksAreDelivered: Invariant = {
  holds: 'A container is ready only if its postStart hook has been sent at least once',
  source: `${DOCS}/concepts/containers/container-lifecycle-hooks/#hook-delivery-guarantees`,
  excuses: 'A sleep, and a request that is not answered by a server that podproof made. A hook that was sent, and then cut off',
  find: inEachPod((pod, { end }) =>
    pod.instances.flatMap((instance) => {
      if (instance.askedAt === Infinity || runsOf(pod, instance, 'postStart')?.length !== 0) return [];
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
