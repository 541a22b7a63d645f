import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { isTerminal } from '../../recording/moments/pod-moments.ts';
import type { Entry, EntryOf } from '../../recording/entry.ts';
import { entriesOf } from '../../recording/recording.ts';
import type { Mark, Tone } from './figures.ts';
import { fold, type Foldable } from './fold.ts';

const WARNING = /Fail|Err|BackOff|Unhealthy|Evict|Exceeded|OutOf/;
const EVENT_GAP = 2000;

/** A row for each pod, and rows for the Events and the node's conditions. */
export function apiMarks(entries: readonly Entry[], end: number): Mark[] {
  const requests = entriesOf(entries, 'request').map(({ t, verb, pod }): Mark => ({
    lane: 'API',
    row: pod,
    pod,
    start: t,
    tone: 'plain',
    detail: `The spec asks to ${verb} it`,
  }));
  return [
    ...podStates(entries, end),
    ...requests,
    ...entriesOf(entries, 'object').map(({ t, verb, object }): Mark => ({
      lane: 'API',
      row: 'Other objects',
      start: t,
      tone: 'plain',
      detail: `The spec asks to ${verb} the ${object}`,
    })),
    ...fold(entriesOf(entries, 'event').map(eventMark)),
    ...conditions(entries, end),
  ];
}

function podStates(entries: readonly Entry[], end: number): Mark[] {
  const marks: Mark[] = [];
  const current = new Map<string, Mark>();
  for (const { t, event, pod } of entriesOf(entries, 'pod')) {
    const name = pod.metadata?.name ?? '';
    const before = current.get(name);
    const [label, tone] = stateOf(pod);
    const detail = [label, ...containersOf(pod)].join('; ');
    if (before?.detail === detail && event !== 'DELETED') continue;
    if (before) before.end = t;
    const place = { lane: 'API', row: name, pod: name, start: t } as const;
    if (event === 'DELETED') {
      current.delete(name);
      marks.push({ ...place, tone: 'good', label: 'gone', detail: 'The pod is gone from the API' });
    } else current.set(name, marks[marks.push({ ...place, end, tone, label, detail }) - 1]!);
  }
  return marks;
}

function stateOf(pod: V1Pod): [label: string, tone: Tone] {
  const phase = pod.status?.phase ?? 'Pending';
  if (pod.metadata?.deletionTimestamp) return [isTerminal(pod) ? `Terminating, ${phase}` : 'Terminating', 'warn'];
  if (isTerminal(pod)) return [[phase, pod.status?.reason].filter(Boolean).join(', '), 'plain'];
  return [phase, phase === 'Running' ? 'good' : 'quiet'];
}

function containersOf(pod: V1Pod): string[] {
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  return [...initContainerStatuses, ...containerStatuses].map((status) => `${status.name} ${containerState(status)}`);
}

function containerState({ state, ready, restartCount }: V1ContainerStatus): string {
  const restarts = restartCount ? `, restart ${restartCount}` : '';
  if (state?.running) return `runs${ready ? '' : ', not ready'}${restarts}`;
  if (state?.terminated) return `exited ${state.terminated.exitCode} (${state.terminated.reason})${restarts}`;
  return `waits (${state?.waiting?.reason})${restarts}`;
}

function eventMark({ t, object, reason, message }: EntryOf<'event'>): Foldable {
  const detail = `${reason}: ${message}`;
  const common = { lane: 'API', start: t, pod: object, detail, series: JSON.stringify([object, reason]) } as const;
  return WARNING.test(reason)
    ? { ...common, row: reason, tone: 'bad', label: message, gapMs: Infinity }
    : { ...common, row: 'Events', tone: 'quiet', gapMs: EVENT_GAP };
}

/** The times when the node, once Ready, was not well. */
function conditions(entries: readonly Entry[], end: number): Mark[] {
  const changes = entriesOf(entries, 'node').filter(
    (change, index, all) => JSON.stringify(change.conditions) !== JSON.stringify(all[index - 1]?.conditions),
  );
  const firstReady = changes.findIndex((change) => change.conditions.Ready === 'True');
  return changes.flatMap(({ t, conditions }, index): Mark[] => {
    const ills = Object.entries(conditions).filter(([type, status]) => status !== (type === 'Ready' ? 'True' : 'False'));
    if (ills.length === 0 || index < firstReady) return [];
    const label = ills.map(([type]) => (type === 'Ready' ? 'NotReady' : type)).join(', ');
    const until = changes[index + 1]?.t ?? end;
    return [{ lane: 'API', row: 'Node', start: t, end: until, tone: 'warn', label, detail: `The node has ${label}` }];
  });
}
