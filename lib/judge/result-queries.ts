import { group } from 'd3-array';
import type { CheckResult, Comparison, SpecResult } from './results.ts';

export function failedChecks(checks: CheckResult[]): CheckResult[] {
  return checks.filter(({ verdict }) => verdict === 'fail');
}

export function failedIds(checks: CheckResult[]): string[] {
  return failedChecks(checks).map(({ id }) => id);
}

export function failureMessages(checks: CheckResult[]): string {
  return failedChecks(checks)
    .map(({ id, message }) => `${id}: ${message}`)
    .join(' ');
}

export function bySpec(results: SpecResult[]): Map<string, SpecResult[]> {
  return group(results, ({ spec }) => spec);
}

/** What the times showed, if both sides' were taken and told anything. Saved runs have `same` with no times of a reference too. */
export function measuredComparison({ comparison, referenceSamples }: SpecResult): Comparison | undefined {
  if (comparison === 'worse') return comparison;
  return comparison === 'undetermined' || !referenceSamples ? undefined : comparison;
}
