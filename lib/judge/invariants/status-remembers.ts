import type { V1ContainerStatus } from '@kubernetes/client-node';
import { pairs } from 'd3-array';
import { named } from '../../recording/history/calls.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { statusOf } from '../../recording/moments/pod-moments.ts';
import { capitalised, DOCS, inEachPod, type Invariant, inWords, type PodViolation } from './invariant.ts';

/** The kubelet keeps no count of its own: it reads that from the containers that the runtime still has. */
const TAKES_CONTAINERS = ['prune-container', 'remove-sandbox', 'power-off'];

export const statusRemembers: Invariant = {
  holds: "A pod keeps its startTime, and a container's restartCount and lastState tell of each of its runs",
  source: `${DOCS}/reference/kubernetes-api/workload-resources/pod-v1/#PodStatus`,
  excuses:
    'A static pod. The count and the lastState of a container whose earlier run has been removed, or was never shown. ' +
    'The lastState of a container that was made once in between, and not started',
  find: inEachPod((pod) =>
    pod.isStatic ? [] : [...movedStart(pod), ...pod.containers.flatMap(({ name }) => lapses(pod, name))],
  ),
};

function movedStart(pod: PodTrace): PodViolation[] {
  return pairs(pod.states).flatMap(([{ pod: before }, { t, pod: after }]) => {
    const [was, is] = [before.status?.startTime, after.status?.startTime];
    if (!was || before.metadata?.uid !== after.metadata?.uid || String(was) === String(is)) return [];
    return {
      how: "a pod's startTime changed",
      at: t,
      seen: `The startTime of pod ${pod.name} went from ${String(was)} to ${String(is)}`,
    };
  });
}

function lapses(pod: PodTrace, name: string): PodViolation[] {
  const shown = pod.states.flatMap(({ t, pod: state }) => {
    const status = statusOf(state, name);
    return status?.state?.running ? { t, uid: state.metadata?.uid, status } : [];
  });
  return pairs(shown).flatMap(([before, { t, uid, status }]) => {
    const words = uid === before.uid && !pod.suffered(TAKES_CONTAINERS, t) && forgotten(pod, before.status, status, t);
    return words ? { how: `a container ${words}`, at: t, seen: `${capitalised(inWords(pod, name))} ${words}` } : [];
  });
}

/** Of two statuses in which the container runs. */
function forgotten(pod: PodTrace, was: V1ContainerStatus, is: V1ContainerStatus, at: number): string | undefined {
  const earlier = pod.instanceWithId(was.containerID);
  if (was.containerID === is.containerID)
    return was.restartCount === is.restartCount ? undefined : 'ran on, and its restartCount changed';
  if (!earlier || !pod.hasCalls || named(earlier.calls, 'RemoveContainer').some(({ began }) => began < at)) return undefined;
  if (is.restartCount <= was.restartCount) return 'ran again, and its restartCount did not rise';
  const last = is.lastState?.terminated;
  // The kubelet looks at the two newest containers alone.
  const runs = pod.instancesOf(earlier.name);
  const isNext = runs[runs.indexOf(earlier) + 1] === pod.instanceWithId(is.containerID);
  if (!last) return isNext && earlier.reportedAt < at ? 'ran again, and had no lastState' : undefined;
  const { exitCode = last.exitCode } = pod.instanceWithId(last.containerID) ?? {};
  return exitCode === last.exitCode ? undefined : 'had another exit code in its lastState than the runtime gave';
}
