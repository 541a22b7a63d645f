import { named } from '../../recording/history/calls.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { execsOf, failed, passed } from '../../recording/history/handlers.ts';
import { type Instance, isUp } from '../../recording/history/instances.ts';
import { statusOf } from '../../recording/moments/pod-moments.ts';
import { entriesOf } from '../../recording/recording.ts';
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
    return pod.instances.flatMap((instance) => {
      const stops = [...named(instance.calls, 'StopContainer'), ...named(pod.criCalls, 'StopPodSandbox')];
      const stoppedAt = stops.find(({ sandboxId, began }) => sandboxId === instance.sandboxId && isUp(instance, began))?.began;
      const isLost =
        ENDED_FROM_OUTSIDE.includes(instance.exitCode ?? 0) &&
        exits.some(({ t, service }) => service === 'runtime' && t > instance.runningAt && t < instance.endedAt);
      const at = stoppedAt ?? (isLost ? instance.endedAt : undefined);
      if (at === undefined || !wasShownRunning(pod, instance, at) || hadCause(pod, instance, at)) return [];
      const service = exits.findLast(({ t }) => t > instance.startedAt && t < at)?.service;
      const words = `${stoppedAt ? 'was stopped' : 'died'} ${service ? `after a restart of the ${service}` : 'with no cause'}`;
      return { how: `a container ${words}`, at, seen: `${capitalised(inWords(pod, instance.name))} was healthy, and ${words}` };
    });
  }),
};

function wasShownRunning(pod: PodTrace, instance: Instance, by: number): boolean {
  return pod.states.some(({ t, pod: shown }) => {
    const status = statusOf(shown, instance.name);
    return t < by && status?.state?.running && pod.instanceWithId(status.containerID) === instance;
  });
}

function hadCause(pod: PodTrace, instance: Instance, by: number): boolean {
  const container = pod.containerOf(instance);
  const hadEvent = (reason: string): boolean => pod.events.some((event) => event.reason === reason);
  const probeFailed = (['startupProbe', 'livenessProbe'] as const).some((name) => {
    const probe = container?.[name];
    const failures = execsOf(instance, container, name)?.filter((call) => failed(call) && call.ended < by);
    return probe && (failures ? failures.length >= (probe.failureThreshold ?? 3) : hadEvent('Unhealthy'));
  });
  const hookFailed = execsOf(instance, container, 'postStart')?.some((call) => !passed(call)) ?? hadEvent('FailedPostStartHook');
  const outlived = pod.roleOf(instance.name) !== 'app container' && pod.instances.some((other) => hasLastWord(pod, other, by));
  return (
    pod.mayBeUnwanted(by) ||
    pod.requests.some(({ t, verb }) => verb === 'update' && t < by) ||
    pod.suffered(ENDS_CONTAINERS, by) ||
    wasEvicted(pod, by) ||
    pod.startedOver(instance.askedAt, by) ||
    probeFailed ||
    hookFailed ||
    outlived
  );
}

/** Whether its end may have been that of the pod. */
function hasLastWord(pod: PodTrace, { name, endedAt, exitCode }: Instance, by: number): boolean {
  const isDone = pod.roleOf(name) === 'init container' && exitCode === 0;
  return endedAt <= by && !isDone && pod.roleOf(name) !== 'sidecar' && pod.restartPolicyOf(name) !== 'Always';
}
