import type { V1Pod } from '@kubernetes/client-node';
import type { Entry } from './entry.ts';
import { endOf, entriesOf } from './recording.ts';
import { END_CHECKS } from './end-checks.ts';
import { HOUSEKEEPING, RELIST } from './periods.ts';
import { podNameOf } from './moments/pod-moments.ts';

/** Each is the wait for its milestone, from the one before. */
export const PHASES = ['reaction', 'containers', 'sandbox', 'status', 'collection', 'removal'] as const;
export type Phase = (typeof PHASES)[number];

/** A kubelet that removes a sandbox as part of the deletion does so within this of its stop. Later, it is the collector. */
const PROMPT_REMOVAL = 2 * (RELIST + HOUSEKEEPING);

export interface SplitDeletion {
  pod: string;
  /** They add up to the whole. One whose milestone was not seen is absent, and its time falls to the next. */
  phases: Partial<Record<Phase, number>>;
  /** False if the pod was still there when the recording ended. Its last phase is then the one that it was stuck in. */
  gone: boolean;
}

interface Progress {
  pod: string;
  since: number;
  reached: Partial<Record<Phase, number>>;
  stoppedContainers: Set<string | undefined>;
}

/** Splits each deletion that the spec made, or that a controller made for it. The clean-up after its last check is left out. */
export function splitDeletions(entries: readonly Entry[]): SplitDeletion[] {
  const cleanUpAt = entriesOf(entries, 'check').findLast(({ id }) => !Object.hasOwn(END_CHECKS, id))?.t ?? Infinity;
  const open = new Map<string, Progress>();
  const all = new Set<Progress>();
  for (const entry of entries) {
    const pod = podNameOf(entry);
    if (pod === undefined) continue;
    const progress = open.get(pod);
    if (!progress) {
      if (!beginsDeletion(entry) || entry.t > cleanUpAt) continue;
      const begun = { pod, since: entry.t, reached: {}, stoppedContainers: new Set<string | undefined>() };
      open.set(pod, begun);
      all.add(begun);
    } else if (entry.kind === 'request' && entry.verb === 'create') {
      // A static pod's manifest was put back.
      all.delete(progress);
      open.delete(pod);
    } else {
      advance(progress, entry);
      if (progress.reached.removal !== undefined) open.delete(pod);
    }
  }
  const end = endOf(entries);
  const seesCalls = entries.some(({ kind }) => kind === 'cri');
  return [...all].map((progress) => split(progress, end, seesCalls));
}

function beginsDeletion(entry: Entry): boolean {
  if (entry.kind === 'request') return entry.verb === 'delete';
  if (entry.kind !== 'pod' || entry.event === 'DELETED') return false;
  const { deletionTimestamp, annotations } = entry.pod.metadata ?? {};
  // The kubelet deletes a mirror pod itself, once its work is done.
  return Boolean(deletionTimestamp) && !annotations?.['kubernetes.io/config.mirror'];
}

function advance({ reached, stoppedContainers }: Progress, entry: Entry): void {
  const { t } = entry;
  if (entry.kind === 'pod') {
    if (entry.event === 'DELETED') reached.removal = t;
    else if (showsNothingRunning(entry.pod)) reached.status ??= t;
  } else if (entry.kind === 'event') {
    // The event comes before a preStop hook, and the call after it.
    if (entry.reason === 'Killing') reached.reaction ??= t;
  } else if (entry.kind === 'cri-begin') {
    if (entry.call.method.startsWith('Stop')) reached.reaction ??= t;
  } else if (entry.kind === 'cri' && entry.outcome.code === 'OK') {
    const { method, containerId } = entry.call;
    if (method === 'StopContainer' && reached.sandbox === undefined && !stoppedContainers.has(containerId)) {
      stoppedContainers.add(containerId);
      reached.containers = t;
    }
    if (method === 'StopPodSandbox') reached.sandbox ??= t;
    if (method === 'RemovePodSandbox' && isCollection(t, reached.sandbox)) reached.collection ??= t;
  }
}

/** Whether the removal of a sandbox was the garbage collector's doing. */
export function isCollection(removedAt: number, stoppedAt = removedAt): boolean {
  return removedAt - stoppedAt > PROMPT_REMOVAL;
}

/** Before 1.27 a deleted pod keeps its phase, and only its containers' states tell. */
function showsNothingRunning({ status }: V1Pod): boolean {
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  return containers.length > 0 && containers.every(({ state }) => !state?.running);
}

function split({ pod, since, reached }: Progress, end: number, seesCalls: boolean): SplitDeletion {
  const goneAt = reached.removal;
  const phases: SplitDeletion['phases'] = {};
  let at = since;
  // The milestones are rounded, not the phases, so that these add up to the time that is reported for the deletion.
  const until = (t: number): number => Math.round(t - since) - Math.round(at - since);
  for (const phase of PHASES) {
    const milestone = reached[phase];
    if (milestone === undefined) continue;
    // A status that was written only after the collection must not take that wait for its own.
    if (phase === 'status' && milestone > (reached.collection ?? Infinity)) continue;
    const next = Math.max(at, Math.min(milestone, goneAt ?? Infinity));
    phases[phase] = until(next);
    at = next;
  }
  if (goneAt === undefined) {
    const last = PHASES.findLastIndex((phase) => phase in phases);
    const unseen: Phase[] = seesCalls ? ['collection'] : ['containers', 'sandbox', 'collection'];
    phases[PHASES.slice(last + 1).find((phase) => !unseen.includes(phase))!] = until(Math.max(at, end));
  }
  return { pod, phases, gone: goneAt !== undefined };
}
