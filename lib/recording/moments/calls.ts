import type { Entry, EntryOf } from '../entry.ts';
import type { Moment } from './moment.ts';
import { entriesOf } from '../recording.ts';
import { explainPod } from '../explain.ts';
import { worded } from './wording.ts';

export interface CallFilter {
  container?: string;
  since?: number;
}

export interface NthCall extends CallFilter {
  since: number;
  /** Counted from `since`. The default is the first. */
  nth?: number;
}

type CallEntry = EntryOf<'cri-begin' | 'cri'>;

function isFor({ t, call }: CallEntry, pod: string, method: string, { container, since = 0 }: CallFilter): boolean {
  return (
    t >= since && call.method === method && call.pod?.name === pod && (container === undefined || call.container === container)
  );
}

/** The arrivals of a pod's calls. Those that only read, such as `ContainerStatus`, are recorded only as they end. */
export function callsOf(entries: readonly Entry[], pod: string, method: string, filter: CallFilter): EntryOf<'cri-begin'>[] {
  return entriesOf(entries, 'cri-begin').filter((entry) => isFor(entry, pod, method, filter));
}

export function answersOf(entries: readonly Entry[], pod: string, method: string, filter: CallFilter): EntryOf<'cri'>[] {
  return entriesOf(entries, 'cri').filter((entry) => isFor(entry, pod, method, filter));
}

function nthEntry(pod: string, what: string, { since, nth = 1 }: NthCall, matches: (entry: Entry) => boolean): Moment {
  return {
    what,
    since,
    pod,
    track() {
      let seen = 0;
      return (entry) => matches(entry) && ++seen >= nth;
    },
    explain: (entries) => explainPod(entries, pod, since),
  };
}

function subject(pod: string, { container, nth = 1 }: NthCall): string {
  return `${container ? `container ${container} of ` : ''}pod ${pod}${nth > 1 ? ` ${nth} times` : ''}`;
}

export function callArrived(pod: string, method: string, filter: NthCall): Moment {
  const call = `${method} for ${subject(pod, filter)}`;
  const matches = (entry: Entry): boolean => entry.kind === 'cri-begin' && isFor(entry, pod, method, filter);
  const arrived = nthEntry(pod, `the kubelet calls ${call}`, filter, matches);
  return worded(arrived, `The kubelet had called ${call}`, `The kubelet had not called ${call}`);
}

export function callSucceeded(pod: string, method: string, filter: NthCall): Moment {
  const target = subject(pod, filter);
  const succeeded = nthEntry(
    pod,
    `${method} succeeds for ${target}`,
    filter,
    (entry) => entry.kind === 'cri' && entry.outcome.code === 'OK' && isFor(entry, pod, method, filter),
  );
  return worded(succeeded, `${method} had succeeded for ${target}`, `${method} had not succeeded for ${target}`);
}
