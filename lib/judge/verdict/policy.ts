import type { Run, SpecResult, Verdict } from '../results.ts';
import type { SpecTerms } from './inputs.ts';

/** What most needs the reader's attention comes first. */
export const VERDICTS_WORST_FIRST: readonly Verdict[] = ['fail', 'inconclusive', 'known', 'skipped', 'pass'];

/** The flags that decide what a verdict counts as. */
export type Policy = Pick<Run, 'strict' | 'failOn'>;

/** Whether only what differs from the reference counts. */
export function isRelative(failOn: Policy['failOn']): boolean {
  return failOn === 'regression' || failOn === 'change';
}

/** What a result counts as. Under `prove`, the failure that a side should give is a pass, and a pass in its place is a fail. */
export function outcomeOf({ verdict, proof, regressions, baseline }: SpecResult, { strict, failOn }: Policy = {}): Verdict {
  if (proof?.holds) return 'pass';
  if (baseline?.standing) return baseline.standing === 'accepted' ? 'known' : 'inconclusive';
  // A node that does not start can be judged on nothing, but where the reference starts, that is a regression.
  if (verdict === 'inconclusive' && isRelative(failOn) && regressions?.length) return 'fail';
  if (verdict === 'skipped' || verdict === 'inconclusive') return verdict;
  if (baseline?.expired.length || baseline?.fresh) return 'fail';
  if (proof) return 'fail';
  if (verdict === 'pass') return verdict;
  if (!isRelative(failOn)) return strict ? 'fail' : verdict;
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

// What a second run must play, and on what terms, to make good a first.

export interface Unsettled {
  /** The specs that failed or were inconclusive. */
  owed: string[];
  /** Those that had to run, and were skipped or left out. */
  missed: string[];
  /** Whether a known failure counts, as it does under `--strict` or when its entry in a baseline has expired. */
  strict: boolean;
}

export function unsettledIn(run: Run): Unsettled {
  const unsettled = run.results.filter((result) => ['fail', 'inconclusive'].includes(outcomeOf(result, run)));
  const ofAll = run.results.filter((result) => ran(result) && !result.of).map(({ spec }) => spec);
  const owed = [...new Set(unsettled.flatMap(({ spec, of = [spec] }) => (of.length > 0 ? of : ofAll)))];
  return {
    owed,
    missed: missedSpecs(run).filter((spec) => !owed.includes(spec)),
    strict: run.strict === true || unsettled.some((result) => result.verdict === 'known' && outcomeOf(result, run) === 'fail'),
  };
}

/** Whether a spec fails only beside the reference, as by its times. Without that reference it would pass with nothing mended. */
export function restsOnReference({ results }: Run): boolean {
  return results.some(({ regressions }) => regressions?.length);
}

/** Whether a release has the bug that one check looks for, or undefined if the result does not tell. */
export function failsCheck(spec: SpecTerms, id: string, { checks, verdict, reason, repeats }: SpecResult): boolean | undefined {
  const check = checks.find((each) => each.id === id);
  if (check?.verdict === 'fail') return true;
  if (check?.verdict !== 'pass' || reason !== undefined || repeats?.verdicts.includes('inconclusive')) return undefined;
  // A standing check also holds in a spec that another failure stopped before the step that breaks it.
  return Object.hasOwn(spec.checks, id) || verdict !== 'fail' ? false : undefined;
}
