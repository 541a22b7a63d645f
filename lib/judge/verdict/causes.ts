// Why each check failed. An excuse of any kind covers one cause, so all of them compare these.
import { groups } from 'd3-array';
import { checkResult } from '../checks/outcome.ts';
import { invariantOf, INVARIANTS, type Violation } from '../invariants/invariants.ts';
import type { CheckResult, SpecResult } from '../results.ts';
import type { Cause, RoundOutcome, SpecTerms } from './inputs.ts';

/** Neither the spec's bug, nor anything else that podproof can name. */
export const OTHER_CAUSE = 'other';

export type Evidence = Pick<RoundOutcome, 'checks' | 'broken' | 'undecided' | 'excused' | 'causes' | 'blind'>;
export type Bug = Pick<SpecTerms, 'id' | 'checks' | 'known' | 'breaks' | 'signature'>;

/** Where the cause cannot be looked for, a failure is taken for the spec's bug. */
function showsOwnBug({ id, signature }: Bug, { causes = [], blind }: Evidence): boolean {
  return !signature || blind === true || causes.some(({ spec }) => spec === id);
}

/** Upstream's releases have a known bug and pass the standing checks, so that bug is not why one of those failed. */
export function withCause(spec: Bug, evidence: Evidence, check: CheckResult): CheckResult {
  if (check.verdict !== 'fail') return check;
  const { checks, known = [] } = spec;
  // A standing check that stands for an invariant has that invariant's causes.
  const invariant = Object.hasOwn(checks, check.id) ? undefined : invariantOf(check.id);
  const pods = invariant ? (check.pods ?? []) : [];
  const others = pods.map((pod) => otherBugBehind(evidence.causes ?? [], { invariant: invariant!, pod })?.spec);
  if (others.length > 0 && others.every((id) => id !== undefined)) return { ...check, causes: [...new Set(others)] };
  const fits = Object.hasOwn(checks, check.id) || known.length === 0 || known.includes(check.id);
  return { ...check, causes: [fits && showsOwnBug(spec, evidence) ? spec.id : OTHER_CAUSE] };
}

/** Results that were saved with no causes have only their blame. */
export function causesOf({ spec, blame }: SpecResult, { causes }: CheckResult): string[] {
  return causes ?? [blame?.cause === 'other' && blame.seen === undefined ? OTHER_CAUSE : spec];
}

export function bugBehind(spec: Bug, evidence: Evidence, violation: Violation): string | undefined {
  const { invariant, pod, late } = violation;
  const { causes = [], excused = [], blind } = evidence;
  if (late && excused.includes(pod!) && showsOwnBug(spec, evidence)) return spec.id;
  const own = causes.find((cause) => cause.spec === spec.id);
  const namesPod = own?.sightings.some((sighting) => !pod || (sighting.pod ?? pod) === pod) ?? (!spec.signature || blind);
  if (namesPod && spec.breaks?.includes(invariant)) return spec.id;
  return otherBugBehind(causes, violation)?.spec;
}

/** Another spec's bug must show in the very pod, since a log may be about any pod of the node. */
export function otherBugBehind(causes: Cause[], { invariant, pod }: Pick<Violation, 'invariant' | 'pod'>): Cause | undefined {
  const fits = ({ breaks, sightings }: Cause): boolean =>
    Boolean(breaks?.includes(invariant)) && sightings.some((sighting) => sighting.pod === pod);
  return causes.find((cause) => cause.known && fits(cause)) ?? causes.find(fits);
}

/** Whether a failed check tells of it already: a standing one, or one of the spec's own, whose bug it is. */
function isTold(spec: Bug, evidence: Evidence, violation: Violation): boolean {
  const failsOwn = evidence.checks.some(({ id, verdict }) => verdict !== 'pass' && Object.hasOwn(spec.checks, id));
  return violation.check !== undefined || (failsOwn && bugBehind(spec, evidence, violation) === spec.id);
}

/** A check for each invariant that was broken, or could not be judged. One that held has none. */
export function invariantChecks(spec: Bug, evidence: Evidence): CheckResult[] {
  const { broken = [], undecided = [] } = evidence;
  const checksOf = (violations: Violation[], verdict: 'fail' | 'inconclusive', end = ''): CheckResult[] =>
    groups(violations, ({ invariant }) => invariant).map(([invariant, all]) => {
      const causes = [...new Set(all.map((each) => bugBehind(spec, evidence, each) ?? each.how))];
      const pods = all.flatMap(({ pod }) => pod ?? []);
      const check = checkResult(invariant, INVARIANTS[invariant].holds, { verdict, pods, seen: `${wordsFor(all)}${end}` });
      return verdict === 'fail' ? { ...check, causes } : check;
    });
  const untold = (violation: Violation): boolean => !isTold(spec, evidence, violation);
  return [
    ...checksOf(broken.filter(untold), 'fail'),
    ...checksOf(undecided.filter(untold), 'inconclusive', ', but the machine was overloaded'),
  ];
}

/** What the spec's own bug broke besides its checks. */
export function invariantNotes(spec: Bug, evidence: Evidence): string[] {
  const told = (evidence.broken ?? []).filter((each) => !each.check && isTold(spec, evidence, each));
  return groups(told, ({ invariant }) => invariant)
    .filter(([invariant]) => !Object.hasOwn(spec.checks, invariant))
    .map(([invariant, all]) => `This bug also broke the invariant ${invariant}. ${wordsFor(all)}.`);
}

function wordsFor(violations: Violation[]): string {
  return groups(violations, ({ how }) => how)
    .map(([, [first, ...more]]) => `${first!.seen}${more.length > 0 ? `. So it was with ${more.length} more` : ''}`)
    .join('. ');
}
