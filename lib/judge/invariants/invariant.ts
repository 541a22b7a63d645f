import type { Deadline } from '../checks/deadline.ts';
import { overloadBetween, seenBy, withSlack } from '../checks/load.ts';
import type { History } from '../../recording/history/history.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import type { Span } from '../../recording/history/spans.ts';

/** One place where a recording breaks an invariant. */
export interface Violation<Id extends string = string> {
  invariant: Id;
  /** Which way it was broken, in words that hold no name and no time. Baselines and findings are keyed by it, so it never changes. */
  how: string;
  /** Absent if the node as a whole broke it. */
  pod?: string;
  at: number;
  /** A sentence, without its full stop. */
  seen: string;
  /** A deadline was missed, as can happen to a sound node. Any other violation is of a safety rule, and one recording proves it. */
  late?: true;
  /** The standing check under whose id a run reports it. */
  check?: 'kubelet-stays-up' | 'terminal-phase-stays';
}

/** As an invariant finds it in a pod. */
export type PodViolation = Omit<Violation, 'invariant' | 'pod'>;

export interface Invariant {
  holds: string;
  /** The page of Kubernetes' documentation that promises it. */
  source: string;
  excuses: string;
  /** It reports only what the recording proves, so a recording that lacks CRI calls or inventories yields less. */
  find: (history: History) => Omit<Violation, 'invariant'>[];
}

export const DOCS = 'https://kubernetes.io/docs';
export const LIFECYCLE = `${DOCS}/concepts/workloads/pods/pod-lifecycle/`;

/** Entries of the API and of the node come by different ways, so two that are closer than this have no sure order. */
export const SKEW = 500;

/** Faults that end a pod's containers past the kubelet. */
export const ENDS_CONTAINERS = ['stop-sandbox', 'remove-sandbox', 'kill-shim', 'power-off'];
/** Faults for which the kubelet ends pods itself. */
export const EVICTS = ['disk-pressure', 'memory-pressure', 'shutdown'];

export function inEachPod(find: (pod: PodTrace, history: History) => PodViolation[]): Invariant['find'] {
  return (history) => history.pods.flatMap((pod) => find(pod, history).map((found) => ({ ...found, pod: pod.name })));
}

/** When a deadline that runs from the span's start ran out. `Infinity` if the span ended first, or the machine was overloaded. */
export function dueIn({ from, to }: Span, { ms }: Pick<Deadline, 'ms'>, { loads }: History): number {
  const due = seenBy(loads, from + withSlack(ms));
  return due <= to && !overloadBetween(loads, from, due, 'wide') ? due : Infinity;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Such as `sidecar proxy of pod web`. */
export function inWords(pod: PodTrace, container: string): string {
  return `${pod.roleOf(container) ?? 'container'} ${container} of pod ${pod.name}`;
}

/** Such as `an init container`. */
export function roleIn(pod: PodTrace, container: string): string {
  const role = pod.roleOf(container) ?? 'ephemeral container';
  return `${role === 'sidecar' ? 'a' : 'an'} ${role}`;
}

/** Whether the kubelet had a reason of its own to end the pod. Events may come late, so any counts. */
export function wasEvicted(pod: PodTrace, by: number): boolean {
  const isEviction = (reason = ''): boolean => /^(Evicted|Preempting|DeadlineExceeded)$/.test(reason);
  return (
    pod.suffered(EVICTS, by) ||
    pod.events.some(({ reason }) => isEviction(reason)) ||
    pod.states.some(({ pod: { status, spec } }) => isEviction(status?.reason) || spec?.activeDeadlineSeconds)
  );
}

/** The grace period of a pod that the kubelet may be ending without a deletion, and otherwise 0. It reports nothing meanwhile. */
export function endingMs(pod: PodTrace, at: number): number {
  const hasEnded = ({ name }: { name: string }): boolean =>
    pod.instancesOf(name).some(({ endedAt, exitCode }) => endedAt <= at && pod.endsFor(name, exitCode));
  const stopsSidecars = pod.containers.some(({ name }) => pod.roleOf(name) === 'sidecar') && pod.spec.containers.every(hasEnded);
  return stopsSidecars || wasEvicted(pod, at) ? 1000 * pod.graceSeconds : 0;
}
