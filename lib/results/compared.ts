import type { Comparison, SpecResult } from './schema.ts';

/** What the times showed, if both sides' were taken and told anything. Saved runs have `same` with no times of a reference too. */
export function measuredComparison({ comparison, referenceSamples }: SpecResult): Comparison | undefined {
  if (comparison === 'worse') return comparison;
  return comparison === 'undetermined' || !referenceSamples ? undefined : comparison;
}
