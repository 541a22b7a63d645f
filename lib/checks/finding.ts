import type { Wait } from '../recording/entry.ts';
import type { CheckResult } from '../results/schema.ts';

/** What a check saw. `limit` adds to the check's own words for what it expects. */
export interface Finding {
  verdict: CheckResult['verdict'];
  seen: string;
  limit?: string;
  /** A deadline was missed on a machine that was busy, though not so busy as to excuse it. */
  strained?: true;
  wait?: Wait;
}

export function checkResult(id: string, expectation: string, { verdict, seen, limit }: Finding): CheckResult {
  const expected = limit ? `${expectation}, ${limit}` : expectation;
  return { id, verdict, message: `Expected: ${expected}. Seen: ${seen}.`, expected, seen };
}
