import type { Entry } from '../../recording/entry.ts';
import { entriesOf } from '../../recording/recording.ts';
import { seconds } from '../../recording/explain.ts';
import { timeScale } from '../../time-scale.ts';
import { WORK } from '../../recording/periods.ts';

/** The further a deadline was missed, the more load it takes to explain that. */
const TOLERATED_SLOWDOWN = { narrow: 2, plain: 4, wide: 6 };
const TOLERATED_STALL_SHARE = 1 / 3;
const CATCH_UP_MS = 1000;

export type Miss = keyof typeof TOLERATED_SLOWDOWN;

/** Why the machine may be to blame for a deadline missed between two times, or undefined if the canary saw nothing. */
export function overloadBetween(entries: readonly Entry[], from: number, to: number, miss: Miss = 'plain'): string | undefined {
  // A reading is taken as its stall ends, which may be after the deadline.
  const readings = entriesOf(entries, 'load').filter(({ t, stalledMs }) => t > from && t - stalledMs < to);
  if (readings.length === 0) return undefined;
  const slowdown = readings.reduce((sum, reading) => sum + reading.slowdown, 0) / readings.length;
  const stalledMs = readings.reduce((sum, { t, stalledMs }) => sum + Math.min(t, to) - Math.max(t - stalledMs, from), 0);
  if (slowdown >= TOLERATED_SLOWDOWN[miss]) return `work ran ${slowdown.toFixed(1)} times slower than on an idle core`;
  if (stalledMs > (to - from) * TOLERATED_STALL_SHARE) return `podproof or the API server stalled for ${seconds(stalledMs)}`;
  return undefined;
}

/** When the recording has all that had happened by `at`. What podproof hears after a stall of its own bears the later time. */
export function seenBy(entries: readonly Entry[], at: number): number {
  const stall = entriesOf(entries, 'load').find(({ t, stalledMs }) => stalledMs > CATCH_UP_MS && t - stalledMs < at && at < t);
  return stall ? stall.t + CATCH_UP_MS : at;
}

/** A slow machine takes longer over its work. Grace periods and the kubelet's timers run as they do anywhere. */
export function withSlack(ms: number): number {
  return ms + (timeScale() - 1) * WORK;
}
