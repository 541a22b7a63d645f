import { UNTIL_RETRIED } from '../checks/usual-deadlines.ts';
import { type Call, named, succeeded } from '../../recording/history/calls.ts';
import type { History } from '../../recording/history/history.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { runsOf } from '../../recording/history/handlers.ts';
import { type Instance, isUp } from '../../recording/history/instances.ts';
import {
  capitalised,
  dueIn,
  ENDS_CONTAINERS,
  inEachPod,
  type Invariant,
  inWords,
  LIFECYCLE,
  SKEW,
  wasEvicted,
} from './invariant.ts';

/** The kubelet counts a grace period in whole seconds. */
const ROUNDING = 1500;
/** What it grants a container whose hook has used up the grace period. */
const EXTENSION = 2000;

export const graceIsKept: Invariant = {
  holds: 'preStop comes first, sidecars stop last, and the kill comes neither before the grace period ends nor long after',
  source: `${LIFECYCLE}#pod-termination`,
  excuses:
    'An eviction, and a fault that ends containers. The whole grace period begins again after a restart or a failed call. ' +
    'No kill is too early after a second or a forced deletion, or for a static pod whose manifest a new kubelet never read',
  find: inEachPod((pod, history) =>
    pod.instances.flatMap((instance) => {
      const deletion = deletionOf(pod, instance);
      if (!deletion || !pod.containerOf(instance)) return [];
      const found = [...(deletion.isGraceful ? haste(pod, instance, deletion) : []), ...delays(pod, instance, deletion, history)];
      return found.map(([words, at, late]) => ({
        how: `a container ${words}`,
        at,
        late,
        seen: `${capitalised(inWords(pod, instance.name))} ${words}. Its grace period was ${deletion.graceMs / 1000} s`,
      }));
    }),
  ),
};

type Found = [words: string, at: number, late?: true][];

interface Deletion {
  at: number;
  /** The last that was asked for. After a forced deletion, the longest that the kubelet may grant. */
  graceMs: number;
  /** Nothing cut the grace period short. */
  isGraceful: boolean;
}

/** The deletion that this run has to follow, if it ran during one. */
function deletionOf(pod: PodTrace, instance: Instance): Deletion | undefined {
  const own = pod.graceSeconds;
  const asked = pod.requests.filter(({ verb }) => verb === 'delete');
  // A static pod's run belongs to the manifest that was there when it began.
  const at = pod.isStatic ? asked.find(({ t }) => t > instance.askedAt)?.t : pod.unwantedAt;
  if (at === undefined || at >= instance.endedAt || instance.startedAt === Infinity) return undefined;
  if (pod.requests.some(({ t, verb }) => verb === 'create' && t > at && t < instance.endedAt)) return undefined;
  const graces = pod.isStatic ? [own] : pod.states.flatMap(({ pod: { metadata } }) => metadata?.deletionGracePeriodSeconds ?? []);
  const [first = 0] = graces;
  const isCutShort =
    (!pod.isStatic && asked.length > 1) ||
    pod.suffered(ENDS_CONTAINERS, instance.endedAt) ||
    wasEvicted(pod, instance.endedAt) ||
    pod.wasOrphaned(instance.endedAt);
  return { at, graceMs: (graces.findLast((each) => each > 0) ?? own) * 1000, isGraceful: first > 0 && !isCutShort };
}

function haste(pod: PodTrace, instance: Instance, { at, graceMs }: Deletion): Found {
  const found: Found = [];
  const graceEnd = at + graceMs - ROUNDING;
  const [stop] = named(instance.calls, 'StopContainer');
  if (stop && stop.began > at && isUp(instance, stop.began)) {
    const hooks = runsOf(pod, instance, 'preStop');
    const hook = hooks?.findLast(({ began }) => began < stop.began);
    const timeoutMs = (stop.timeoutSeconds ?? 0) * 1000;
    // A request may still be on its way to a busy server when the kubelet has waited the whole grace period for it.
    const mayBeUnheard = !pod.containerOf(instance)?.lifecycle?.preStop?.exec && stop.began >= graceEnd;
    if (hooks && !hook && !mayBeUnheard) found.push(['was stopped before its preStop hook had run', stop.began]);
    // A restart that was under way has a grace period of its own, which began with its hook.
    const sleepMs = 1000 * (pod.containerOf(instance)?.lifecycle?.preStop?.sleep?.seconds ?? 0);
    const headStart = Math.max(0, at - (hook?.began ?? stop.began - sleepMs));
    if (stop.began + timeoutMs < graceEnd - headStart) found.push(['was given less than its grace period', stop.began]);
    if (hook && timeoutMs > EXTENSION && Math.min(hook.ended, stop.began) - hook.began + timeoutMs > graceMs + EXTENSION)
      found.push(['was given its whole grace period again after its preStop hook', stop.began]);
    if (stop.began < graceEnd && awaitedBy(pod, instance).some((other) => ranPast(other, stop.began)))
      found.push(['was stopped while a container that it serves still ran', stop.began]);
  }
  // A call that failed may have killed nothing.
  const teardown = named(pod.criCalls, 'StopPodSandbox').find(
    (call) => call.sandboxId === instance.sandboxId && call.began > at && (succeeded(call) || instance.endedAt < graceEnd),
  );
  if (teardown && teardown.ended < graceEnd && isUp(instance, teardown.began) && instance.exitCode === 137)
    found.push(['was killed with its sandbox before its grace period was over', teardown.began]);
  return found;
}

function delays(pod: PodTrace, instance: Instance, { at, graceMs }: Deletion, history: History): Found {
  const container = pod.containerOf(instance)!;
  const signals: Call[] = [...named(instance.calls, 'StopContainer'), ...(runsOf(pod, instance, 'preStop') ?? [])];
  const hook = container.lifecycle?.preStop;
  const isObserved = history.calls.length > 0 && (!hook || hook.exec);
  return pod.quiet.flatMap(({ from, to }): Found => {
    if (from < Math.max(at, instance.startedAt)) return [];
    const dueAfter = (ms: number): number =>
      dueIn({ from, to: Math.min(to, instance.runningAt) }, { ms: ms + UNTIL_RETRIED.ms }, history);
    const due = dueAfter(0);
    const isIgnored = signals.every(({ began }) => began > due) && awaitedBy(pod, instance).every((other) => !isUp(other, from));
    if (due < Infinity && isObserved && isIgnored) return [['was not asked to stop after its pod was deleted', due, true]];
    return dueAfter(graceMs) < Infinity ? [['ran long past its grace period', dueAfter(graceMs), true]] : [];
  });
}

/** The runs that a sidecar outlives: those of the app, and of the sidecars after it. */
function awaitedBy(pod: PodTrace, instance: Instance): Instance[] {
  if (pod.roleOf(instance.name) !== 'sidecar') return [];
  const later = pod.containers.slice(pod.containers.findIndex(({ name }) => name === instance.name) + 1);
  return pod.instances.filter(
    ({ name, podUid }) =>
      podUid === instance.podUid && pod.roleOf(name) !== 'init container' && later.some((each) => each.name === name),
  );
}

function ranPast(instance: Instance, at: number): boolean {
  const stillStopping = (call: Call): boolean => succeeded(call) && call.began < at && call.ended > at + SKEW;
  return instance.startedAt < at && (instance.runningAt > at || named(instance.calls, 'StopContainer').some(stillStopping));
}
