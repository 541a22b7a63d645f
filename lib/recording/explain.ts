import type { V1Pod } from '@kubernetes/client-node';
import type { Entry } from './entry.ts';
import { entriesOf, epochOf } from './recording.ts';

export function seconds(ms: number): string {
  return `${Number((ms / 1000).toFixed(1))} s`;
}

/** By the clock of the logs, if the recording has it. */
export function whenIn(entries: readonly Entry[], t: number): string {
  const epochMs = epochOf(entries);
  return epochMs === undefined ? `${seconds(t)} into the recording` : `at ${new Date(epochMs + t).toJSON()?.slice(11, 23)}`;
}

export function latestPod(entries: readonly Entry[], name: string): V1Pod | undefined {
  const last = entriesOf(entries, 'pod').findLast(({ pod }) => pod.metadata?.name === name);
  return last?.event === 'DELETED' ? undefined : last?.pod;
}

/** As kubectl shows it. */
export function stateOf({ metadata, status }: V1Pod): string {
  return metadata?.deletionTimestamp ? 'Terminating' : (status?.phase ?? 'Pending');
}

/** A pod's last state, and the last things that went wrong for it since `since`. */
export function explainPod(entries: readonly Entry[], name: string, since: number): string {
  const pod = latestPod(entries, name);
  return sentences(pod ? `The pod was ${stateOf(pod)}` : 'The API server had no such pod', troublesOf(entries, name, since));
}

export function troublesOf(entries: readonly Entry[], name: string, since: number): string {
  const recent = entries.filter(({ t }) => t >= since);
  const warning = entriesOf(recent, 'event').findLast(({ object, reason }) => object === name && /Fail|Err|BackOff/.test(reason));
  const failedCall = entriesOf(recent, 'cri').findLast(({ call, outcome }) => call.pod?.name === name && outcome.code !== 'OK');
  const exits = entriesOf(recent, 'exit').filter(({ service, asked }) => service === 'kubelet' && !asked);
  return sentences(
    warning && `Its last warning was ${warning.reason}: ${shortened(warning.message)}`,
    !warning &&
      failedCall &&
      `Its last failed CRI call was ${failedCall.call.method}: ${shortened(failedCall.outcome.error ?? failedCall.outcome.code)}`,
    exits.length > 0 && `The kubelet exited ${times(exits.length)} meanwhile`,
  );
}

export function times(count: number): string {
  return count === 1 ? 'once' : `${count} times`;
}

/** Go wraps errors, so the cause is at the end. */
export function shortened(text: string, length = 400): string {
  return text.length <= length ? text : `${text.slice(0, length / 2)} … ${text.slice(-length / 2)}`;
}

/** What was seen is kept without its last full stop, so that a report can end the sentence or go on with it. */
export function unstopped(text: string): string {
  return text.trim().replace(/(?<!\.)\.$/, '');
}

/** Joins sentences, and leaves out those that are missing. */
export function sentences(...parts: (string | false | undefined)[]): string {
  return parts
    .map((part) => unstopped(part || ''))
    .filter(Boolean)
    .join('. ');
}

/** klog's fatal line, Go's panic, or the error that the kubelet or containerd prints as it gives up. */
export function saysWhyItDied(line: string): boolean {
  return /^(F\d{4} |panic: |Error: |containerd: )|Failed to start ContainerManager|"command failed"|"Failed to run kubelet"/.test(
    line,
  );
}
