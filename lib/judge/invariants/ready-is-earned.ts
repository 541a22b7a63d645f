import type { V1ContainerStatus } from '@kubernetes/client-node';
import { pairs } from 'd3-array';
import { named } from '../../recording/history/calls.ts';
import type { History } from '../../recording/history/history.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { execsOf, lacksPass, passed, type ProbeName } from '../../recording/history/handlers.ts';
import { RELIST, STATUS_SYNC } from '../../recording/periods.ts';
import { conditionOf, isTerminal, statusOf } from '../../recording/moments/pod-moments.ts';
import { entriesOf } from '../../recording/recording.ts';
import {
  type PodViolation,
  capitalised,
  ENDS_CONTAINERS,
  inEachPod,
  type Invariant,
  inWords,
  LIFECYCLE,
  SKEW,
  wasEvicted,
} from './invariant.ts';

export const readyIsEarned: Invariant = {
  holds: 'A container is started or ready only after its probes have passed, and is not made unready without a cause',
  source: `${LIFECYCLE}#types-of-probe`,
  excuses:
    'A network probe that is not answered by a server that podproof made. A pod that is being stopped, and a container whose readiness probe did not pass. ' +
    'A restart of the kubelet, for a pod that was not Ready',
  find: inEachPod((pod, history) => [...unearned(pod), ...withdrawn(pod, history), ...readyWhenEnded(pod)]),
};

const CLAIMS: [keyof V1ContainerStatus, ProbeName][] = [
  ['started', 'startupProbe'],
  ['ready', 'startupProbe'],
  ['ready', 'readinessProbe'],
];

function unearned(pod: PodTrace): PodViolation[] {
  return pod.states.flatMap(({ t, pod: shown }) =>
    pod.containers.flatMap((container) => {
      const status = statusOf(shown, container.name);
      const instance = status?.state?.running && pod.instanceWithId(status.containerID);
      if (!instance || instance.askedAt === Infinity) return [];
      const [field, probe] =
        CLAIMS.find(([field, probe]) => status[field] === true && lacksPass(pod, instance, probe, t + SKEW)) ?? [];
      const words = `was shown as ${field} before its ${probe} had passed`;
      return field ? { how: `a container ${words}`, at: t, seen: `${capitalised(inWords(pod, instance.name))} ${words}` } : [];
    }),
  );
}

function withdrawn(pod: PodTrace, { entries }: History): PodViolation[] {
  return pairs(pod.states).flatMap(([before, { t, pod: shown }]) =>
    pod.containers.flatMap((container) => {
      const [was, is] = [statusOf(before.pod, container.name), statusOf(shown, container.name)];
      if (!was?.ready || !was.state?.running || is?.ready !== false || !is.state?.running || was.containerID !== is.containerID)
        return [];
      const instance = pod.instanceWithId(is.containerID);
      const soon = t + 2 * RELIST;
      if (!instance || instance.askedAt === Infinity || instance.endedAt < soon || pod.mayBeUnwanted(soon) || isTerminal(shown))
        return [];
      const probes = execsOf(instance, container, 'readinessProbe');
      const hasCause =
        (container.readinessProbe &&
          (probes?.some((call) => !passed(call) && call.began < t && call.ended > before.t - STATUS_SYNC) ?? true)) ||
        named(instance.calls, 'StopContainer').some(({ began }) => began < soon) ||
        pod.suffered(ENDS_CONTAINERS, t) ||
        wasEvicted(pod, t);
      if (hasCause) return [];
      const restarted = entriesOf(entries, 'start').some(
        (start) => start.service === 'kubelet' && start.t > before.t && start.t < t,
      );
      // A new kubelet takes over a container's readiness only if its pod was Ready.
      if (restarted && conditionOf(before.pod, 'Ready') !== 'True') return [];
      const words = `was made unready ${restarted ? 'by a restart of the kubelet' : 'with no cause'}`;
      return { how: `a container ${words}`, at: t, seen: `${capitalised(inWords(pod, instance.name))} ${words}` };
    }),
  );
}

function readyWhenEnded(pod: PodTrace): PodViolation[] {
  return pod.states
    .filter(({ pod: shown }) => isTerminal(shown) && conditionOf(shown, 'Ready') === 'True')
    .map(({ t, pod: shown }) => ({
      how: 'a pod that had ended was shown as Ready',
      at: t,
      seen: `Pod ${pod.name} was shown as ${shown.status!.phase} and as Ready at once`,
    }));
}
