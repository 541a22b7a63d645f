import { sentences, unstopped } from '../../recording/explain.ts';
import type { Wait } from '../../recording/entry.ts';
import type { CheckResult } from '../results.ts';

/** What a check saw. `limit` adds to the check's own words for what it expects. */
export interface CheckOutcome {
  verdict: CheckResult['verdict'];
  /** One or more sentences, without the last full stop. */
  seen: string;
  limit?: string;
  /** It was only late, on a busy machine: every moment that missed its deadline did come, and the canary saw load. */
  strained?: true;
  wait?: Wait;
  pods?: string[];
}

/** One finding for a check that made several assertions. It tells of those that did not hold, or else of all. */
export function worstOf(outcomes: CheckOutcome[]): CheckOutcome {
  const unmet = outcomes.filter(({ verdict }) => verdict !== 'pass');
  const told = unmet.length > 0 ? unmet : outcomes;
  const { verdict, limit, wait } = told.find((each) => each.verdict === 'fail') ?? told.find((each) => each.wait) ?? told[0]!;
  const strained = told.every((each) => each.strained);
  const pods = told.flatMap((each) => each.pods ?? []);
  return { verdict, limit, wait, pods, seen: sentences(...told.map(({ seen }) => seen)), ...(strained && { strained }) };
}

export function checkResult(id: string, expectation: string, outcome: CheckOutcome): CheckResult {
  const expected = outcome.limit ? `${unstopped(expectation)}, ${outcome.limit}` : unstopped(expectation);
  const seen = unstopped(outcome.seen);
  const { verdict, pods = [] } = outcome;
  const message = `Expected: ${expected}. Seen: ${seen}.`;
  return { id, verdict, message, expected, seen, ...(pods.length > 0 && { pods: [...new Set(pods)] }) };
}
