import type { Entry } from '../../recording/entry.ts';
import type { CheckResult } from '../results.ts';
import { WIDE_MISS } from './deadline.ts';
import { seconds } from '../../recording/explain.ts';
import { checkResult, type CheckOutcome } from './outcome.ts';
import { overloadBetween } from './load.ts';

export const MEASURES = ['start', 'deletion'] as const;
export const PERCENTILES = ['p50', 'p90', 'p99', 'max'] as const;

export type Measure = (typeof MEASURES)[number];
export type Percentile = (typeof PERCENTILES)[number];

const PERCENT: Record<Percentile, number> = { p50: 50, p90: 90, p99: 99, max: 100 };

export interface Budget {
  measure: Measure;
  percentile: Percentile;
  ms: number;
}

/** With `atLeast`, podproof stopped watching after `ms`, and the true time is longer. */
export interface Time {
  ms: number;
  atLeast: boolean;
}

/** One pod's start or deletion. */
export interface Timing extends Time {
  pod: string;
  /** The time of the request, on the clock of `load`. */
  since: number;
  /** The canary's readings in its round. */
  load: readonly Entry[];
}

export type Distribution = Record<Percentile, Time> & { n: number; unfinished: number };

/** By nearest rank, so it is always a time that a pod took. `times` must not be empty. */
export function percentileOf(times: Time[], percentile: Percentile): Time {
  const { ms } = times.toSorted((a, b) => a.ms - b.ms)[Math.ceil((times.length * PERCENT[percentile]) / 100) - 1]!;
  return { ms, atLeast: times.some((time) => time.atLeast && time.ms <= ms) };
}

export function distributionOf(times: Time[]): Distribution | undefined {
  if (times.length === 0) return undefined;
  const percentiles = PERCENTILES.map((name) => [name, percentileOf(times, name)]);
  const unfinished = times.filter(({ atLeast }) => atLeast).length;
  return { ...(Object.fromEntries(percentiles) as Record<Percentile, Time>), n: times.length, unfinished };
}

export function timeText({ ms, atLeast }: Time): string {
  return `${atLeast ? 'over ' : ''}${(ms / 1000).toFixed(2)} s`;
}

/** Why the machine may be to blame for the times of one round, if it may. */
export function overloadDuring(timings: Timing[]): string | undefined {
  const [from, to] = [Math.min(...timings.map(({ since }) => since)), Math.max(...timings.map(({ since, ms }) => since + ms))];
  return timings[0] && overloadBetween(timings[0].load, from, to);
}

export function judgeBudget(budget: Budget, timings: Timing[]): CheckResult {
  const { measure, percentile, ms } = budget;
  const expected = `The ${percentile} of the ${measure} times is at most ${ms % 100 === 0 ? seconds(ms) : `${ms} ms`}`;
  return checkResult(`${measure}-${percentile}-in-budget`, expected, budgetOutcome(budget, timings));
}

function budgetOutcome({ percentile, ms }: Budget, timings: Timing[]): CheckOutcome {
  const distribution = distributionOf(timings);
  if (!distribution) return { verdict: 'inconclusive', seen: 'no pod was timed' };
  const { [percentile]: time, n, unfinished } = distribution;
  const seen = `${timeText(time)}, of ${n}${unfinished > 0 ? `, of which ${unfinished} never got there` : ''}`;
  if (time.ms <= ms) return { verdict: unfinished > 0 ? 'inconclusive' : 'pass', seen };

  // No miss counts as narrow: the load that would excuse one is what the pods themselves make.
  const excuses = timings.map(({ load, since, ms: took }) =>
    took > ms ? overloadBetween(load, since, since + took, took >= ms * WIDE_MISS ? 'wide' : 'plain') : undefined,
  );
  const atBest = timings.map((timing, index) => (excuses[index] ? { ...timing, ms } : timing));
  return percentileOf(atBest, percentile).ms > ms
    ? { verdict: 'fail', seen }
    : { verdict: 'inconclusive', seen: `${seen}, but the machine was overloaded: ${excuses.find(Boolean)}` };
}
