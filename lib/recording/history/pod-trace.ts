import type { V1Container, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import { answersOf, callsOf } from '../moments/calls.ts';
import { uidOnNode } from '../moments/pod-moments.ts';
import { WORK } from '../periods.ts';
import type { Entry, EntryOf } from '../entry.ts';
import { entriesOf } from '../recording.ts';
import { type Call, type Handler, isCallOf, named, succeeded } from './calls.ts';
import { type Instance, instancesOf } from './instances.ts';
import { type FaultSpan, gapsBetween, instant, type Span } from './spans.ts';

/** Several of the kubelet's relists, and less than any deadline: a worker that makes no call for this long is waiting. */
export const STALL = 5000;

export type Role = 'init container' | 'sidecar' | 'app container';

/** The parts of a recording that bear on every pod. */
export interface NodeRecords {
  entries: readonly Entry[];
  /** Empty with Docker, and on an existing cluster. */
  calls: Call[];
  inventories: EntryOf<'inventory'>[];
  loads: EntryOf<'load'>[];
  kubeletStarts: number[];
  /** Of any CRI call, so the kubelet was at work until then. */
  lastAnswerAt?: number;
  end: number;
}

/** The parts of a recording that bear on one pod. */
export interface PodRecords extends Pick<PodTrace, 'states' | 'requests' | 'events' | 'criCalls' | 'served' | 'faults'> {
  /** The beginnings and ends of its calls. */
  callEntries: EntryOf<'cri-begin' | 'cri'>[];
  /** Outages, and changes to the objects that it may use. */
  others: Span[];
}

/**
 * What a recording holds about the pod of one name, for signatures and invariants to ask. A static pod may have several UIDs in it.
 * A time that never came is `Infinity`.
 */
export class PodTrace {
  /** Each state that the API showed. */
  readonly states: EntryOf<'pod'>[];
  readonly requests: (EntryOf<'request'> & { byFault?: true })[];
  readonly events: EntryOf<'event'>[];
  readonly criCalls: Call[];
  /** Empty if the runtime or its shim has ended since, as that may have lost lines of the log. */
  readonly served: EntryOf<'served'>[];
  /** Those aimed at it, and at the whole node. */
  readonly faults: FaultSpan[];
  readonly instances: Instance[];
  /** The times in which no fault was in effect, nothing was asked of the pod, no pull failed, and none of its containers started or ended. */
  readonly quiet: Span[];
  /** When the spec deleted the pod, or removed its manifest. */
  readonly deletions: number[];
  private readonly callEntries: PodRecords['callEntries'];

  constructor(
    readonly name: string,
    { states, requests, events, criCalls, served, callEntries, faults, others }: PodRecords,
    private readonly node: NodeRecords,
  ) {
    this.states = states;
    this.requests = requests;
    this.events = events;
    this.criCalls = criCalls;
    this.served = served;
    this.callEntries = callEntries;
    this.faults = faults;
    this.deletions = requests.flatMap(({ t, verb, byFault }) => (verb === 'delete' && !byFault ? t : []));
    this.instances = instancesOf(name, criCalls, node.inventories);
    const changes = [
      states[0]!.t,
      this.unwantedAt,
      ...requests.map(({ t }) => t),
      ...this.instances.flatMap(({ startedAt, endedAt }) => [startedAt, endedAt]),
      // Each begins a longer back-off.
      ...named(criCalls, 'PullImage').flatMap((call) => (succeeded(call) ? [] : call.ended)),
    ];
    const caught = criCalls.filter(({ rule }) => rule !== undefined).map(({ began, ended }) => ({ from: began, to: ended }));
    const busy = [...changes.map(instant), ...caught, ...faults, ...others];
    this.quiet = gapsBetween(busy, node.end).filter(({ from }) => from >= states[0]!.t);
  }

  get spec(): V1PodSpec {
    return this.states[0]!.pod.spec ?? { containers: [] };
  }

  get graceSeconds(): number {
    return this.spec.terminationGracePeriodSeconds ?? 30;
  }

  get isStatic(): boolean {
    return this.states[0]!.pod.metadata?.annotations?.['kubernetes.io/config.mirror'] !== undefined;
  }

  /** In the order of their start. */
  get containers(): V1Container[] {
    return [...(this.spec.initContainers ?? []), ...this.spec.containers];
  }

  /** Its first deletion, or the first removal or edit of its manifest. */
  get unwantedAt(): number {
    const asked = this.requests.find(({ verb }) => verb === 'delete' || (verb === 'update' && this.isStatic));
    const shown = this.isStatic ? undefined : this.states.find(({ pod }) => pod.metadata?.deletionTimestamp);
    return Math.min(asked?.t ?? Infinity, shown?.t ?? Infinity);
  }

  /** Whether it may have been deleted by this time. A controller's deletion is known only from a watch, which the kubelet's may outrun. */
  mayBeUnwanted(by: number): boolean {
    return this.unwantedAt < by + (this.requests.length === 0 ? WORK : 0);
  }

  /** Whether it is meant to be on the node at this time. */
  isWanted(at: number): boolean {
    const last = this.requests.findLast(({ t, verb }) => t <= at && (verb !== 'update' || this.isStatic));
    return last ? last.verb !== 'delete' : at < this.unwantedAt;
  }

  /** Undefined while the API has no such pod. */
  stateAt(at: number): V1Pod | undefined {
    const last = this.states.findLast(({ t }) => t <= at);
    return last?.event === 'DELETED' ? undefined : last?.pod;
  }

  container(name: string): V1Container | undefined {
    return this.containers.find((each) => each.name === name);
  }

  /** As the manifest of the run's own UID has it. */
  containerOf({ name, podUid }: Instance): V1Container | undefined {
    const spec = this.states.find(({ pod }) => uidOnNode(pod) === podUid)?.pod.spec;
    return [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])].find((each) => each.name === name);
  }

  /** Undefined for an ephemeral container. */
  roleOf(name: string): Role | undefined {
    const container = this.container(name);
    if (!container) return undefined;
    if (this.spec.containers.includes(container)) return 'app container';
    return container.restartPolicy === 'Always' ? 'sidecar' : 'init container';
  }

  instancesOf(name: string): Instance[] {
    return this.instances.filter((instance) => instance.name === name);
  }

  /** `id` is as the API gives it, with the runtime's name before it. */
  instanceWithId(id: string | undefined): Instance | undefined {
    return this.instances.find((instance) => id?.endsWith(`//${instance.id}`));
  }

  /** Whether a fault of one of these kinds had begun by this time. */
  suffered(kinds: readonly string[], by: number): boolean {
    return this.faults.some(({ kind, from }) => kinds.includes(kind) && from <= by);
  }

  /** Whether a kubelet started between the removal of a static pod's manifest and this time, and so never read it. */
  wasOrphaned(by: number): boolean {
    const removedAt = this.requests.findLast(({ t, verb }) => verb !== 'create' && t < by)?.t ?? Infinity;
    return this.isStatic && this.node.kubeletStarts.some((at) => at > removedAt && at < by);
  }

  /** Whether the pod of this UID left the API, and a kubelet started between then and this time. */
  wentBeforeKubelet(uid: string | undefined, by: number): boolean {
    const goneAt = this.states.find(({ event, pod }) => event === 'DELETED' && pod.metadata?.uid === uid)?.t ?? Infinity;
    return this.node.kubeletStarts.some((at) => at > goneAt && at < by);
  }

  /** Whether a kubelet started after the pod had left the API, or after its manifest had gone. */
  get wentUnread(): boolean {
    return this.states.some(({ pod }) => this.wentBeforeKubelet(pod.metadata?.uid, Infinity)) || this.wasOrphaned(Infinity);
  }

  /** The container's own, which it may have from 1.35, or else the pod's. */
  restartPolicyOf(name: string): string {
    return this.container(name)?.restartPolicy ?? this.spec.restartPolicy ?? 'Always';
  }

  /** Whether a container that exited with this code is to stay so. */
  endsFor(name: string, exitCode: number | undefined): boolean {
    const policy = this.restartPolicyOf(name);
    return !this.actionFor(name, exitCode) && (policy === 'Never' || (policy === 'OnFailure' && exitCode === 0));
  }

  /** Whether a container ended between these times with a code for which the whole pod starts over, in the same sandbox. */
  startedOver(from: number, to: number): boolean {
    return this.instances.some(
      ({ name, exitCode, endedAt }) =>
        from <= endedAt && endedAt <= to && this.actionFor(name, exitCode) === 'RestartAllContainers',
    );
  }

  /** Of the first of the container's restart rules that fits the code. */
  private actionFor(name: string, exitCode: number | undefined): string | undefined {
    return this.container(name)?.restartPolicyRules?.find(
      ({ exitCodes }) =>
        exitCode !== undefined && exitCodes && (exitCodes.values?.includes(exitCode) ?? false) === (exitCodes.operator === 'In'),
    )?.action;
  }

  /** False with Docker, and on an existing cluster. */
  get hasCalls(): boolean {
    return this.node.lastAnswerAt !== undefined;
  }

  /** The init containers that run to their end. */
  get inits(): V1Container[] {
    return (this.spec.initContainers ?? []).filter(({ restartPolicy }) => restartPolicy !== 'Always');
  }

  get sidecars(): V1Container[] {
    return (this.spec.initContainers ?? []).filter(({ restartPolicy }) => restartPolicy === 'Always');
  }

  get deletedAt(): number {
    return this.deletions[0] ?? Infinity;
  }

  get goneAt(): number {
    return this.states.find(({ event }) => event === 'DELETED')?.t ?? Infinity;
  }

  /** Each start of a kubelet after the API had shown the pod. */
  get kubeletRestarts(): number[] {
    return this.node.kubeletStarts.filter((t) => t > this.states[0]!.t);
  }

  get kubeletRestartedAt(): number {
    return this.kubeletRestarts[0] ?? Infinity;
  }

  shownAt(isSo: (pod: V1Pod) => boolean, since = 0): number {
    return this.states.find(({ t, pod }) => t >= since && isSo(pod))?.t ?? Infinity;
  }

  /** Whether the API showed this at any time from `since`. */
  showed(isSo: (pod: V1Pod) => boolean, since = 0): boolean {
    return this.shownAt(isSo, since) < Infinity;
  }

  eventAt(reason: string, message = /^/): number {
    return this.events.find((event) => event.reason === reason && message.test(event.message))?.t ?? Infinity;
  }

  /** When the kubelet rejected it for the node's labels. Kubelet 1.17 has another word for that. */
  get mismatchedAt(): number {
    return Math.min(this.eventAt('NodeAffinity'), this.eventAt('MatchNodeSelector'));
  }

  /** Whether the kubelet still sent Events, about any pod, after this time. A frozen one does not. */
  kubeletSpokeAfter(time: number): boolean {
    return entriesOf(this.node.entries, 'event').some(({ t }) => t > time);
  }

  hadEvent(reason: string, message?: RegExp): boolean {
    return this.eventAt(reason, message) < Infinity;
  }

  /** The text of a file in its `/scratch`, when the spec last looked. */
  scratch(file: string): string | undefined {
    const uid = this.states[0]!.pod.metadata?.uid;
    const looks = entriesOf(this.node.entries, 'file').filter(
      ({ path }) => path.includes(`/${uid}/`) && path.endsWith(`/scratch/${file}`),
    );
    return looks.at(-1)?.found?.tail;
  }

  /** Whether such a call failed with these words. */
  failed(method: string, error: RegExp): boolean {
    return this.answers(method).some(({ outcome }) => error.test(outcome.error ?? ''));
  }

  calls(method: string, container?: string): EntryOf<'cri-begin'>[] {
    return callsOf(this.callEntries, this.name, method, { container });
  }

  answers(method: string, container?: string): EntryOf<'cri'>[] {
    return answersOf(this.callEntries, this.name, method, { container });
  }

  /** The calls of a probe or a hook. One that is no command has none. */
  execs(action: Handler | undefined, container: string): EntryOf<'cri-begin'>[] {
    return this.calls('ExecSync', container).filter(({ call }) => isCallOf(action, call));
  }

  execAnswers(action: Handler | undefined, container: string): EntryOf<'cri'>[] {
    return this.answers('ExecSync', container).filter(({ call }) => isCallOf(action, call));
  }

  succeededAt(method: string, container?: string): number {
    return this.answers(method, container).find(({ outcome }) => outcome.code === 'OK')?.t ?? Infinity;
  }

  /** When the runtime first told the kubelet that a container was in a state such as `CONTAINER_CREATED`. */
  reportedAt(state: string, container?: string): number {
    return this.answers('ContainerStatus', container).find(({ outcome }) => outcome.state === state)?.t ?? Infinity;
  }

  /** The calls that had arrived by `from`, and were still unanswered at `until`. */
  pending(method: string, from: number, until = from): EntryOf<'cri-begin'>[] {
    const answered = this.answers(method).filter(({ t }) => t <= until);
    const arrived = this.calls(method).filter(({ t }) => t <= from && from < Infinity);
    return arrived.filter(({ call }) => answered.every((answer) => answer.call.id !== call.id));
  }

  /**
   * Whether a working kubelet made none of these calls for `ms` after `since`. A kubelet that is frozen or dead makes no call
   * either, so it must have called the runtime afterwards. Where no CRI call is recorded, the recording need only last.
   */
  withheld(methods: string[], since: number, { ms = STALL, container }: { ms?: number; container?: string } = {}): boolean {
    const made = methods.flatMap((method) => this.calls(method, container)).some(({ t }) => t > since && t <= since + ms);
    return !made && (this.node.lastAnswerAt ?? this.node.entries.at(-1)!.t) > since + ms;
  }
}
