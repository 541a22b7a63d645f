import { type Bug, worstFirst } from '../bugs/bug.ts';
import { bugOf } from '../bugs/catalogue.ts';
import { failedChecks } from '../judge/result-queries.ts';
import type { SpecResult } from '../judge/results.ts';

/** The catalogue's bug that made a result fail, if one did. */
export function bugBehind({ spec, verdict, blame, checks }: SpecResult): Bug | undefined {
  if (verdict !== 'fail' && verdict !== 'known') return undefined;
  const own = blame?.cause === 'other' ? undefined : bugOf(spec);
  const causes = failedChecks(checks).flatMap(({ causes = [] }) => causes.map(bugOf));
  return own ?? (causes.includes(undefined) ? undefined : causes[0]);
}

/** A failure that no known bug explains may cost anything, so it comes first. */
export function bySeverity(a: Bug | undefined, b: Bug | undefined): number {
  return a && b ? worstFirst(a, b) : Number(a !== undefined) - Number(b !== undefined);
}

export function worstResultFirst(a: SpecResult, b: SpecResult): number {
  return bySeverity(bugBehind(a), bugBehind(b));
}
