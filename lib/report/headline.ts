import { bySpec } from '../judge/result-queries.ts';
import type { Run, SpecResult } from '../judge/results.ts';
import { exitCodeOf, isRelative, missedSpecs, outcomeOf, ran, VERDICTS_WORST_FIRST } from '../judge/verdict/policy.ts';
import { PROOF_STATES, proofStateOf } from '../judge/verdict/proof.ts';
import { counted } from './wording.ts';

export function headlineOf(run: Run): string {
  const headline =
    run.command === 'prove' ? proofHeadline(run.results) : run.search ? searchHeadline(run) : runHeadline(run.results);
  const count = (holds: (result: SpecResult) => unknown): number => run.results.filter(holds).length;
  const [news, flaky] = [count((result) => result.news), count(({ repeats }) => repeats?.flakeRate)];
  const uncompared = count(({ verdict, comparison }) => verdict === 'pass' && comparison === 'undetermined');
  const leftOut = missedSpecs(run).filter((id) => !run.results.some(({ spec }) => spec === id));
  return [
    run.interrupted && 'Interrupted.',
    run.shard && `Shard ${run.shard.index} of ${run.shard.plan.length}.`,
    headline,
    leftOut.length > 0 && `Left out, and still not passed: ${leftOut.join(', ')}.`,
    isRelative(run.failOn) && `Regressions: ${count(({ regressions }) => regressions?.length)}.`,
    Boolean(run.changes?.length) && `Changes: ${run.changes!.length}.`,
    run.baseline !== undefined && `Accepted by the baseline: ${count(({ baseline }) => baseline?.standing === 'accepted')}.`,
    run.timeScale && `Time scale: ${run.timeScale}.`,
    uncompared > 0 && `Not compared with the reference: ${uncompared}.`,
    flaky > 0 && `Flaky: ${flaky}.`,
    news > 0 && `Passed, where the default reference fails: ${news}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Such as `4 runs: 1 failed, 3 with no failure.` */
export function headlineOfAll(runs: Run[], unreadable: number): string {
  const words = { 1: 'failed', 3: 'inconclusive or incomplete', 0: 'with no failure' };
  const states = [...runs.map((run) => words[exitCodeOf(run)]), ...Array<string>(unreadable).fill('unreadable')];
  return `${counted(states.length, 'run')}${tally(states, ['unreadable', words[1], words[3], words[0]])}.`;
}

/** An inconclusive result that took no time stands in for a spec that a missing shard or an interruption left unplayed. */
function wasPlayed(result: SpecResult): boolean {
  return result.verdict === 'inconclusive' ? result.durationMs > 0 : ran(result);
}

function runHeadline(results: SpecResult[]): string {
  const verdicts = results.map(({ verdict }) => verdict);
  return `${results.filter(wasPlayed).length} of ${counted(results.length, 'spec')} ran${tally(verdicts, VERDICTS_WORST_FIRST)}.`;
}

function searchHeadline(run: Run): string {
  const count = (outcome: string): number => run.results.filter((result) => outcomeOf(result) === outcome).length;
  const found = exitCodeOf(run) === 3 ? 'No judgement' : counted(count('fail'), 'new finding');
  return `${found}, and ${count('known')} known or accepted, in ${counted(run.search!.played, 'scenario')}.`;
}

function proofHeadline(results: SpecResult[]): string {
  const states = [...bySpec(results).values()].map(proofStateOf);
  const proven = states.filter((state) => state === 'proven').length;
  const headline = `${proven} of ${counted(states.length, 'spec')} proven${tally(states, PROOF_STATES)}.`;

  const skipped = results.filter((result) => !ran(result)).map(({ spec, proof }) => (proof ? `${spec} (${proof.role})` : spec));
  return skipped.length > 0 ? `${headline} Sides skipped: ${skipped.join(', ')}.` : headline;
}

function tally(words: string[], order: readonly string[]): string {
  const counts = order
    .filter((word) => words.includes(word))
    .map((word) => `${words.filter((each) => each === word).length} ${word}`);
  return counts.length > 0 ? `: ${counts.join(', ')}` : '';
}
