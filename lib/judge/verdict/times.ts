import { mean } from 'd3-array';
import { type Compared, compare, type Evidence } from '../checks/comparison.ts';
import { checkResult } from '../checks/outcome.ts';
import { seconds } from '../../recording/explain.ts';
import type { CheckResult, Comparison } from '../results.ts';
import type { Observations, Played, RoundOutcome, SpecTerms } from './inputs.ts';
import { assess, roundVerdict } from './round.ts';

/** What the times of all the rounds show, which no one round can. */
export interface Measured {
  checks: CheckResult[];
  comparison?: Comparison;
  doubt?: string;
}

export interface TimeComparison {
  comparison: Comparison;
  /** False while another round on each side could decide it. */
  settled: boolean;
  check: CheckResult;
}

type Sampled = Pick<Observations, 'samples' | 'partialSamples'>;

const WORST_FIRST: Comparison[] = ['worse', 'undetermined', 'better', 'same'];
const CHECK_VERDICTS = { worse: 'fail', undetermined: 'inconclusive', better: 'pass', same: 'pass' } as const;

/**
 * The comparison of a spec's samples. Times that vary too much leave the spec to its deadlines. A time that is missing,
 * with no failed check to account for it, does not.
 */
export function compareSamples(spec: SpecTerms, { use, agent, reference }: Played): Measured {
  const names = sampleNames([...agent, ...reference]);
  if (use.kind !== 'other' || names.length === 0) return { checks: [] };
  const judged = (rounds: RoundOutcome[]): RoundOutcome[] => rounds.filter((each) => roundVerdict(spec, each) !== 'inconclusive');
  const { comparison, check } = compareTimes(judged(agent), judged(reference));
  const gapOn = (side: string, rounds: RoundOutcome[]): string | undefined => {
    const clean = rounds.filter((outcome) => assess(spec, outcome).violations.length === 0);
    const name = names.find((each) => roundMeans(clean, each).length < clean.length);
    return name && `Not compared: ${missingTime(side, name)}.`;
  };
  const doubt = gapOn('agent', agent) ?? gapOn('reference', reference);
  return { checks: judged(agent).length > 0 ? [check] : [], comparison, doubt };
}

/** The pods of a round share the kubelet's phases, so a round counts once, by its mean. */
export function compareTimes(agent: Sampled[], reference: Sampled[], evidence?: Evidence): TimeComparison {
  const compared = sampleNames([...agent, ...reference]).map((name) => {
    const [ours, theirs] = [roundMeans(agent, name), roundMeans(reference, name)];
    const result = compare(ours, theirs, evidence);
    return { ...result, text: accountOf(name, ours, theirs, result) };
  });
  const comparison = WORST_FIRST.find((word) => compared.some((each) => each.comparison === word)) ?? 'undetermined';
  const text = compared.map(({ text }) => text).join('; ') || 'nothing was timed';
  return {
    comparison,
    settled: comparison === 'worse' || compared.every(({ settled }) => settled),
    check: comparisonCheck(comparison, text),
  };
}

export function comparisonCheck(comparison: Comparison, text: string): CheckResult {
  return checkResult(
    'no-slower-than-reference',
    'The agent is not slower than the reference by more than the larger of 1 s and 25%',
    {
      verdict: CHECK_VERDICTS[comparison],
      seen: comparison === 'undetermined' ? `Not compared: ${text}` : text,
    },
  );
}

export function missingTime(side: string, sample: string): string {
  return /deletion/i.test(sample)
    ? `one of the ${side}'s pods was never deleted`
    : `one of the ${side}'s pods never did what ${sample} times`;
}

function sampleNames(rounds: Sampled[]): string[] {
  return [...new Set(rounds.flatMap(({ samples }) => Object.keys(samples)))];
}

function roundMeans(rounds: Sampled[], name: string): number[] {
  return rounds.flatMap(({ samples, partialSamples }) => {
    const values = samples[name] ?? [];
    return values.length === 0 || partialSamples.includes(name) ? [] : [mean(values)!];
  });
}

function accountOf(name: string, ours: number[], theirs: number[], { comparison, intervalMs, marginMs }: Compared): string {
  if (ours.length === 0 || theirs.length === 0) return missingTime(ours.length === 0 ? 'agent' : 'reference', name);
  const state = comparison === 'undetermined' ? 'has too few or too uneven times to tell' : `is ${comparison}`;
  const means = `${seconds(mean(ours)!)} against ${seconds(mean(theirs)!)}, over ${ours.length} and ${theirs.length} rounds`;
  const interval = intervalMs ? ` (difference ${intervalMs.map(seconds).join(' to ')}, margin ${seconds(marginMs!)})` : '';
  return `${name} ${state}: ${means}${interval}`;
}
