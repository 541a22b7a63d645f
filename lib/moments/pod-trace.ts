import type { V1Container, V1ExecAction, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import type { Entry, EntryOf } from '../recording/entry.ts';
import { entriesOf } from '../recording/recording.ts';
import { answersOf, callsOf } from './calls.ts';

/** Several of the kubelet's relists, and less than any deadline: a worker that makes no call for this long is waiting. */
export const STALL = 5000;

interface Handler {
  exec?: V1ExecAction;
}

function isCallOf(action: Handler | undefined, { command }: EntryOf<'cri'>['call']): boolean {
  return command !== undefined && command.join('\0') === action?.exec?.command?.join('\0');
}

/** What a finished recording holds about one pod, for a signature to ask. A time that never came is `Infinity`. */
export class PodTrace {
  /** Each state that the API showed. */
  readonly states: EntryOf<'pod'>[];
  /** When the spec deleted the pod, or removed its manifest. */
  readonly deletions: number[];

  constructor(
    readonly name: string,
    private readonly entries: readonly Entry[],
  ) {
    this.states = entriesOf(entries, 'pod').filter(({ pod }) => pod.metadata?.name === name);
    this.deletions = entriesOf(entries, 'request').flatMap(({ t, verb, pod }) => (verb === 'delete' && pod === name ? [t] : []));
  }

  get spec(): V1PodSpec {
    return this.states[0]?.pod.spec ?? { containers: [] };
  }

  /** False with Docker, and on an existing cluster. */
  get hasCalls(): boolean {
    return this.entries.some(({ kind }) => kind === 'cri');
  }

  get graceSeconds(): number {
    return this.spec.terminationGracePeriodSeconds ?? 30;
  }

  get isStatic(): boolean {
    return this.states[0]?.pod.metadata?.annotations?.['kubernetes.io/config.mirror'] !== undefined;
  }

  /** The init containers that run to their end. */
  get inits(): V1Container[] {
    return (this.spec.initContainers ?? []).filter(({ restartPolicy }) => restartPolicy !== 'Always');
  }

  get sidecars(): V1Container[] {
    return (this.spec.initContainers ?? []).filter(({ restartPolicy }) => restartPolicy === 'Always');
  }

  get containers(): V1Container[] {
    return [...(this.spec.initContainers ?? []), ...this.spec.containers];
  }

  get deletedAt(): number {
    return this.deletions[0] ?? Infinity;
  }

  get goneAt(): number {
    return this.states.find(({ event }) => event === 'DELETED')?.t ?? Infinity;
  }

  /** The first start of a kubelet after the API had shown the pod. */
  get kubeletRestartedAt(): number {
    const knownAt = this.states[0]?.t ?? Infinity;
    return entriesOf(this.entries, 'start').find(({ t, service }) => service === 'kubelet' && t > knownAt)?.t ?? Infinity;
  }

  shownAt(isSo: (pod: V1Pod) => boolean, since = 0): number {
    return this.states.find(({ t, pod }) => t >= since && isSo(pod))?.t ?? Infinity;
  }

  /** Whether the API showed this at any time from `since`. */
  showed(isSo: (pod: V1Pod) => boolean, since = 0): boolean {
    return this.shownAt(isSo, since) < Infinity;
  }

  eventAt(reason: string, message = /^/): number {
    const events = entriesOf(this.entries, 'event').filter(({ object }) => object === this.name);
    return events.find((event) => event.reason === reason && message.test(event.message))?.t ?? Infinity;
  }

  /** When the kubelet rejected it for the node's labels. Kubelet 1.17 has another word for that. */
  get mismatchedAt(): number {
    return Math.min(this.eventAt('NodeAffinity'), this.eventAt('MatchNodeSelector'));
  }

  /** Whether the kubelet still sent Events, about any pod, after this time. A frozen one does not. */
  kubeletSpokeAfter(time: number): boolean {
    return entriesOf(this.entries, 'event').some(({ t }) => t > time);
  }

  hadEvent(reason: string, message?: RegExp): boolean {
    return this.eventAt(reason, message) < Infinity;
  }

  /** The text of a file in its `/scratch`, when the spec last looked. */
  scratch(file: string): string | undefined {
    const uid = this.states[0]?.pod.metadata?.uid;
    const looks = entriesOf(this.entries, 'file').filter(
      ({ path }) => path.includes(`/${uid}/`) && path.endsWith(`/scratch/${file}`),
    );
    return looks.at(-1)?.found?.tail;
  }

  /** Whether such a call failed with these words. */
  failed(method: string, error: RegExp): boolean {
    return this.answers(method).some(({ outcome }) => error.test(outcome.error ?? ''));
  }

  calls(method: string, container?: string): EntryOf<'cri-begin'>[] {
    return callsOf(this.entries, this.name, method, { container });
  }

  answers(method: string, container?: string): EntryOf<'cri'>[] {
    return answersOf(this.entries, this.name, method, { container });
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
    const lastSignOfLife = entriesOf(this.entries, 'cri').at(-1) ?? this.entries.at(-1);
    const made = methods.flatMap((method) => this.calls(method, container)).some(({ t }) => t > since && t <= since + ms);
    return !made && (lastSignOfLife?.t ?? 0) > since + ms;
  }
}
