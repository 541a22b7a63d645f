import type { V1Pod } from '@kubernetes/client-node';
import { max } from 'd3-array';
import { UNTIL_REMOVED, UNTIL_RETRIED } from '../checks/usual-deadlines.ts';
import { named, succeeded } from '../../recording/history/calls.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { execsOf, passed } from '../../recording/history/handlers.ts';
import { isUp } from '../../recording/history/instances.ts';
import { seconds, sentences, troublesOf } from '../../recording/explain.ts';
import { FILE_CHECK, SYNC_BACKOFF } from '../../recording/periods.ts';
import { isTerminal, statusOf, uidOnNode } from '../../recording/moments/pod-moments.ts';
import { dueIn, endingMs, EVICTS, inEachPod, type Invariant, LIFECYCLE, roleIn, wasEvicted } from './invariant.ts';
import { awaitsHook } from './status-is-true.ts';

const FIRST_BACKOFF = 10_000;
const LONGEST_BACKOFF = 300_000;
/** The spec names something that is not there. */
const ASKS_FOR_MISSING = /^(ErrImageNeverPull|InvalidImageName|CreateContainerConfigError)$/;
const NOT_THERE = /(configmap|secret) "[^"]+" not found|hostPath type check failed/;

const isExtended = (resource: string): boolean => resource.includes('/');

export const converges: Invariant = {
  holds: 'Once the faults end, each pod runs, finishes or goes, as its spec asks',
  source: `${LIFECYCLE}#how-pods-handle-problems-with-containers`,
  excuses:
    'The back-off of a container that has crashed. A pod that waits for its own init container, hook or startup probe, or for ' +
    'an object, an image or a hostPath that does not exist. A node that was under pressure or shutting down. ' +
    'A pod whose device is not back after a reboot. The grace period of a pod that the kubelet ends itself',
  find: inEachPod((pod, history) =>
    pod.quiet.flatMap((span) => {
      const due = dueIn(span, { ms: patienceFor(pod, span.from) }, history);
      const how = due < Infinity && progressOf(pod, due).stuck;
      if (!how) return [];
      const seen = `Pod ${pod.name} was stuck after ${seconds(due - span.from)} of quiet: ${how}`;
      const soFar = history.entries.filter(({ t }) => t <= due);
      return { how, at: due, late: true, seen: sentences(seen, troublesOf(soFar, pod.name, span.from)) };
    }),
  ),
};

/** One failed sync, housekeeping, a status sync and 10 s of work, after any back-off, grace period or reading of manifests. */
export function patienceFor(pod: PodTrace, at: number): number {
  const usual = 1.5 * SYNC_BACKOFF + UNTIL_REMOVED.ms + (pod.isStatic ? FILE_CHECK : 0);
  if (!pod.isWanted(at)) return usual + sleepOf(pod);
  const ended = pod.containers.map(({ name }) => pod.instancesOf(name).filter(({ endedAt }) => endedAt <= at).length - 1);
  const failedPulls = named(pod.criCalls, 'PullImage').filter((call) => call.ended <= at && !succeeded(call)).length;
  const failures = max([...ended, failedPulls])!;
  return usual + endingMs(pod, at) + (failures > 0 ? Math.min(FIRST_BACKOFF * 2 ** (failures - 1), LONGEST_BACKOFF) : 0);
}

function sleepOf(pod: PodTrace): number {
  return 1000 * max(pod.containers, ({ lifecycle }) => lifecycle?.preStop?.sleep?.seconds ?? 0)!;
}

/** `stuck` is absent if the pod has `arrived`, and also while it waits for something that is not the node's to bring. */
export function progressOf(pod: PodTrace, at: number): { arrived: boolean; stuck?: string } {
  const shown = pod.stateAt(at);
  const stuck = pod.isWanted(at) ? unstarted(pod, shown, at) : undeleted(pod, shown, at);
  return { arrived: stuck === undefined, ...(stuck && { stuck }) };
}

/** In these two an empty text stands for a wait that is excused. */
function undeleted(pod: PodTrace, shown: V1Pod | undefined, at: number): string | undefined {
  // How long a container may go on is for grace-is-kept to say.
  const isShownRunning = pod.criCalls.length === 0 && pod.containers.some(({ name }) => statusOf(shown, name)?.state?.running);
  if (isShownRunning || pod.instances.some((instance) => isUp(instance, at))) return '';
  if (!shown) return undefined;
  if (pod.isStatic) return 'its manifest was gone and its mirror pod stayed';
  if (!shown.metadata?.finalizers?.length) return 'it was deleted, nothing of it ran, and it stayed in the API';
  return isTerminal(shown) ? undefined : 'it was deleted, nothing of it ran, and its phase was not terminal';
}

