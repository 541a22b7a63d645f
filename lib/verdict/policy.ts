import type { Run, SpecResult, Verdict } from '../results/schema.ts';

/** What most needs the reader's attention comes first. */
export const VERDICTS_WORST_FIRST: readonly Verdict[] = ['fail', 'inconclusive', 'known', 'skipped', 'pass'];

/** The flags that decide what a verdict counts as. */
export type Policy = Pick<Run, 'strict' | 'failOn'>;

/** What a result counts as. Under `prove`, the failure that a side should give is a pass, and a pass in its place is a fail. */
export function outcomeOf({ verdict, proof, regressions, baseline }: SpecResult, { strict, failOn }: Policy = {}): Verdict {
  if (proof?.holds) return 'pass';
  if (baseline?.standing) return baseline.standing === 'accepted' ? 'known' : 'inconclusive';
  // A node that does not start can be judged on nothing, but where the reference starts, that is a regression.
  if (verdict === 'inconclusive' && failOn === 'regression' && regressions?.length) return 'fail';
  if (verdict === 'skipped' || verdict === 'inconclusive') return verdict;
  if (baseline?.expired.length || baseline?.fresh) return 'fail';
  if (proof) return 'fail';
  if (verdict === 'pass') return verdict;
  if (failOn !== 'regression') return strict ? 'fail' : verdict;
  if (!regressions) return 'inconclusive';
  if (regressions.some((id) => !baseline?.accepted.includes(id))) return 'fail';
  // Beside an accepted regression, nothing is known of what the reference does with the other failures.
  return regressions.length > 0 ? 'inconclusive' : 'known';
}

export function exitCodeOf(run: Run): 0 | 1 | 3 {
  const outcomes = new Set(run.results.map((result) => outcomeOf(result, run)));
  if (outcomes.has('fail')) return 1;

  return run.interrupted || outcomes.has('inconclusive') || !run.results.some(ran) || missedSpecs(run).length > 0 ? 3 : 0;
}

/** Those that had to run, and did not. */
export function missedSpecs({ required = [], results }: Run): string[] {
  const specsThatRan = new Set(results.filter(ran).map(({ spec }) => spec));
  return [...new Set(required)].filter((spec) => !specsThatRan.has(spec));
}

/** The worst of the codes that saved runs ended with. */
export function exitCodeOfAll(runs: Run[]): 0 | 1 | 3 {
  const codes = runs.map(exitCodeOf);
  return ([1, 3] as const).find((code) => codes.includes(code)) ?? 0;
}

export function ran({ verdict }: SpecResult): boolean {
  return verdict !== 'skipped';
}
