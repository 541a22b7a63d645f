import type { V1Container, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import { uidOnNode } from '../moments/pod-moments.ts';
import type { EntryOf } from '../recording/entry.ts';
import type { Call } from './calls.ts';
import { type Run, runsOf } from './runs.ts';
import { type FaultSpan, gapsBetween, instant, type Span } from './spans.ts';

export type Role = 'init container' | 'sidecar' | 'app container';

/** The parts of a recording that bear on one pod. */
export interface PodRecords {
  states: EntryOf<'pod'>[];
  requests: EntryOf<'request'>[];
  events: EntryOf<'event'>[];
  calls: Call[];
  /** Those aimed at it, and at the whole node. */
  faults: FaultSpan[];
  /** Outages, and changes to the objects that it may use. */
  others: Span[];
  inventories: EntryOf<'inventory'>[];
  kubeletStarts: number[];
  end: number;
}

/** The life of the pod of one name. A static pod may have several UIDs in it. */
export class PodHistory {
  readonly states: PodRecords['states'];
  readonly requests: PodRecords['requests'];
  readonly events: PodRecords['events'];
  readonly calls: Call[];
  readonly faults: FaultSpan[];
  readonly runs: Run[];
  /** The times in which no fault was in effect, nothing was asked of the pod, and none of its containers started or ended. */
  readonly quiet: Span[];
  private readonly kubeletStarts: number[];

  constructor(
    readonly name: string,
    { states, requests, events, calls, faults, others, inventories, kubeletStarts, end }: PodRecords,
  ) {
    this.states = states;
    this.requests = requests;
    this.events = events;
    this.calls = calls;
    this.faults = faults;
    this.kubeletStarts = kubeletStarts;
    this.runs = runsOf(name, calls, inventories);
    const changes = [
      states[0]!.t,
      this.deletedAt,
      ...requests.map(({ t }) => t),
      ...this.runs.flatMap(({ startedAt, endedAt }) => [startedAt, endedAt]),
    ];
    const caught = calls.filter(({ rule }) => rule !== undefined).map(({ began, ended }) => ({ from: began, to: ended }));
    this.quiet = gapsBetween([...changes.map(instant), ...caught, ...faults, ...others], end).filter(
      ({ from }) => from >= states[0]!.t,
    );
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
  get deletedAt(): number {
    const asked = this.requests.find(({ verb }) => verb === 'delete' || (verb === 'update' && this.isStatic));
    const shown = this.isStatic ? undefined : this.states.find(({ pod }) => pod.metadata?.deletionTimestamp);
    return Math.min(asked?.t ?? Infinity, shown?.t ?? Infinity);
  }

  /** Whether it is meant to be on the node at this time. */
  isWanted(at: number): boolean {
    const last = this.requests.findLast(({ t, verb }) => t <= at && (verb !== 'update' || this.isStatic));
    return last ? last.verb !== 'delete' : at < this.deletedAt;
  }

  /** Undefined while the API has no such pod. */
  shownAt(at: number): V1Pod | undefined {
    const last = this.states.findLast(({ t }) => t <= at);
    return last?.event === 'DELETED' ? undefined : last?.pod;
  }

  container(name: string): V1Container | undefined {
    return this.containers.find((each) => each.name === name);
  }

  /** As the manifest of the run's own UID has it. */
  containerOf({ name, podUid }: Run): V1Container | undefined {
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

  runsOf(name: string): Run[] {
    return this.runs.filter((run) => run.name === name);
  }

  /** `id` is as the API gives it, with the runtime's name before it. */
  runWithId(id: string | undefined): Run | undefined {
    return this.runs.find((run) => id?.endsWith(`//${run.id}`));
  }

  /** Whether a fault of one of these kinds had begun by this time. */
  suffered(kinds: readonly string[], by: number): boolean {
    return this.faults.some(({ kind, from }) => kinds.includes(kind) && from <= by);
  }

  /** Whether a kubelet started between the removal of a static pod's manifest and this time, and so never read it. */
  wasOrphaned(by: number): boolean {
    const removedAt = this.requests.findLast(({ t, verb }) => verb !== 'create' && t < by)?.t ?? Infinity;
    return this.isStatic && this.kubeletStarts.some((at) => at > removedAt && at < by);
  }

  /** Whether a kubelet started after the pod had left the API, or after its manifest had gone. */
  get wentUnread(): boolean {
    const { t: goneAt, event } = this.states.at(-1)!;
    return (event === 'DELETED' && this.kubeletStarts.some((at) => at > goneAt)) || this.wasOrphaned(Infinity);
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
    return this.runs.some(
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
}
