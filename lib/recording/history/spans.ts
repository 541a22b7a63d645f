import type { Entry } from '../entry.ts';
import { entriesOf } from '../recording.ts';

export interface Span {
  from: number;
  to: number;
}

/** A fault from its application to its end, which is `Infinity` if it was never undone. */
export interface FaultSpan extends Span {
  kind: string;
  /** The pod that it was aimed at, if any. */
  pod?: string;
}

/** These are over once they have landed, and have nothing to undo. */
const OVER_AT_ONCE = [
  'stop-sandbox',
  'remove-sandbox',
  'prune-container',
  'kill-shim',
  'lose-file',
  'change-kubelet',
  'kill-container',
];

/** A kubelet that lost the API server tries again after a back-off, which doubles up to 30 s and has as much again in jitter. */
const LONGEST_RECONNECT_MS = 60_000;

export function faultSpans(entries: readonly Entry[]): FaultSpan[] {
  const open = new Map<string, FaultSpan[]>();
  const spans: FaultSpan[] = [];
  for (const { t, name, fault: kind, pod, stage } of entriesOf(entries, 'fault')) {
    if (stage === 'applied') {
      const span = { kind, pod, from: t, to: Infinity };
      spans.push(span);
      open.set(name, [...(open.get(name) ?? []), span]);
    } else if (stage === (OVER_AT_ONCE.includes(kind) ? 'landed' : 'undone')) {
      const span = open.get(name)?.shift();
      if (span) span.to = t + (kind === 'cut-api' ? Math.min(2 * (t - span.from), LONGEST_RECONNECT_MS) : 0);
    }
  }
  return spans;
}

/** The times during which the kubelet or the runtime was down, whoever ended it. */
export function outages(entries: readonly Entry[]): Span[] {
  const starts = entriesOf(entries, 'start');
  return entriesOf(entries, 'exit').map(({ t, service }) => ({
    from: t,
    to: starts.find((start) => start.service === service && start.t >= t)?.t ?? Infinity,
  }));
}

export function instant(at: number): Span {
  return { from: at, to: at };
}

/** What lies between the spans, from the first of them to `end`. */
export function gapsBetween(spans: Span[], end: number): Span[] {
  const gaps: Span[] = [];
  let from: number | undefined;
  for (const span of [...spans.filter((each) => each.from <= end), instant(end)].sort((a, b) => a.from - b.from)) {
    if (from !== undefined && span.from > from) gaps.push({ from, to: span.from });
    from = Math.max(from ?? -Infinity, span.to);
  }
  return gaps;
}
