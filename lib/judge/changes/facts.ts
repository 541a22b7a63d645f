// What settled for one pod, as a tree that two nodes which behave alike give alike.
import type { V1Pod, V1PodStatus } from '@kubernetes/client-node';
import { named, succeeded } from '../../recording/history/calls.ts';
import type { History } from '../../recording/history/history.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { uidOnNode } from '../../recording/moments/pod-moments.ts';
import { remainsOf } from '../invariants/nothing-left-behind.ts';

/** A key in brackets, such as `[Ready]`, is an item of a list. One in braces is a container, whose name is no part of a field's. */
export type Facts = string | number | boolean | undefined | { [key: string]: Facts };

/** The key by which the items of a list are matched. Any other list is one value. */
const KEYS: Record<string, string> = {
  conditions: 'type',
  env: 'name',
  mounts: 'containerPath',
  volumeMounts: 'mountPath',
  hugePages: 'size',
};

/** What differs from one playing to the next by design, and what stands in for it. */
const PARTICULARS: [RegExp, string][] = [
  [/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'TIME'],
  [/podproof-[0-9a-f]{8}(?![0-9a-f])/g, 'NAMESPACE'],
  [/[0-9a-f]{8}([-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}/g, 'UID'],
  [/[0-9a-f]{64}|(?<=\/containers\/[^/]+\/)[0-9a-f]{8}$/g, 'ID'],
  [/\b10\.\d+\.\d+\.\d+(:\d{5}(?=->))?/g, 'ADDRESS'],
  [/\b(\d+m)?\d+(\.\d+)?m?s(?= \(| including| restarting)/g, 'DURATION'],
  [/(?<=usage \()\d+/g, 'BYTES'],
  [/(?<=kube-(probe|lifecycle)\/)\d+\.\d+\+?/g, 'VERSION'],
];

/** Whether a probe meets a server that is starting or stopping is chance. */
const NO_SERVER = /Get "|dial tcp|failed to connect|rpc error|errored/;

/** `until` is when the spec ended, and its pods began to be cleared away. */
export function factsOf(pod: PodTrace, history: History, until: number): Facts {
  const states = pod.states.filter(({ t }) => t <= until);
  const wanted = states.findLast(({ t }) => t <= pod.unwantedAt)?.pod;
  const calls = pod.criCalls.filter(({ began }) => began <= until);
  const [sandbox] = named(calls, 'RunPodSandbox');
  const inventory = history.inventories.at(-1)?.inventory;
  const isSure = ({ t, reason, message }: PodTrace['events'][number]): boolean =>
    t <= until && (reason !== 'Unhealthy' || (t < pod.unwantedAt && !NO_SERVER.test(message) && pod.faults.length === 0));
  // A kubelet that is killed loses the Events that it had yet to send.
  const events = pod.faults.every((fault) => fault.pod) ? pod.events.filter(isSure) : [];
  const wasEvicted = pod.events.some(({ reason }) => /^(Evicted|Preempting|DeadlineExceeded)$/.test(reason));
  const plain = plainWords(pod);

  const tree = {
    // The kubelet races with itself over the last status of a pod that it ends.
    status: wasEvicted ? undefined : statusOf(wanted),
    statusAfterDeletion:
      pod.unwantedAt < until && pod.states[0]!.pod.metadata?.finalizers ? statusOf(states.at(-1)!.pod) : undefined,
    startTimes: new Set(states.flatMap((state) => state.pod.status?.startTime?.toString() ?? [])).size,
    // The last of each reason.
    events: Object.fromEntries(events.map(({ reason, message }) => [`[${reason}]`, message])),
    startOrder: [...new Set(named(calls, 'StartContainer').map(({ container }) => container))],
    // The app's containers are stopped all at once.
    stopOrder: [
      ...new Set(
        named(calls, 'StopContainer').map(({ container }) => (pod.roleOf(container!) === 'sidecar' ? container : 'the app')),
      ),
    ],
    sandboxes: named(calls, 'RunPodSandbox').filter(succeeded).length,
    sandbox: sandbox?.config,
    container: Object.fromEntries(
      named(calls, 'CreateContainer')
        .toReversed()
        .map(({ container: name, config, resources }) => {
          const own = calls.filter(({ container }) => container === name);
          // A hook or a wait for the app takes its time out of the grace period.
          const hasWaited = pod.container(name!)?.lifecycle?.preStop ?? pod.roleOf(name!) === 'sidecar';
          const stopTimeout = hasWaited ? undefined : named(own, 'StopContainer')[0]?.timeoutSeconds;
          const resized = named(own, 'UpdateContainerResources').at(-1)?.resources;
          return [`{${name}}`, { ...config, resources, resized, stopTimeout }];
        }),
    ),
    leftOnNode:
      inventory && pod.goneAt < Infinity
        ? [...new Set(remainsOf(pod, inventory, history).map(({ kind }) => kind))].sort()
        : undefined,
  };
  return asFacts(tree, plain);
}

function statusOf(pod: V1Pod | undefined): object | undefined {
  if (!pod?.status) return undefined;
  const {
    initContainerStatuses = [],
    containerStatuses = [],
    ephemeralContainerStatuses = [],
    ...rest
  }: V1PodStatus = pod.status;
  const all = [...initContainerStatuses, ...containerStatuses, ...ephemeralContainerStatuses];
  return { ...rest, containerStatuses: Object.fromEntries(all.map((status) => [`{${status.name}}`, status])) };
}

/** With the pod's own names in capitals, so that one cause gives many pods the same value. */
function plainWords(pod: PodTrace): (text: string) => string {
  const { pod: first } = pod.states[0]!;
  const own = (before: string, name: string, word: string): [RegExp, string] => [
    new RegExp(`(?<=${before})${name.replaceAll('.', '\\.')}(?![a-zA-Z0-9.-])`, 'g'),
    word,
  ];
  const names = [
    own('', uidOnNode(first), 'UID'),
    own(pod.isStatic ? '' : '^|pod "?|NAMESPACE[_/]', pod.name, 'POD'),
    own('^', first.spec?.nodeName ?? 'NODE', 'NODE'),
    ...[...new Set([...pod.containers, ...pod.instances].map(({ name }) => name))].map((name) =>
      own('[cC]ontainer[:=]? ?"?|/containers/', name, 'CONTAINER'),
    ),
  ];
  return (text) => [...PARTICULARS, ...names].reduce((result, [pattern, word]) => result.replace(pattern, word), text);
}

function asFacts(value: unknown, plain: (text: string) => string, key = ''): Facts {
  if (value === null || value === undefined) return undefined;
  if (value instanceof Date) return 'TIME';
  if (typeof value === 'string') return plain(value);
  if (typeof value !== 'object') return value as number | boolean;
  if (Array.isArray(value)) {
    const by = KEYS[key];
    // An order is told by the containers' own names.
    if (!by) return key.endsWith('Order') ? value.join(', ') : plain(JSON.stringify(value));
    const items = (value as Record<string, string>[]).map(({ [by]: name, ...rest }) => [`[${name}]`, asFacts(rest, plain)]);
    return Object.fromEntries(items) as Facts;
  }
  return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, asFacts(part, plain, name)]));
}