function unstarted(pod: PodTrace, shown: V1Pod | undefined, at: number): string | undefined {
  if (pod.suffered(EVICTS, at) && pod.isStatic) return '';
  if (!shown) return pod.isStatic ? 'its manifest was there and it had no mirror pod' : '';
  if (isTerminal(shown) && !pod.isStatic) {
    const asksForDevice = pod.containers.some(({ resources }) => Object.keys(resources?.limits ?? {}).some(isExtended));
    const lacksDevice = asksForDevice && shown.status!.reason === 'UnexpectedAdmissionError' && pod.suffered(['power-off'], at);
    const mayEnd =
      canFinish(pod) || lacksDevice || wasEvicted(pod, at) || pod.instances.every(({ podUid }) => podUid !== uidOnNode(shown));
    return mayEnd ? undefined : `it had ${shown.status!.phase} though its restartPolicy was Always`;
  }
  if (isTerminal(shown) && canFinish(pod)) return undefined;
  // The Event may be of an earlier pod of that name.
  const hasExpired =
    shown.spec?.activeDeadlineSeconds && pod.events.some(({ t, reason }) => t <= at && reason === 'DeadlineExceeded');
  if (hasExpired && !pod.isStatic) return 'its activeDeadlineSeconds had run out and its phase was not terminal';

  const instancesOf = (name: string): PodTrace['instances'] =>
    pod.instancesOf(name).filter(({ podUid }) => podUid === uidOnNode(shown));
  const runs = (name: string): boolean =>
    pod.criCalls.length > 0
      ? instancesOf(name).some((instance) => isUp(instance, at))
      : Boolean(statusOf(shown, name)?.state?.running);
  const lastInstance = (name: string): PodTrace['instances'][number] | undefined =>
    instancesOf(name).findLast(({ calls }) => calls[0] && calls[0].began <= at);
  const hasFinished = (name: string): boolean => {
    const exitCode = statusOf(shown, name)?.state?.terminated?.exitCode ?? lastInstance(name)?.exitCode;
    return !runs(name) && exitCode !== undefined && pod.endsFor(name, exitCode);
  };
  const apps = pod.spec.containers.map(({ name }) => name);
  if (apps.every(hasFinished))
    return pod.containers.some(({ name }) => runs(name))
      ? 'its app had ended and a sidecar ran on'
      : 'its app had ended and its phase was not terminal';

  const lacking = pod.containers.filter(({ name }) => {
    const role = pod.roleOf(name);
    return role !== 'init container' && !runs(name) && !(role === 'app container' && hasFinished(name));
  });
  if (lacking.length === 0) return undefined;
  if (waitsForItself(pod, shown, at) || pod.containers.some(({ name }) => pod.roleOf(name) === 'init container' && runs(name)))
    return '';
  const isUndone = ({ name }: { name: string }): boolean =>
    pod.roleOf(name) === 'init container' && lastInstance(name)?.exitCode !== 0;
  const { name } = pod.containers.find((each) => lacking.includes(each) || (isUndone(each) && !apps.some(runs)))!;
  const last = lastInstance(name);
  const state = !last ? 'had not been made' : last.endedAt <= at ? 'was not started again' : 'was made and not started';
  return `it was ${shown.status?.phase} and ${roleIn(pod, name)} ${state}`;
}

/** By the end of all its apps, or by an init container that fails for good. */
function canFinish(pod: PodTrace): boolean {
  const policyOf = ({ name }: { name: string }): string => pod.restartPolicyOf(name);
  return !pod.spec.containers.map(policyOf).includes('Always') || (pod.spec.initContainers ?? []).map(policyOf).includes('Never');
}

function waitsForItself(pod: PodTrace, shown: V1Pod, at: number): boolean {
  const isStartingUp = pod.instances.some((instance) => {
    const container = pod.containerOf(instance);
    if (pod.roleOf(instance.name) !== 'sidecar' || !container?.startupProbe || !isUp(instance, at)) return false;
    return (
      execsOf(instance, container, 'startupProbe')?.every((call) => !passed(call) || call.ended > at - UNTIL_RETRIED.ms) ?? true
    );
  });
  return (
    isStartingUp ||
    awaitsHook(pod, at) ||
    isPulling(pod, at) ||
    pod.containers.some(({ name }) => ASKS_FOR_MISSING.test(statusOf(shown, name)?.state?.waiting?.reason ?? '')) ||
    lacksVolume(pod, at)
  );
}

export function lacksVolume({ events }: PodTrace, at: number): boolean {
  return events.some(({ t, reason, message }) => t <= at && reason === 'FailedMount' && NOT_THERE.test(message));
}

function isPulling({ criCalls: calls, events }: PodTrace, at: number): boolean {
  if (calls.length > 0) return named(calls, 'PullImage').some(({ began, ended }) => began <= at && at < ended);
  return events.findLast(({ t, reason }) => t <= at && /^(Pulling|Pulled|Failed)$/.test(reason))?.reason === 'Pulling';
}
