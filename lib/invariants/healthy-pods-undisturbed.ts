import { named } from '../history/calls.ts';
import type { PodHistory } from '../history/pod-history.ts';
import { execsOf, failed, passed } from '../history/probes.ts';
import { isUp, type Run } from '../history/runs.ts';
import { WORK } from '../moments/periods.ts';
import { statusOf } from '../moments/pod-moments.ts';
import { entriesOf } from '../recording/recording.ts';
import { capitalised, DOCS, ENDS_CONTAINERS, inEachPod, type Invariant, inWords, wasEvicted } from './invariant.ts';

/** What a runtime reports for a container that was killed, and for one that it lost. */
const ENDED_FROM_OUTSIDE = [137, 255];

export const healthyPodsUndisturbed: Invariant = {
  holds: "A restart of the kubelet or the runtime, or another pod's fault, stops no healthy container",
  source: `${DOCS}/concepts/workloads/pods/disruptions/#voluntary-and-involuntary-disruptions`,
  excuses:
    'A pod that was deleted, changed, evicted or started over by a restart rule, or lost its sandbox to a fault. ' +
    'A container whose hook failed, or its probe as often as its threshold. ' +
    'A sidecar, once another container of its pod has ended',
  find: inEachPod((pod, { entries }) => {
    const exits = entriesOf(entries, 'exit');
    return pod.runs.flatMap((run) => {
      const stops = [...named(run.calls, 'StopContainer'), ...named(pod.calls, 'StopPodSandbox')];
      const stoppedAt = stops.find(({ sandboxId, began }) => sandboxId === run.sandboxId && isUp(run, began))?.began;
      const isLost =
        ENDED_FROM_OUTSIDE.includes(run.exitCode ?? 0) &&
        exits.some(({ t, service }) => service === 'runtime' && t > run.runningAt && t < run.endedAt);
      const at = stoppedAt ?? (isLost ? run.endedAt : undefined);
      if (at === undefined || !wasShownRunning(pod, run, at) || hadCause(pod, run, at)) return [];
      const service = exits.findLast(({ t }) => t > run.startedAt && t < at)?.service;
      const words = `${stoppedAt ? 'was stopped' : 'died'} ${service ? `after a restart of the ${service}` : 'with no cause'}`;
      return { how: `a container ${words}`, at, seen: `${capitalised(inWords(pod, run.name))} was healthy, and ${words}` };
    });
  }),
};

function wasShownRunning(pod: PodHistory, run: Run, by: number): boolean {
  return pod.states.some(({ t, pod: shown }) => {
    const status = statusOf(shown, run.name);
    return t < by && status?.state?.running && pod.runWithId(status.containerID) === run;
  });
}

function hadCause(pod: PodHistory, run: Run, by: number): boolean {
  const container = pod.containerOf(run);
  const hadEvent = (reason: string): boolean => pod.events.some((event) => event.reason === reason);
  const probeFailed = (['startupProbe', 'livenessProbe'] as const).some((name) => {
    const probe = container?.[name];
    const failures = execsOf(run, container, name)?.filter((call) => failed(call) && call.ended < by);
    return probe && (failures ? failures.length >= (probe.failureThreshold ?? 3) : hadEvent('Unhealthy'));
  });
  const hookFailed = execsOf(run, container, 'postStart')?.some((call) => !passed(call)) ?? hadEvent('FailedPostStartHook');
  const outlived = pod.roleOf(run.name) !== 'app container' && pod.runs.some((other) => hasLastWord(pod, other, by));
  // A controller's deletion is known only from podproof's watch, which the kubelet's may outrun.
  const lag = pod.requests.length === 0 ? WORK : 0;
  return (
    pod.deletedAt < by + lag ||
    pod.requests.some(({ t, verb }) => verb === 'update' && t < by) ||
    pod.suffered(ENDS_CONTAINERS, by) ||
    wasEvicted(pod, by) ||
    pod.startedOver(run.askedAt, by) ||
    probeFailed ||
    hookFailed ||
    outlived
  );
}

/** Whether its end may have been that of the pod. */
function hasLastWord(pod: PodHistory, { name, endedAt, exitCode }: Run, by: number): boolean {
  const isDone = pod.roleOf(name) === 'init container' && exitCode === 0;
  return endedAt <= by && !isDone && pod.roleOf(name) !== 'sidecar' && pod.restartPolicyOf(name) !== 'Always';
}
