import { checkResult } from '../checks/finding.ts';
import type { CheckResult } from '../results/schema.ts';
import type { Played, RoundOutcome, SpecTerms } from './inputs.ts';
import { assess } from './round.ts';

/**
 * Sorts the agent's failed checks. One has regressed if it held in each of the reference's rounds. It is explained if the
 * reference has it too, or does not get that far. Of any other, nothing is known.
 */
export function regressionsOf(
  spec: SpecTerms,
  played: Played,
  failed: string[],
  known: string[],
): { regressed: string[]; unexplained: string[] } {
  const { use, reference } = played;
  // An agent that is its own reference would explain whatever it does.
  if (use.kind === 'identical') return { regressed: [], unexplained: failed.filter((id) => !known.includes(id)) };
  // A reference that lacks the spec's feature accounts for the spec's own checks, and not for a node that stopped working.
  if (use.kind === 'none')
    return { regressed: [], unexplained: failed.filter((id) => !use.note || !Object.hasOwn(spec.checks, id)) };

  const regressed = failed.filter((id) => reference.length > 0 && reference.every((outcome) => gives(spec, outcome, id, 'pass')));
  const explains = (outcome: RoundOutcome, id: string): boolean =>
    gives(spec, outcome, id, 'fail') || (outcome.unreached?.includes(id) ?? false);
  const unexplained = failed.filter((id) => !regressed.includes(id) && !reference.some((outcome) => explains(outcome, id)));
  return { regressed, unexplained };
}

/** The checks that fail on the reference, and hold in each of the agent's rounds. */
export function fixesOf(spec: SpecTerms, { agent, reference }: Played): string[] {
  const failed = new Set(reference.flatMap((outcome) => assess(spec, outcome).violations));
  return [...failed].filter((id) => agent.every((outcome) => gives(spec, outcome, id, 'pass')));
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

/** A check that held is no evidence in a round that may have missed something. */
function gives(spec: SpecTerms, outcome: RoundOutcome, id: string, verdict: 'pass' | 'fail'): boolean {
  const { checks, violations, doubt } = assess(spec, outcome);
  if (verdict === 'fail') return violations.includes(id);
  const results = checks.filter((check) => check.id === id);
  return doubt === undefined && results.length > 0 && results.every((check) => check.verdict === 'pass');
}
