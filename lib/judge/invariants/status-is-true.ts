import type { V1Pod } from '@kubernetes/client-node';
import { andReported, UNTIL_RETRIED } from '../checks/usual-deadlines.ts';
import type { Call } from '../../recording/history/calls.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { execsOf, passed, type ProbeName } from '../../recording/history/handlers.ts';
import { askedAt, isUp } from '../../recording/history/instances.ts';
import { seconds } from '../../recording/explain.ts';
import { conditionOf, statusOf, uidOnNode } from '../../recording/moments/pod-moments.ts';
import type { EntryOf } from '../../recording/entry.ts';
import { type PodViolation, dueIn, endingMs, inEachPod, type Invariant, LIFECYCLE, roleIn, wasEvicted } from './invariant.ts';

export const UNTIL_TRUE = andReported(UNTIL_RETRIED);

export const statusIsTrue: Invariant = {
  holds: "Once the node is quiet, the API's states, exit codes and addresses are the runtime's",
  source: `${LIFECYCLE}#container-states`,
  excuses:
    'A pod whose postStart hook still runs, or that is being deleted. The grace period of a pod that the kubelet ends itself. ' +
    'The exit code of a container that was removed',
  find: inEachPod((pod, history) => [
    ...pod.quiet.flatMap((span): PodViolation | [] => {
      const due = dueIn(span, { ms: UNTIL_TRUE.ms + endingMs(pod, span.from) }, history);
      const last = history.inventories.findLast((entry) => askedAt(entry) >= due && entry.t < span.to);
      const how = last && untruth(pod, last);
      return how
        ? { how, at: last.t, late: true, seen: `For pod ${pod.name}, ${how}, after ${seconds(last.t - span.from)} of quiet` }
        : [];
    }),
    ...pod.states.flatMap(({ t, pod: shown }): PodViolation[] => {
      const how = contradiction(pod, shown, t);
      return how ? [{ how, at: t, seen: `For pod ${pod.name}, ${how}` }] : [];
    }),
  ]),
};

/** How the pod's status differs from what the runtime holds, if it does. */
export function untruth(pod: PodTrace, { t, inventory }: EntryOf<'inventory'>): string | undefined {
  const shown = pod.stateAt(t);
  if (!shown || !pod.isWanted(t) || awaitsHook(pod, t)) return undefined;
  const uid = uidOnNode(shown);
  const running = inventory.containers.filter((each) => each.pod.uid === uid && each.state === 'running');
  for (const { name } of pod.containers) {
    const { state, containerID } = statusOf(shown, name) ?? {};
    const [own, instance] = [running.filter((each) => each.name === name), pod.instanceWithId(containerID)];
    const isShown = state?.running && own.some(({ id }) => id === instance?.id);
    if (own.length > 0 && !isShown) return `${roleIn(pod, name)} ran and the API did not show that`;
    if (own.length === 0 && state?.running) return `the API showed ${roleIn(pod, name)} running that did not run`;
    const { exitCode, reason } = state?.terminated ?? {};
    if (exitCode !== undefined && exitCode !== (instance?.exitCode ?? exitCode) && reason !== 'ContainerStatusUnknown')
      return `the API showed another exit code for ${roleIn(pod, name)} than the runtime gave`;
  }
  const apps = running.filter(({ name }) => pod.roleOf(name) === 'app container');
  if (apps.length < pod.spec.containers.length) return undefined;
  if (shown.status?.phase !== 'Running') return `its containers ran and its phase was ${shown.status?.phase}`;
  if (conditionOf(shown, 'Initialized') !== 'True') return 'its app ran and it was not shown as initialised';
  if (conditionOf(shown, 'Ready') !== 'True' && hasEarnedReady(pod, t))
    return 'its containers ran, no probe failed, and it was not Ready';
  const addresses = inventory.addresses.filter(({ sandboxId }) => sandboxId === apps[0]!.sandboxId);
  const isOther = addresses.length > 0 && addresses.every(({ ip }) => ip !== shown.status?.podIP);
  return isOther ? "the API did not show its sandbox's address" : undefined;
}

function hasEarnedReady(pod: PodTrace, at: number): boolean {
  const lasting = pod.containers.filter(({ name }) => pod.roleOf(name) !== 'init container');
  const isFit = ({ name }: { name: string }): boolean => {
    const instance = pod.instancesOf(name).find((each) => isUp(each, at));
    const container = instance && pod.containerOf(instance);
    if (!container) return false;
    const endedOf = (probe: ProbeName): Call[] => execsOf(instance, container, probe)?.filter(({ ended }) => ended <= at) ?? [];
    const recent = endedOf('readinessProbe').filter(({ ended }) => ended > at - UNTIL_TRUE.ms);
    return (
      (!container.startupProbe || endedOf('startupProbe').some((call) => passed(call) && call.ended < at - UNTIL_TRUE.ms)) &&
      (!container.readinessProbe ||
        (recent.length > 2 * (container.readinessProbe.successThreshold ?? 1) && recent.every(passed)))
    );
  };
  return !pod.spec.readinessGates && !wasEvicted(pod, at) && lasting.every(isFit);
}

/** The kubelet reports nothing of a pod until the hook has ended. */
export function awaitsHook(pod: PodTrace, at: number): boolean {
  return pod.instances.some((instance) => {
    const container = pod.containerOf(instance);
    const { sleep, httpGet } = container?.lifecycle?.postStart ?? {};
    if (sleep ?? httpGet) return instance.startedAt <= at && at < instance.startedAt + (sleep?.seconds ?? Infinity) * 1000;
    return execsOf(instance, container, 'postStart')?.some(({ began, ended }) => began <= at && at < ended);
  });
}

/** What is wrong with a status at any time, as its own fields show. */
function contradiction(pod: PodTrace, shown: V1Pod, at: number): string | undefined {
  const { phase } = shown.status ?? {};
  const isInitialising = pod.containers.some(
    ({ name }) => pod.roleOf(name) === 'init container' && statusOf(shown, name)?.state?.running,
  );
  const appRuns = pod.spec.containers.some(({ name }) => statusOf(shown, name)?.state?.running);
  if (phase === 'Running' && isInitialising && !appRuns) return 'the phase was Running while an init container ran';
  const neverStarted = ({ name }: { name: string }): boolean =>
    pod.criCalls.length > 0 && pod.instancesOf(name).every((instance) => instance.askedAt > at);
  return phase === 'Succeeded' && pod.spec.containers.some(neverStarted)
    ? 'the phase was Succeeded though an app container had never started'
    : undefined;
}
