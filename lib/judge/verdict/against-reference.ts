import { checkResult } from '../checks/outcome.ts';
import { isInvariant } from '../invariants/invariants.ts';
import { failedIds } from '../result-queries.ts';
import type { CheckResult } from '../results.ts';
import { OTHER_CAUSE } from './causes.ts';
import type { Played, RoundOutcome, SpecTerms } from './inputs.ts';
import { assess } from './round.ts';
import { knownChecks } from './known.ts';

/** One round of the reference, or all of a saved run. Without `isWhole` a check that held in it is no evidence. */
export interface Counterpart {
  checks: CheckResult[];
  isWhole: boolean;
  unreached?: string[];
}

/**
 * Sorts the agent's failed checks, cause by cause. One has regressed if none of the reference's rounds had that cause. It is
 * explained if the reference has the cause too, or does not get that far. Of any other, nothing is known.
 */
export function sortFailures(failed: CheckResult[], theirs: Counterpart[]): { regressed: string[]; unexplained: string[] } {
  const has = ({ checks }: Counterpart, id: string, cause: string): boolean =>
    checks.some((check) => check.id === id && check.causes?.includes(cause));
  const regressed = failed.filter(({ id, causes = [] }) =>
    causes.some((cause) => theirs.length > 0 && theirs.every((each) => wasJudged(each, id) && !has(each, id, cause))),
  );
  const isExplained = ({ id, causes = [] }: CheckResult): boolean =>
    causes.every((cause) => theirs.some((each) => has(each, id, cause) || each.unreached?.includes(id)));
  return {
    regressed: failedIds(regressed),
    unexplained: failedIds(failed.filter((check) => !regressed.includes(check) && !isExplained(check))),
  };
}

function wasJudged({ checks, isWhole }: Counterpart, id: string): boolean {
  return isWhole && (isInvariant(id) || checks.some((check) => check.id === id));
}

function counterpartOf(spec: SpecTerms, outcome: RoundOutcome): Counterpart {
  const { checks, doubt } = assess(spec, outcome);
  return { checks, isWhole: doubt === undefined, unreached: outcome.unreached };
}

export function regressionsOf(
  spec: SpecTerms,
  { use, reference }: Played,
  failed: CheckResult[],
  known: string[],
): ReturnType<typeof sortFailures> {
  // An agent that is its own reference would explain whatever it does.
  if (use.kind === 'identical') return { regressed: [], unexplained: failedIds(failed).filter((id) => !known.includes(id)) };
  // A reference that lacks the spec's feature accounts for the spec's own checks, and not for a node that stopped working.
  if (use.kind === 'none')
    return { regressed: [], unexplained: failedIds(failed).filter((id) => !use.note || !Object.hasOwn(spec.checks, id)) };
  return sortFailures(
    failed,
    reference.map((outcome) => counterpartOf(spec, outcome)),
  );
}

/** The checks that fail on the reference, and hold in each of the agent's rounds. */
export function fixesOf(spec: SpecTerms, { agent, reference }: Played): string[] {
  // Another spec's known bug breaks an invariant only in some rounds. Whether it is fixed is for that spec to say.
  const isOthers = (outcome: RoundOutcome, id: string): boolean =>
    knownChecks(spec, outcome).includes(id) &&
    assess(spec, outcome).checks.some((check) => check.id === id && !check.causes?.includes(spec.id));
  const failed = new Set(reference.flatMap((outcome) => assess(spec, outcome).violations.filter((id) => !isOthers(outcome, id))));
  const holds = (ours: Counterpart, id: string): boolean => wasJudged(ours, id) && !failedIds(ours.checks).includes(id);
  return [...failed].filter((id) => agent.every((outcome) => holds(counterpartOf(spec, outcome), id)));
}

/** Stands among the regressions for a node that did not start. */
export const NODE_STARTS = 'node-starts';

export function startsOnlyOnReference({ agent, reference }: Played): boolean {
  const hasRun = ({ checks }: RoundOutcome): boolean => checks.length > 0;
  return agent.every(({ round }) => round.notStarted !== undefined) && reference.length > 0 && reference.every(hasRun);
}

/** A relative check counts against the agent only if it failed in each of its rounds, and held in each of the reference's. */
export function relativeChecks(spec: SpecTerms, { agent, reference }: Played): CheckResult[] {
  if (reference.length === 0) return [];
  return (spec.relative ?? []).flatMap((id) => {
    const resultsOf = (rounds: RoundOutcome[]): CheckResult[] =>
      rounds.flatMap((outcome) => assess(spec, outcome).checks.filter((check) => check.id === id));
    const [ours, theirs] = [resultsOf(agent), resultsOf(reference)];
    const failure = ours.find(({ verdict }) => verdict === 'fail');
    if (!failure) return ours.slice(0, 1);
    if (theirs.length === 0) return [];
    const failures = (results: CheckResult[]): number => results.filter(({ verdict }) => verdict === 'fail').length;
    if (failures(ours) === ours.length && theirs.every(({ verdict }) => verdict === 'pass')) return [failure];
    const counts = `in ${failures(ours)} of ${ours.length} rounds, and on the reference in ${failures(theirs)} of ${theirs.length}`;
    return [checkResult(id, failure.expected, { verdict: 'pass', seen: `${failure.seen.replace(/\.$/, '')}, ${counts}` })];
  });
}

export const DOES_AS_REFERENCE = 'does-as-reference';

/** A step that never comes on the agent, while the reference beside it does them all, is the agent's failure. */
export function stallChecks(spec: SpecTerms, { agent, reference }: Played): CheckResult[] {
  const seen = agent.find(({ stalled }) => stalled)?.trouble;
  const gotThrough = (outcome: RoundOutcome): boolean => counterpartOf(spec, outcome).isWhole && !outcome.unreached?.length;
  if (seen === undefined || reference.length === 0 || !reference.every(gotThrough)) return [];
  const expected = 'The node does each step of the spec, as the reference did beside it';
  return [{ ...checkResult(DOES_AS_REFERENCE, expected, { verdict: 'fail', seen }), causes: [OTHER_CAUSE] }];
}
