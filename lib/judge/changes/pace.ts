// Whether the agent is slower than the reference. The pods of a round share the kubelet's timers, so a round counts once.
import { deviation, greatest, mean, median, rollups, sum } from 'd3-array';
import jstat from 'jstat';
import { seconds } from '../../recording/explain.ts';
import { checkResult } from '../checks/outcome.ts';
import type { CheckResult } from '../results.ts';
import { distinct, type PairedPod } from './pairing.ts';
import type { Timed } from './times.ts';

/** A slowdown of the first must be found. One below the second is never a failure. */
const [FOUND_MS, MARGIN_MS] = [1500, 1000];
/** What the first playing must show for more to be played. */
const SUSPECT_MS = 600;
/** The kubelet's timers give a round at least this much, though a few happen to agree. */
const LEAST_DEVIATION_MS = 350;
const [LEAST_ROUNDS, MOST_ROUNDS] = [3, 8];
const CONFIDENCE = 0.99;

type Pace = CheckResult['verdict'] | undefined;

/** How much longer the agent took: the medians over a round's pods, in all and by step. */
export interface Lag {
  pods: number;
  ms: number;
  steps: Record<string, number>;
}

export function lagIn(pods: PairedPod[], timed: Timed): Lag | undefined {
  const lags = distinct(pods).flatMap(({ agent, reference }) => {
    const [ours, theirs] = [agent.times[timed], reference.times[timed]];
    return ours && theirs ? [Object.entries(ours).map(([step, ms]) => ({ step, ms: ms - theirs[step]! }))] : [];
  });
  if (lags.length === 0) return undefined;
  const steps = rollups(
    lags.flat(),
    (alike) => median(alike, ({ ms }) => ms)!,
    ({ step }) => step,
  );
  return { pods: lags.length, ms: median(lags, (each) => sum(each, ({ ms }) => ms))!, steps: Object.fromEntries(steps) };
}

export function isSuspect(lag: Lag | undefined): boolean {
  return lag !== undefined && (lag.ms > SUSPECT_MS || Object.values(lag.steps).some((ms) => ms > MARGIN_MS));
}

/** Of the rounds that were played to look into a suspect. Undefined while another could decide it. */
export function paceOf(rounds: Lag[]): Pace {
  if (rounds.length === 0) return undefined;
  const whole = rounds.map(({ ms }) => ms);
  // A later step that waits for a timer takes back part of a delay, so each step counts by itself, unless all is taken back.
  const ofStep = (step: string): Pace => {
    const pace = paceOfOne(rounds.flatMap((lag) => lag.steps[step] ?? []));
    if (pace !== 'fail' || mean(whole)! > 0) return pace;
    return rounds.length < MOST_ROUNDS ? undefined : 'pass';
  };
  const paces = [paceOfOne(whole), ...Object.keys(rounds[0]!.steps).map(ofStep)];
  if (paces.includes('fail')) return 'fail';
  if (paces.includes(undefined)) return undefined;
  return paces.includes('inconclusive') ? 'inconclusive' : 'pass';
}

function paceOfOne(lags: number[]): Pace {
  const { length } = lags;
  const lag = mean(lags)!;
  const error = Math.max(deviation(lags) ?? Math.SQRT2 * LEAST_DEVIATION_MS, LEAST_DEVIATION_MS) / Math.sqrt(length);
  if (length >= LEAST_ROUNDS && lag > MARGIN_MS && lag > jstat.studentt.inv(CONFIDENCE, length - 1) * error) return 'fail';
  if (lag <= MARGIN_MS && (lag + 2 * error < FOUND_MS || length >= MOST_ROUNDS)) return 'pass';
  return length >= MOST_ROUNDS ? 'inconclusive' : undefined;
}

/** `rounds` is undefined if the first playing gave no cause for more. */
export function paceCheck(timed: Timed, first: Lag, rounds?: Lag[]): CheckResult {
  const expected = `A pod's ${timed} takes no more than ${seconds(MARGIN_MS)} longer than on the reference, in all or in any part`;
  const words = (ms: number): string => `${seconds(Math.abs(ms))} ${ms < 0 ? 'less' : 'more'}`;
  const atFirst = `The median of ${first.pods} pods took ${words(first.ms)}`;
  if (!rounds) return checkResult(paceId(timed), expected, { verdict: 'pass', seen: atFirst });
  const verdict = paceOf(rounds) ?? 'inconclusive';
  if (rounds.length === 0)
    return checkResult(paceId(timed), expected, { verdict, seen: `${atFirst}, and no later round was timed` });
  const lagOf = (step: string): number => mean(rounds, ({ steps }) => steps[step])!;
  const grown = greatest(Object.keys(first.steps), lagOf)!;
  const where = verdict === 'pass' ? '' : `. The part that grew is the time ${grown}, by ${seconds(lagOf(grown))}`;
  const seen = `${atFirst}. In ${rounds.length} more rounds, a pod's ${timed} took ${words(mean(rounds, ({ ms }) => ms)!)}${where}`;
  return checkResult(paceId(timed), expected, { verdict, seen });
}

const PACE = '-is-as-fast';

function paceId(timed: Timed): string {
  return `${timed}${PACE}`;
}

export function isAboutPace(check: string): boolean {
  return check.endsWith(PACE) || check === 'no-slower-than-reference';
}
