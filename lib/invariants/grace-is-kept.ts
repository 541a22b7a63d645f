import { UNTIL_RETRIED } from '../checks/usual-deadlines.ts';
import { type Call, named, succeeded } from '../history/calls.ts';
import type { History } from '../history/history.ts';
import type { PodHistory } from '../history/pod-history.ts';
import { execsOf } from '../history/probes.ts';
import { isUp, type Run } from '../history/runs.ts';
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
    pod.runs.flatMap((run) => {
      const deletion = deletionOf(pod, run);
      if (!deletion || !pod.containerOf(run)) return [];
      const found = [...(deletion.isGraceful ? haste(pod, run, deletion) : []), ...delays(pod, run, deletion, history)];
      return found.map(([words, at, late]) => ({
        how: `a container ${words}`,
        at,
        late,
        seen: `${capitalised(inWords(pod, run.name))} ${words}. Its grace period was ${deletion.graceMs / 1000} s`,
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
function deletionOf(pod: PodHistory, run: Run): Deletion | undefined {
  const own = pod.graceSeconds;
  const asked = pod.requests.filter(({ verb }) => verb === 'delete');
  // A static pod's run belongs to the manifest that was there when it began.
  const at = pod.isStatic ? asked.find(({ t }) => t > run.askedAt)?.t : pod.deletedAt;
  if (at === undefined || at >= run.endedAt || run.startedAt === Infinity) return undefined;
  if (pod.requests.some(({ t, verb }) => verb === 'create' && t > at && t < run.endedAt)) return undefined;
  const graces = pod.isStatic ? [own] : pod.states.flatMap(({ pod: { metadata } }) => metadata?.deletionGracePeriodSeconds ?? []);
  const [first = 0] = graces;
  const isCutShort =
    (!pod.isStatic && asked.length > 1) ||
    pod.suffered(ENDS_CONTAINERS, run.endedAt) ||
    wasEvicted(pod, run.endedAt) ||
    pod.wasOrphaned(run.endedAt);
  return { at, graceMs: (graces.findLast((each) => each > 0) ?? own) * 1000, isGraceful: first > 0 && !isCutShort };
}

function haste(pod: PodHistory, run: Run, { at, graceMs }: Deletion): Found {
  const found: Found = [];
  const graceEnd = at + graceMs - ROUNDING;
  const [stop] = named(run.calls, 'StopContainer');
  if (stop && stop.began > at && isUp(run, stop.began)) {
    const hooks = execsOf(run, pod.containerOf(run), 'preStop');
    const hook = hooks?.findLast(({ began }) => began < stop.began);
    const timeoutMs = (stop.timeoutSeconds ?? 0) * 1000;
    if (hooks && !hook) found.push(['was stopped before its preStop hook had run', stop.began]);
    if (stop.began + timeoutMs < graceEnd) found.push(['was given less than its grace period', stop.began]);
    if (hook && timeoutMs > EXTENSION && Math.min(hook.ended, stop.began) - hook.began + timeoutMs > graceMs + EXTENSION)
      found.push(['was given its whole grace period again after its preStop hook', stop.began]);
    if (stop.began < graceEnd && awaitedBy(pod, run).some((other) => ranPast(other, stop.began)))
      found.push(['was stopped while a container that it serves still ran', stop.began]);
  }
  const teardown = named(pod.calls, 'StopPodSandbox').find((call) => call.sandboxId === run.sandboxId && call.began > at);
  if (teardown && teardown.ended < graceEnd && isUp(run, teardown.began) && run.exitCode === 137)
    found.push(['was killed with its sandbox before its grace period was over', teardown.began]);
  return found;
}

function delays(pod: PodHistory, run: Run, { at, graceMs }: Deletion, history: History): Found {
  const container = pod.containerOf(run)!;
  const signals: Call[] = [...named(run.calls, 'StopContainer'), ...(execsOf(run, container, 'preStop') ?? [])];
  const hook = container.lifecycle?.preStop;
  const isObserved = history.calls.length > 0 && (!hook || hook.exec);
  return pod.quiet.flatMap(({ from, to }): Found => {
    if (from < Math.max(at, run.startedAt)) return [];
    const dueAfter = (ms: number): number =>
      dueIn({ from, to: Math.min(to, run.runningAt) }, { ms: ms + UNTIL_RETRIED.ms }, history);
    const due = dueAfter(0);
    const isIgnored = signals.every(({ began }) => began > due) && awaitedBy(pod, run).every((other) => !isUp(other, from));
    if (due < Infinity && isObserved && isIgnored) return [['was not asked to stop after its pod was deleted', due, true]];
    return dueAfter(graceMs) < Infinity ? [['ran long past its grace period', dueAfter(graceMs), true]] : [];
  });
}

/** The runs that a sidecar outlives: those of the app, and of the sidecars after it. */
function awaitedBy(pod: PodHistory, run: Run): Run[] {
  if (pod.roleOf(run.name) !== 'sidecar') return [];
  const later = pod.containers.slice(pod.containers.findIndex(({ name }) => name === run.name) + 1);
  return pod.runs.filter(
    ({ name, podUid }) =>
      podUid === run.podUid && pod.roleOf(name) !== 'init container' && later.some((each) => each.name === name),
  );
}

function ranPast(run: Run, at: number): boolean {
  const stillStopping = (call: Call): boolean => succeeded(call) && call.began < at && call.ended > at + SKEW;
  return run.startedAt < at && (run.runningAt > at || named(run.calls, 'StopContainer').some(stillStopping));
}
