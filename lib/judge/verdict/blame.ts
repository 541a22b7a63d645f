import type { Sighting } from '../../recording/signature.ts';
import { failedChecks } from '../result-queries.ts';
import type { Blame, CheckResult, SpecResult } from '../results.ts';
import type { Cause, RoundOutcome, SpecTerms } from './inputs.ts';
import { remedyFor, wholeRemedy } from './remedy.ts';
import { assess } from './round.ts';

const MOST_SIGHTINGS = 3;

type Advice = Pick<SpecResult, 'upstream' | 'remedy' | 'blame'>;

/**
 * What a result with these checks says of the spec's bug. A failure that lacks the bug's signature gets neither its link nor
 * its remedy.
 */
export function adviceOn(spec: SpecTerms, rounds: RoundOutcome[], checks: CheckResult[]): Advice {
  const failed = failedChecks(checks);
  const violating = rounds.filter((round) => assess(spec, round).violations.length > 0);
  // A comparison with the reference fails all the rounds together.
  const suspects = violating.length > 0 || failed.length === 0 ? violating : rounds;
  const blames = suspects.flatMap(({ causes = [] }) => blameOf(spec, causes, failed) ?? []);
  const blame = blames.find(({ cause }) => cause === 'bug') ?? blames[0];
  if (blame?.cause === 'other') return { upstream: '', remedy: '', blame };
  const remedy = rounds[0] ? remedyFor(spec, rounds[0].agent, failed.length > 0) : wholeRemedy({ ...spec, upgrades: [] });
  return { upstream: spec.upstream, remedy, ...(blame && { blame }) };
}

/** Undefined for a spec that has no signature, whose every failure is taken for its bug. */
function blameOf(spec: SpecTerms, causes: Cause[], failed: CheckResult[]): Blame | undefined {
  if (!spec.signature) return undefined;
  const signature = spec.signature.shows;
  const own = causes.find((cause) => cause.spec === spec.id);
  const isKnown = (id: string): boolean => causes.some((cause) => cause.spec === id && cause.known);
  const unexplained = failed.filter((check) => Object.hasOwn(spec.checks, check.id) || !check.causes?.every(isKnown));
  if (own && !onlyExplainsKnown(spec, unexplained)) return { cause: 'bug', signature, seen: placesOf(own.sightings) };

  const fits = causes
    .filter((cause) => cause !== own)
    .map((cause): Cause => ({ ...cause, sightings: cause.sightings.filter((sighting) => bearsOn(sighting, failed)) }))
    .filter(({ sightings }) => sightings.length > 0)
    .map((cause) => ({ spec: cause.spec, signature: cause.shows, seen: placesOf(cause.sightings) }));
  return { cause: 'other', signature, ...(own && { seen: placesOf(own.sightings) }), fits };
}

/** The default reference has a known bug too, and passes the standing checks with it. So that bug did not fail one of them. */
function onlyExplainsKnown({ checks, known = [] }: SpecTerms, failed: CheckResult[]): boolean {
  const own = failed.filter(({ id }) => Object.hasOwn(checks, id));
  return own.length > 0 && own.length < failed.length && own.every(({ id }) => known.includes(id));
}

/** An old release has many bugs at once. One that struck a pod is beside the point if each failed check is about others. */
function bearsOn({ pod }: Sighting, failed: CheckResult[]): boolean {
  return pod === undefined || failed.some(({ pods }) => pods?.includes(pod) ?? true);
}

function placesOf(sightings: Sighting[]): string {
  const more = sightings.length - MOST_SIGHTINGS;
  return [...sightings.slice(0, MOST_SIGHTINGS).map(({ where }) => where), ...(more > 0 ? [`and ${more} more`] : [])].join(', ');
}
