import { greatest } from 'd3-array';
import { checkResult } from '../../judge/checks/outcome.ts';
import { distributionOf, type Measure, MEASURES, PERCENTILES, timeText, type Timing } from '../../judge/checks/latency.ts';
import type { LatencyReport, LatencySample } from '../../report/formats/latency.ts';
import type { CheckResult, Percentiles, Round, Samples, SpecResult } from '../../judge/results.ts';
import type { Played, ReferenceUse } from '../../judge/verdict/inputs.ts';
import { compareDeletions, isWhole, overloadIn, type TimedRound } from '../../judge/verdict/latency.ts';
import { MAX_LATENCY_ROUNDS } from '../../judge/checks/comparison.ts';

export type Side = Round['side'];

export const SIDES: Side[] = ['agent', 'reference'];

/** The checks that wait for every pod, with what each times. */
const WAITS = new Map<string, { measure: Measure; state: string; request: string }>([
  ['all-started', { measure: 'start', state: 'running', request: 'created' }],
  ['all-deleted', { measure: 'deletion', state: 'gone', request: 'deleted' }],
]);

function timingsOf(rounds: TimedRound[], measure: Measure): Timing[] {
  return rounds.flatMap(({ timings }) => timings[measure]);
}

function percentilesOf(played: Played<TimedRound>): Percentiles {
  const of = (side: Side): Percentiles[Side] =>
    Object.fromEntries(MEASURES.map((measure) => [measure, distributionOf(timingsOf(played[side], measure))]));
  return { agent: of('agent'), reference: of('reference') };
}

export function samplesOf({ round: { side }, number, timings }: TimedRound, workload: string): LatencySample[] {
  return timings.start.map(({ pod, ms, atLeast }) => {
    const deletion = timings.deletion.find((each) => each.pod === pod);
    const unfinished = atLeast ? 'start' : deletion?.atLeast ? 'deletion' : null;
    return { side, round: number, pod, workload, startMs: ms, deletionMs: deletion?.ms ?? null, unfinished };
  });
}

/** In the order in which they were played. */
export function allRounds({ agent, reference }: Played<TimedRound>): TimedRound[] {
  const place = ({ number, round }: TimedRound): number => 2 * number + Number((round.side === 'agent') === (number % 2 === 0));
  return [...agent, ...reference].sort((a, b) => place(a) - place(b));
}

/** The result with every pod's times, for the reports. */
export function withFigures(result: SpecResult, played: Played<TimedRound>): SpecResult {
  const rounds = allRounds(played);
  const percentiles = percentilesOf(played);
  const timesOn = (side: Side): Samples =>
    Object.fromEntries(MEASURES.map((measure) => [`${measure}Ms`, timingsOf(played[side], measure).map(({ ms }) => ms)]));
  const overloads = rounds
    .filter(overloadIn)
    .map((each) => `The machine was overloaded in the ${each.round.side}'s round ${each.number}: ${overloadIn(each)}.`);
  return {
    ...result,
    checks: result.checks.map((check) => overAllRounds(check, played.agent)),
    samples: timesOn('agent'),
    percentiles,
    ...(played.use.kind === 'other' && { referenceSamples: timesOn('reference') }),
    durationMs: rounds.reduce((sum, { round }) => sum + round.durationMs, 0),
    notes: [...percentileNotes(percentiles), ...overloads, ...result.notes],
  };
}

/** What latency.json, latency.csv and the terminal take from a result that is `withFigures`. */
export function figuresOf(
  { verdict, comparison, percentiles = { agent: {}, reference: {} } }: SpecResult,
  played: Played<TimedRound>,
  workload: string,
): Pick<LatencyReport, 'verdict' | 'comparison' | 'percentiles' | 'samples'> {
  return { verdict, comparison, percentiles, samples: allRounds(played).flatMap((round) => samplesOf(round, workload)) };
}

/** A check that passed in every round tells of the first, whose slowest pod is not the maximum that the figures give. */
function overAllRounds(check: CheckResult, rounds: TimedRound[]): CheckResult {
  const wait = WAITS.get(check.id);
  if (!wait || check.verdict !== 'pass') return check;
  const pods = rounds.flatMap(({ number, timings }) => timings[wait.measure].map((timing) => ({ ...timing, number })));
  const slowest = greatest(pods, ({ ms }) => ms);
  if (!slowest) return check;
  const seen =
    `Pod ${slowest.pod} of round ${slowest.number} was ${wait.state} ${timeText(slowest)} after it was ${wait.request}` +
    (pods.length > 1 ? `. That was the longest of ${pods.length} waits` : '');
  return { ...check, ...checkResult(check.id, check.expected, { verdict: 'pass', seen }) };
}

function percentileNotes(percentiles: Percentiles): string[] {
  return MEASURES.flatMap((measure) =>
    SIDES.flatMap((side) => {
      const distribution = percentiles[side][measure];
      if (!distribution) return [];
      const figures = PERCENTILES.map((name) => `${name} ${timeText(distribution[name])}`);
      return `The ${side}'s ${measure} times: ${figures.join(', ')}, of ${distribution.n}.`;
    }),
  );
}

/** After so many on one side, the machine is not going to give a comparison. */
const MAX_OVERLOADED_ROUNDS = 5;

/** Plays one round at a time: those asked for, and more while the comparison is in doubt. One that lacks a time ends it. */
export async function playLatency(
  asked: number,
  use: ReferenceUse,
  play: (side: Side, number: number) => Promise<TimedRound>,
): Promise<Played<TimedRound>> {
  const played: Played<TimedRound> = { use, agent: [], reference: [] };
  const sides: Side[] = use.kind === 'other' ? SIDES : ['agent'];
  const inDoubt = (): boolean =>
    use.kind === 'other' &&
    sides.every((side) => played[side].filter(overloadIn).length < MAX_OVERLOADED_ROUNDS) &&
    compareDeletions(played).comparison === 'undetermined';
  for (let number = 1; number <= asked || (number <= MAX_LATENCY_ROUNDS && inDoubt()); number++) {
    // Each side goes first in turn, so that a drift in the machine's speed favours neither.
    for (const side of number % 2 === 1 ? sides : sides.toReversed()) played[side].push(await play(side, number));
    if (!sides.every((side) => played[side].every(isWhole))) break;
  }
  return played;
}
