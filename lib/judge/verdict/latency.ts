import { LATENCY_EVIDENCE } from '../checks/comparison.ts';
import { type Budget, judgeBudget, type Measure, overloadDuring, type Timing } from '../checks/latency.ts';
import { failureMessages } from '../result-queries.ts';
import type { SpecResult } from '../results.ts';
import type { Played, RoundOutcome, SpecTerms } from './inputs.ts';
import { assess, doubtAmong } from './round.ts';
import { judgeSpec } from './spec.ts';
import { comparisonCheck, compareTimes, missingTime, type TimeComparison } from './times.ts';

export type Timings = Record<Measure, Timing[]>;

export interface TimedRound extends RoundOutcome {
  /** Counts from 1 on each side. */
  number: number;
  timings: Timings;
}

/** With no budget, a comparison that was asked for and came to nothing leaves `podproof latency` with nothing judged. */
export function judgeLatency(spec: SpecTerms, reproduce: string, played: Played<TimedRound>, budgets: Budget[]): SpecResult {
  const { use, agent, reference } = played;
  const inBudget = budgets.map((budget) =>
    judgeBudget(
      budget,
      agent.flatMap(({ timings }) => timings[budget.measure]),
    ),
  );
  if (use.kind !== 'other') return judgeSpec(spec, reproduce, played, { checks: inBudget, doubt: doubtAmong(inBudget) });

  const { comparison, check } = compareDeletions(played);
  const untimed = reference.find((round) => !isWhole(round));
  const onlyUneven = budgets.length > 0 && [...agent, ...reference].every(isUsable);
  const doubt =
    (untimed && `The reference could not be timed. ${assess(spec, untimed).doubt ?? failureMessages(untimed.checks)}`) ??
    doubtAmong(onlyUneven ? inBudget : [...inBudget, check]);
  return judgeSpec(spec, reproduce, played, { checks: [...inBudget, check], comparison, doubt });
}

/**
 * By each round's mean and its slowest pod. A race that catches a few pods, and another number each time, moves the mean too
 * unevenly to show soon. Starts are not compared: each further test adds to the false alarms.
 */
export function compareDeletions({ agent, reference }: Played<TimedRound>): Omit<TimeComparison, 'settled'> {
  const notCompared = (text: string): Omit<TimeComparison, 'settled'> => ({
    comparison: 'undetermined',
    check: comparisonCheck('undetermined', text),
  });
  for (const [side, rounds] of Object.entries({ agent, reference }))
    if (rounds.some(({ timings }) => timings.deletion.some(({ atLeast }) => atLeast)))
      return notCompared(missingTime(side, 'deletion'));

  const sampled = (rounds: TimedRound[]): Parameters<typeof compareTimes>[0] =>
    rounds.filter(isUsable).map(({ timings }) => {
      const deletionMs = timings.deletion.map(({ ms }) => ms);
      return { samples: { deletionMs, slowestDeletionMs: [Math.max(...deletionMs)] }, partialSamples: [] };
    });
  const { comparison, check } = compareTimes(sampled(agent), sampled(reference), LATENCY_EVIDENCE);
  const all = [...agent, ...reference];
  const unusable = all.filter((round) => !isUsable(round)).length;
  return comparison === 'undetermined' && unusable > 0
    ? notCompared(`${unusable} of ${all.length} rounds were overloaded or incomplete, and the rest do not tell`)
    : { comparison, check };
}

/** Every deletion has its time, as it may in a round that failed a standing check. */
export function isWhole({ trouble, timings: { deletion } }: TimedRound): boolean {
  return trouble === undefined && deletion.length > 0 && !deletion.some(({ atLeast }) => atLeast);
}

export function overloadIn({ timings }: TimedRound): string | undefined {
  return overloadDuring(timings.deletion);
}

function isUsable(round: TimedRound): boolean {
  return isWhole(round) && overloadIn(round) === undefined;
}
