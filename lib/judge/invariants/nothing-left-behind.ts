import { UNTIL_RETRIED } from '../checks/usual-deadlines.ts';
import { named } from '../../recording/history/calls.ts';
import type { History } from '../../recording/history/history.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { askedAt } from '../../recording/history/instances.ts';
import { faultSpans, gapsBetween, instant, outages, type Span } from '../../recording/history/spans.ts';
import { CONTAINER_GC, HOUSEKEEPING, RELIST } from '../../recording/periods.ts';
import type { EntryOf, Inventory } from '../../recording/entry.ts';
import { type PodViolation, dueIn, inEachPod, type Invariant, LIFECYCLE } from './invariant.ts';
import { type DepartedPod, departedPods, forgottenIn, type Leftover, leftoversIn } from './leftovers.ts';

export const UNTIL_CLEAN = { ms: RELIST + 2 * HOUSEKEEPING + UNTIL_RETRIED.ms };

export const nothingLeftBehind: Invariant = {
  holds: 'A pod that has left the API leaves no running sandbox, address, shim, mount or cgroup',
  source: `${LIFECYCLE}#pod-termination`,
  excuses:
    'Exited containers and stopped sandboxes, which garbage collection owns. The parts of a sandbox that a fault took. ' +
    'Until the next collection, a pod that went before a new kubelet could read it',
  find: (history) => [...ofPods(history), ...ofNoPod(history)],
};

/** A kubelet that never knew a pod stops what runs of it, and leaves a teardown that was cut short to garbage collection. */
export function untilCleanOf(pod: PodTrace): number {
  return UNTIL_CLEAN.ms + (pod.wentUnread ? CONTAINER_GC : 0);
}

function lastInventoryIn(span: Span, history: History, ms = UNTIL_CLEAN.ms): EntryOf<'inventory'> | undefined {
  const due = dueIn(span, { ms }, history);
  return history.inventories.findLast((entry) => askedAt(entry) >= due && entry.t <= span.to);
}

/** Worked out once for all the pods of a history. */
const departures = new WeakMap<History['entries'], [DepartedPod[], forgotten: string[]]>();

/** What the node holds of a pod that has left the API. The check at the end of a spec waits for the same to go. */
export function remainsOf(pod: PodTrace, inventory: Inventory, { entries }: History): Leftover[] {
  if (!departures.has(entries)) departures.set(entries, [departedPods(entries), forgottenIn(entries)]);
  const [departed, forgotten] = departures.get(entries)!;
  const own = departed.filter(({ name }) => name === pod.name);
  return leftoversIn(inventory, own, forgotten);
}

const ofPods = inEachPod((pod, history) => {
  const { t: goneAt, event } = pod.states.at(-1)!;
  const span = pod.quiet.at(-1);
  const last =
    event === 'DELETED' &&
    span &&
    lastInventoryIn({ from: Math.max(goneAt, span.from), to: span.to }, history, untilCleanOf(pod));
  const left = last && !pod.isWanted(last.t) ? remainsOf(pod, last.inventory, history) : [];
  // How long a container may go on is for grace-is-kept to say.
  if (!last || left.length === 0 || left.some(({ kind }) => kind === 'container')) return [];
  const kinds = [...new Set(left.map(({ kind }) => kind))].join(', ');
  const named = left.slice(0, 3).map(({ text }) => text);
  return [
    { how: `a pod that was gone left its ${kinds}`, at: last.t, late: true, seen: `The node still held ${named.join(', ')}` },
  ];
});

/** The addresses and shims whose sandbox the runtime does not know, and of which the kubelet never heard. */
export function straysIn({ sandboxes, addresses, shims = [] }: Inventory, history: History): [kind: string, id: string][] {
  const known = new Set([
    ...sandboxes.map(({ id }) => id),
    ...history.calls.map(({ sandboxId }) => sandboxId),
    ...forgottenIn(history.entries),
  ]);
  return [
    ...addresses.map(({ sandboxId }): [string, string] => ['an address', sandboxId]),
    ...shims.map(({ sandboxId }): [string, string] => ['a shim', sandboxId]),
  ].filter(([, id]) => !known.has(id));
}

/** Only a RunPodSandbox that failed can leave these. One that shares its node sees its neighbours' parts too, and has none. */
function ofNoPod(history: History): PodViolation[] {
  const { entries, calls, inventories, end } = history;
  const failures = named(calls, 'RunPodSandbox').filter(({ sandboxId }) => sandboxId === undefined);
  if (failures.length === 0) return [];
  const busy = [
    ...failures.map(({ ended }) => instant(ended)),
    ...outages(entries),
    ...faultSpans(entries).filter(({ pod }) => !pod),
  ];
  return gapsBetween(busy, end).flatMap((span) => {
    const last = lastInventoryIn(span, history);
    const first = inventories.find(({ t }) => t > span.from);
    if (!last || !first || last.t - first.t < UNTIL_RETRIED.ms) return [];
    const earlier = straysIn(first.inventory, history).map(String);
    return straysIn(last.inventory, history)
      .filter((stray) => earlier.includes(String(stray)))
      .map(([kind, id]) => ({
        how: `a sandbox that was never made left ${kind}`,
        at: last.t,
        late: true,
        seen: `The node held ${kind} for sandbox ${id.slice(0, 12)}, which the runtime did not know`,
      }));
  });
}
