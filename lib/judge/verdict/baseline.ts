import { INVARIANT_IDS } from '../invariants/invariants.ts';
import { failedChecks } from '../result-queries.ts';
import type { SpecResult } from '../results.ts';
import { causesOf } from './causes.ts';

export interface Acceptance {
  spec: string;
  check: string;
  /** One of the check's `causes`. The default is the spec's own bug. */
  cause?: string;
  /** The last day on which it holds, as `2027-03-01`. */
  expires?: string;
}

/** The failures that a team lives with. */
export interface Baseline {
  file: string;
  accepted: Acceptance[];
  /** By spec, the known checks that failed when it was written. */
  known?: Record<string, string[]>;
  /** The specs that ran when it was written. */
  ran: string[];
  /** The day by which its entries are judged. */
  today: string;
}

/** The result with what the baseline makes of it. The verdict stays, and `outcomeOf` says what it counts as. */
export function underBaseline(given: SpecResult, baseline: Baseline | undefined): SpecResult {
  const result = { ...given };
  delete result.baseline;
  if (!baseline) return result;

  const { spec, verdict, checks } = result;
  const entries = baseline.accepted.filter((entry) => entry.spec === spec);
  const isLive = ({ expires }: Acceptance): boolean => expires === undefined || expires >= baseline.today;
  const entriesFor = (id: string, cause: string): Acceptance[] =>
    entries.filter((entry) => entry.check === id && (entry.cause ?? spec) === cause);
  const failed = failedChecks(checks).map((check) => ({ id: check.id, causes: causesOf(result, check) }));
  const listed = failed.filter(({ id, causes }) => causes.every((cause) => entriesFor(id, cause).length > 0));
  const isAccepted = ({ id, causes }: (typeof failed)[number]): boolean =>
    causes.every((cause) => entriesFor(id, cause).every(isLive));
  const accepted = listed.filter(isAccepted).map(({ id }) => id);
  const expired = listed.map(({ id }) => id).filter((id) => !accepted.includes(id));
  const unaccepted = verdict === 'known' ? failed.filter((check) => !listed.includes(check)) : [];
  const fresh = unaccepted
    .filter(({ id, causes }) => causes.some((cause) => isFresh(baseline, cause, cause === spec ? id : undefined)))
    .map(({ id }) => id);
  const unlisted = unaccepted.length > 0 && !baseline.known;
  const passing = isJudgedWhole(result) ? heldIds(result).filter((id) => entries.some(({ check }) => check === id)) : [];

  const standingOf = (): NonNullable<SpecResult['baseline']>['standing'] => {
    if (verdict === 'skipped') return baseline.ran.includes(spec) || entries.length > 0 ? 'no longer run' : undefined;
    if (verdict === 'inconclusive' || failed.length === 0 || accepted.length < failed.length) return undefined;
    return isJudgedWhole(result) ? 'accepted' : 'incomplete';
  };
  const standing = standingOf();
  if (standing === undefined && !unlisted && listed.length + passing.length + fresh.length === 0) return result;
  const ofKnown = { ...(fresh.length > 0 && { fresh }), ...(unlisted && { unlisted }) };
  return { ...result, baseline: { ...(standing && { standing }), accepted, expired, passing, ...ofKnown } };
}

/** Whether a spec ran when the baseline was written, and did not fail this check or, if none is given, any. */
function isFresh({ known, ran, accepted }: Baseline, spec: string, check?: string): boolean {
  if (!known || !ran.includes(spec)) return false;
  const failed = Object.hasOwn(known, spec) ? known[spec]! : [];
  return check ? !failed.includes(check) : failed.length === 0 && accepted.every((entry) => entry.spec !== spec);
}

/** Whether all that the spec looks at was judged, be it well or badly. */
export function isJudgedWhole({ verdict, complete }: SpecResult): boolean {
  return verdict === 'pass' || verdict === 'known' || (verdict === 'fail' && complete === true);
}

/** An invariant is among the checks only if it did not hold. */
export function heldIds({ checks }: SpecResult): string[] {
  const kept = INVARIANT_IDS.filter((invariant) => checks.every(({ id }) => id !== invariant));
  return [...checks.flatMap(({ id, verdict }) => (verdict === 'pass' ? [id] : [])), ...kept];
}
