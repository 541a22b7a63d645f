import { group } from 'd3-array';
import type { Entry, EntryOf } from '../recording/entry.ts';
import { endOf, entriesOf } from '../recording/recording.ts';
import { type Call, callsIn } from './calls.ts';
import { PodHistory } from './pod-history.ts';
import { type FaultSpan, faultSpans, instant, outages } from './spans.ts';

/** A recording, sorted by pod and by container. */
export interface History {
  entries: readonly Entry[];
  /** Those that the API has shown. */
  pods: PodHistory[];
  /** Empty with Docker, and on an existing cluster. */
  calls: Call[];
  inventories: EntryOf<'inventory'>[];
  loads: EntryOf<'load'>[];
  end: number;
}

export function historyOf(entries: readonly Entry[]): History {
  const [calls, inventories, faults, end] = [
    callsIn(entries),
    entriesOf(entries, 'inventory'),
    faultSpans(entries),
    endOf(entries),
  ];
  const states = group(entriesOf(entries, 'pod'), ({ pod }) => pod.metadata?.name ?? '');
  const requests = group(requestsIn(entries, faults), ({ pod }) => pod);
  // An object or a volume that is named after a pod is that pod's alone.
  const ownerOf = (object: string): string | undefined =>
    [...requests.keys()].find((name) => object.includes(` ${name}-`) || object.includes(`-${name}-`));
  const events = group(entriesOf(entries, 'event'), ({ object }) => object);
  const callsByPod = group(calls, ({ pod, volume }) => pod?.name ?? (volume && ownerOf(volume)));
  const objects = entriesOf(entries, 'object').map(({ t, object }) => ({ ...instant(t), pod: ownerOf(object) }));
  const down = outages(entries);
  const kubeletStarts = entriesOf(entries, 'start').flatMap(({ t, service }) => (service === 'kubelet' ? t : []));
  const pods = [...states].map(([name, shown]) => {
    const isOwn = ({ pod = name }: { pod?: string }): boolean => pod === name;
    return new PodHistory(name, {
      states: shown,
      requests: requests.get(name) ?? [],
      events: events.get(name) ?? [],
      calls: callsByPod.get(name) ?? [],
      faults: faults.filter(isOwn),
      others: [...down, ...objects.filter(isOwn)],
      inventories,
      kubeletStarts,
      end,
    });
  });
  return { entries, pods, calls, inventories, loads: entriesOf(entries, 'load'), end };
}

/** To the kubelet, a manifest that a fault takes away and puts back is a deletion and a creation. */
function requestsIn(entries: readonly Entry[], faults: FaultSpan[]): EntryOf<'request'>[] {
  const ofFaults = faults
    .filter(({ kind }) => kind === 'remove-manifest')
    .flatMap(({ pod = '', from, to }): EntryOf<'request'>[] => [
      { kind: 'request', verb: 'delete', pod, t: from },
      { kind: 'request', verb: 'create', pod, t: to },
    ]);
  return [...entriesOf(entries, 'request'), ...ofFaults].filter(({ t }) => t < Infinity).sort((a, b) => a.t - b.t);
}
