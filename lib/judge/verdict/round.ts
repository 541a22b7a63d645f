import { checkResult } from '../checks/outcome.ts';
import { failedIds } from '../result-queries.ts';
import type { CheckResult, Round } from '../results.ts';
import { type Bug, type Evidence, invariantChecks, withCause } from './causes.ts';
import type { RoundOutcome, SpecTerms } from './inputs.ts';

/** What a round shows. It is clean only with no violation and no doubt, and a violation never hides a doubt. */
export interface Assessment {
  /** With every failure that is no evidence turned into `inconclusive`. */
  checks: CheckResult[];
  /** The ids of the checks that failed, but for relative ones, which only the reference can make count. */
  violations: string[];
  /** Why the round may have missed something. */
  doubt?: string;
}

const ALWAYS = ['kubelet-stays-up', 'terminal-phase-stays'];

type Facts = Evidence & Pick<RoundOutcome, 'standing' | 'unreached' | 'faults' | 'trouble'>;
type Terms = Bug & Pick<SpecTerms, 'relative'>;

export function assess(spec: Terms, facts: Facts): Assessment {
  const { checks: ran, standing, unreached = [], faults, trouble } = facts;
  const missed = faults.find(({ landed }) => !landed);
  // Without its fault a check was not about the bug. An invariant is broken all the same.
  const own = ran.map((check) =>
    missed && check.verdict === 'fail' && !ALWAYS.includes(check.id) ? withoutFault(check) : withCause(spec, facts, check),
  );
  const checks = [...own, ...invariantChecks(spec, facts)];
  const violations = failedIds(checks).filter((id) => !spec.relative?.includes(id));
  // A spec may stop at a failure, where its later checks would mean nothing.
  const owed = [...Object.keys(spec.checks), ...standing].filter((id) => violations.length === 0 || !unreached.includes(id));
  const lost = owed.filter((id) => !checks.some((check) => check.id === id));
  const doubt =
    trouble ??
    (missed && `The fault did not land: ${missed.name}.`) ??
    doubtAmong(checks) ??
    (lost.length > 0 ? `The spec ended without its checks ${lost.join(', ')}.` : undefined);
  return { checks, violations, doubt };
}

export function doubtAmong(checks: CheckResult[]): string | undefined {
  const doubtful = checks.find(({ verdict }) => verdict === 'inconclusive');
  return doubtful && `${doubtful.id}: ${doubtful.seen.replace(/\.$/, '')}.`;
}

export function roundVerdict(spec: Terms, facts: Facts): 'pass' | 'fail' | 'inconclusive' {
  const { violations, doubt } = assess(spec, facts);
  if (violations.length > 0) return 'fail';
  return doubt === undefined ? 'pass' : 'inconclusive';
}

/** The round as the results list it. */
export function roundOf(spec: Terms, outcome: RoundOutcome): Round {
  return { ...outcome.round, verdict: roundVerdict(spec, outcome) };
}

const SEVERITY = { pass: 0, inconclusive: 1, fail: 2 };

/** Each check once, with the worst of its results, and among equals the first. It has the causes of them all. */
export function worstOfEach(checks: CheckResult[]): CheckResult[] {
  const worst = new Map<string, CheckResult>();
  for (const check of checks) {
    const found = worst.get(check.id);
    if (!found || SEVERITY[check.verdict] > SEVERITY[found.verdict]) worst.set(check.id, check);
    else if (check.causes) worst.set(check.id, { ...found, causes: [...new Set([...(found.causes ?? []), ...check.causes])] });
  }
  return [...worst.values()];
}

function withoutFault(check: CheckResult): CheckResult {
  const seen = `${check.seen.replace(/\.$/, '')}, but a fault did not land`;
  return { ...check, ...checkResult(check.id, check.expected, { verdict: 'inconclusive', seen }) };
}
