import type { Entry, Inventory, Service } from './entry.ts';
import { historyOf } from './history/history.ts';
import { shortened } from './explain.ts';
import type { PodTrace } from './history/pod-trace.ts';
import { entriesOf } from './recording.ts';

/** All that a round left behind. A provider may have none of the logs. */
export interface Traces {
  entries: readonly Entry[];
  logs: Partial<Record<Service, string>>;
}

/** One place in the traces where a bug's cause shows. */
export interface Sighting {
  /** Such as `pod web`, or a line of a log. */
  where: string;
  pod?: string;
}

/** How a bug's cause shows in a round's traces. */
export interface Signature {
  /** The cause, as one sentence in the past tense with no full stop. */
  shows: string;
  /** It must depend on nothing but its argument. */
  find: (traces: Traces) => Sighting[];
}

export function podsIn({ entries }: Traces): PodTrace[] {
  return historyOf(entries).pods;
}

export function logLines({ logs }: Traces, service: Service, pattern: RegExp): string[] {
  return (logs[service] ?? '').split('\n').filter((line) => line.search(pattern) >= 0);
}

/** A cause that shows in what happened to a pod. It is asked of every pod, so it may fit in the round of another spec too. */
export function inPod(shows: string, fits: (pod: PodTrace, traces: Traces) => boolean): Signature {
  return {
    shows,
    find: (traces) => podsIn(traces).flatMap((pod) => (fits(pod, traces) ? [{ where: `pod ${pod.name}`, pod: pod.name }] : [])),
  };
}

/** The same, for a cause that follows any one of the kubelet's restarts. */
export function atRestart(shows: string, fits: (pod: PodTrace, restartedAt: number) => boolean): Signature {
  return inPod(shows, (pod) => pod.kubeletRestarts.some((at) => fits(pod, at)));
}

/** A cause that shows as a line in any of these logs. */
export function inLog(shows: string, patterns: Partial<Record<Service, RegExp>>): Signature {
  const sightings = (traces: Traces, service: Service, pattern: RegExp): Sighting[] =>
    logLines(traces, service, pattern)
      .slice(0, 1)
      .map((line) => ({ where: `${service}.log: ${shortened(line.trim())}` }));
  return {
    shows,
    find: (traces) => Object.entries(patterns).flatMap(([service, pattern]) => sightings(traces, service as Service, pattern)),
  };
}

/** When something first happened, or `Infinity`. */
export function firstAt({ entries }: Traces, matches: (entry: Entry) => boolean): number {
  return entries.find(matches)?.t ?? Infinity;
}

export function poweredOffAt(traces: Traces): number {
  return firstAt(traces, ({ kind }) => kind === 'power-off');
}

export function shutdownAt(traces: Traces): number {
  return firstAt(traces, (entry) => entry.kind === 'logind' && entry.stage === 'announced');
}

/** Those of these pods whose last word in the API is that the kubelet lost track of a container. */
export function leftAsStatusUnknown(entries: readonly Entry[], names: string[]): string[] {
  const last = new Map(entriesOf(entries, 'pod').map(({ pod }) => [pod.metadata?.name, pod]));
  return names.filter((name) =>
    last
      .get(name)
      ?.status?.containerStatuses?.some(
        ({ state, lastState }) => (state?.terminated ?? lastState?.terminated)?.reason === 'ContainerStatusUnknown',
      ),
  );
}

/** The images that the kubelet had the runtime remove, each as the runtime last listed it before that. */
export function imagesCollected(entries: readonly Entry[]): Inventory['images'] {
  const inventories = entriesOf(entries, 'inventory');
  return entriesOf(entries, 'cri-begin')
    .filter(({ call }) => call.method === 'RemoveImage')
    .flatMap(({ t, call }) => {
      const listed = inventories.flatMap((entry) => (entry.t <= t ? entry.inventory.images : []));
      return listed.findLast(({ id }) => id === call.image) ?? [];
    });
}
