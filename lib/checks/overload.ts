import type { Entry } from '../recording/entry.ts';
import { entriesOf } from '../recording/recording.ts';
import { seconds } from './explain.ts';

/** Deadlines leave room for this much. A full pool of clusters beside one busy core stays well below it. */
const TOLERATED_SLOWDOWN = 4;
/** Many pods at once use up much of that room, so a narrow miss is in doubt sooner. */
const TOLERATED_SLOWDOWN_IF_NARROW = 2;
const TOLERATED_STALL_SHARE = 1 / 3;

/** Why the machine may be to blame for a deadline missed between two times, or undefined if the canary saw nothing. */
export function overloadBetween(entries: readonly Entry[], from: number, to: number, narrowMiss = false): string | undefined {
  // A reading is taken as its stall ends, which may be after the deadline.
  const readings = entriesOf(entries, 'load').filter(({ t, stalledMs }) => t > from && t - stalledMs < to);
  if (readings.length === 0) return undefined;
  const slowdown = readings.reduce((sum, reading) => sum + reading.slowdown, 0) / readings.length;
  const stalledMs = readings.reduce((sum, { t, stalledMs }) => sum + Math.min(t, to) - Math.max(t - stalledMs, from), 0);
  if (slowdown >= (narrowMiss ? TOLERATED_SLOWDOWN_IF_NARROW : TOLERATED_SLOWDOWN))
    return `work ran ${slowdown.toFixed(1)} times slower than on an idle core`;
  if (stalledMs > (to - from) * TOLERATED_STALL_SHARE) return `podproof or the API server stalled for ${seconds(stalledMs)}`;
  return undefined;
}
