import { group } from 'd3-array';
import type { Entry } from '../entry.ts';
import { endOf, entriesOf } from '../recording.ts';
import { callsIn } from './calls.ts';
import { type NodeRecords, PodTrace } from './pod-trace.ts';
import { type FaultSpan, faultSpans, instant, outages } from './spans.ts';

/** A recording, sorted by pod and by container. */
export interface History extends NodeRecords {
  /** Those that the API has shown. */
  pods: PodTrace[];
}

const histories = new WeakMap<readonly Entry[], { length: number; history: History }>();

/** It is made once for each length of a recording, however many invariants and signatures ask. */
export function historyOf(entries: readonly Entry[]): History {
  if (histories.get(entries)?.length !== entries.length)
    histories.set(entries, { length: entries.length, history: sorted([...entries]) });
  return histories.get(entries)!.history;
}

function sorted(entries: readonly Entry[]): History {
  const node = {
    entries,
    calls: callsIn(entries),
    inventories: entriesOf(entries, 'inventory'),
    loads: entriesOf(entries, 'load'),
    kubeletStarts: entriesOf(entries, 'start').flatMap(({ t, service }) => (service === 'kubelet' ? t : [])),
    lastAnswerAt: entriesOf(entries, 'cri').at(-1)?.t,
    end: endOf(entries),
  };
  const faults = faultSpans(entries);
  const states = group(entriesOf(entries, 'pod'), ({ pod }) => pod.metadata?.name ?? '');
  const requests = group(requestsIn(entries, faults), ({ pod }) => pod);
  // An object or a volume that is named after a pod is that pod's alone.
  const ownerOf = (object: string): string | undefined =>
    [...requests.keys()].find((name) => object.includes(` ${name}-`) || object.includes(`-${name}-`));
  const events = group(entriesOf(entries, 'event'), ({ object }) => object);
  const callsByPod = group(node.calls, ({ pod, volume }) => pod?.name ?? (volume && ownerOf(volume)));
  const objects = entriesOf(entries, 'object').map(({ t, object }) => ({ ...instant(t), pod: ownerOf(object) }));
  const down = outages(entries);
  const ofCalls = entries.filter((entry) => entry.kind === 'cri' || entry.kind === 'cri-begin');
  const callEntries = group(ofCalls, ({ call }) => call.pod?.name);
  const served = group(entriesOf(entries, 'served'), ({ pod }) => pod.name);
  const runtimeEndedAt = entriesOf(entries, 'exit').findLast(({ service }) => service === 'runtime')?.t ?? -Infinity;
  const pods = [...states].map(([name, shown]) => {
    const isOwn = ({ pod = name }: { pod?: string }): boolean => pod === name;
    const mayLackLines = shown[0]!.t < runtimeEndedAt || faults.some((fault) => fault.kind === 'kill-shim' && fault.pod === name);
    const records = {
      states: shown,
      requests: requests.get(name) ?? [],
      events: events.get(name) ?? [],
      criCalls: callsByPod.get(name) ?? [],
      served: mayLackLines ? [] : (served.get(name) ?? []),
      callEntries: callEntries.get(name) ?? [],
      faults: faults.filter(isOwn),
      others: [...down, ...objects.filter(isOwn)],
    };
    return new PodTrace(name, records, node);
  });
  return { ...node, pods };
}

/** To the kubelet, a manifest that a fault takes away and puts back is a deletion and a creation. */
function requestsIn(entries: readonly Entry[], faults: FaultSpan[]): PodTrace['requests'] {
  const ofFaults = faults
    .filter(({ kind }) => kind === 'remove-manifest')
    .flatMap(({ pod = '', from, to }): PodTrace['requests'] => [
      { kind: 'request', verb: 'delete', pod, t: from, byFault: true },
      { kind: 'request', verb: 'create', pod, t: to, byFault: true },
    ]);
  return [...entriesOf(entries, 'request'), ...ofFaults].filter(({ t }) => t < Infinity).sort((a, b) => a.t - b.t);
}
