import { mean, variance } from 'd3-array';
import jstat from 'jstat';
import type { Comparison } from '../results.ts';

export const MAX_ROUNDS = 6;
/** `podproof latency` provokes no race. One that is lost in four rounds of five takes up to about 15 to show. */
export const MAX_LATENCY_ROUNDS = 20;

const MIN_MARGIN_MS = 1000;
const MARGIN_SHARE = 0.25;
const ROUNDS_TO_AGREE = 2;

/**
 * The kubelet learns of changes by listing its containers once a second, so each time has a phase spread evenly over that
 * second, whose deviation this is. A few rounds that happen to agree must not claim less.
 */
const MIN_DEVIATION_MS = 1000 / Math.sqrt(12);

/** `same` fails nothing, so it may come cheaply. */
const CONFIDENCE_TO_AGREE = 0.8;

/** What `worse` and `better` need. Each added round is another chance of a false alarm, and their sum must stay under 1%. */
export interface Evidence {
  rounds: number;
  confidence: (rounds: number) => number;
}

/**
 * A time that either catches or misses one of the kubelet's periods can put all of one agent's rounds on one side, and all
 * of an equal agent's on the other. No test can tell that from a regression: it is one run in 64 with three rounds, and one in
 * 256 with four.
 */
const SPEC_EVIDENCE: Evidence = { rounds: 4, confidence: () => 0.99 };
/** `podproof latency` tests two figures of each round, over more rounds. The first ten spend nearly all of the 1%. */
export const LATENCY_EVIDENCE: Evidence = { rounds: 5, confidence: (rounds) => (rounds <= 10 ? 0.998 : 0.9999) };

export interface Compared {
  comparison: Comparison;
  /** False if another round on each side could still decide it. */
  settled: boolean;
  /** The agent's mean less the reference's, so positive is slower. */
  differenceMs?: number;
  /** The confidence interval of the difference that the comparison rests on. */
  intervalMs?: [number, number];
  /** A difference smaller than this does not matter. */
  marginMs?: number;
}

/** Compares two agents' times. Each number is the mean of one round, in milliseconds. */
export function compare(agent: number[], reference: number[], evidence = SPEC_EVIDENCE): Compared {
  const invalid = [...agent, ...reference].find((ms) => !Number.isFinite(ms));
  if (invalid !== undefined) throw new RangeError(`A round's time must be a finite number of milliseconds, not ${invalid}.`);
  const rounds = Math.min(agent.length, reference.length);
  if (rounds === 0) return { comparison: 'undetermined', settled: true };

  const differenceMs = mean(agent)! - mean(reference)!;
  const marginMs = Math.max(MIN_MARGIN_MS, MARGIN_SHARE * mean(reference)!);
  if (rounds < ROUNDS_TO_AGREE) return { comparison: 'undetermined', settled: false, differenceMs, marginMs };

  const result = (comparison: Comparison, intervalMs: [number, number]): Compared => {
    return { comparison, settled: comparison !== 'undetermined' || rounds >= MAX_ROUNDS, differenceMs, intervalMs, marginMs };
  };
  const strict = welchInterval(agent, reference, evidence.confidence(rounds));
  if (rounds >= evidence.rounds && strict[0] > marginMs) return result('worse', strict);
  if (rounds >= evidence.rounds && strict[1] < -marginMs) return result('better', strict);

  // An interval wholly below the margin is on its way to `better`, and is worth another round.
  const loose = welchInterval(agent, reference, CONFIDENCE_TO_AGREE);
  return Math.abs(loose[1]) <= marginMs ? result('same', loose) : result('undetermined', strict);
}

/** Two-sided, for the mean of `a` less that of `b`, which may have different variances. */
function welchInterval(a: number[], b: number[], confidence: number): [number, number] {
  const [varianceA, varianceB] = [varianceOfMean(a), varianceOfMean(b)];
  const freedom = (varianceA + varianceB) ** 2 / (varianceA ** 2 / (a.length - 1) + varianceB ** 2 / (b.length - 1));
  const reach = jstat.studentt.inv((1 + confidence) / 2, freedom) * Math.sqrt(varianceA + varianceB);
  const difference = mean(a)! - mean(b)!;
  return [difference - reach, difference + reach];
}

function varianceOfMean(values: number[]): number {
  return Math.max(variance(values)!, MIN_DEVIATION_MS ** 2) / values.length;
}
