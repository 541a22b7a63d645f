// What a second run must play, and on what terms, to make good a first.
import type { Run } from '../results/schema.ts';
import { missedSpecs, outcomeOf } from './policy.ts';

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
  const owed = [...new Set(unsettled.map(({ spec }) => spec))];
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
