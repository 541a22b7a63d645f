import { createHash } from 'node:crypto';
import { groups, sort } from 'd3-array';
import type { Baseline } from '../verdict/baseline.ts';
import { type Confirmed, type Exploration, type Finding, FINDINGS_FOLDER } from './findings.ts';
import { sizeOf } from './shrinking.ts';

/** More lost nodes than this, and the search says too little. */
const MOST_LOST = 0.2;

function idOf({ knownSpec, invariant, how }: Confirmed): string {
  return `found-${knownSpec ?? `${invariant}-${createHash('sha256').update(how).digest('hex').slice(0, 6)}`}`;
}

/** One finding for each bug of the catalogue's, and for each other way in which an invariant was broken. New ones come first. */
export function findingsOf(confirmed: Confirmed[], baseline?: Baseline): Finding[] {
  const findings = groups(confirmed, idOf).map(([id, alike]): Finding => {
    const [simplest, ...others] = sort(
      alike,
      ({ once }) => Boolean(once),
      ({ scenario }) => sizeOf(scenario),
    ) as [Confirmed, ...Confirmed[]];
    const entries = baseline?.accepted.filter(({ spec, check }) => spec === id && check === simplest.invariant) ?? [];
    return {
      id,
      ...simplest,
      ...(alike.some(({ counts }) => counts) && { counts: true }),
      accepted: entries.length > 0 && entries.every(({ expires }) => expires === undefined || expires >= baseline!.today),
      others: others.map(({ invariant, how, scenario }) => ({ invariant, how, scenario })),
      spec: `${FINDINGS_FOLDER}/${id}.spec.ts`,
      bugReport: `${FINDINGS_FOLDER}/${id}.md`,
    };
  });
  return sort(
    findings,
    (finding) => !isNew(finding),
    ({ id }) => id,
  );
}

export function isKnown({ knownSpec, counts }: Confirmed): boolean {
  return knownSpec !== undefined && !counts;
}

export function isNew(finding: Finding): boolean {
  return !isKnown(finding) && !finding.accepted;
}

/** Why a search with no new finding is still not green. */
export function doubtOf({ interrupted, tally, unconfirmed }: Exploration): string | undefined {
  const untried = unconfirmed.find((each) => each.untried !== undefined);
  if (interrupted) return 'The search was interrupted. Go on with it by adding --resume.';
  if (tally.lostNodes > MOST_LOST * tally.nodes)
    return `${tally.lostNodes} of ${tally.nodes} nodes could not play their scenarios. The last: ${tally.lastTrouble}`;
  if (!tally.cells.some(({ played }) => played > 0)) return 'No scenario with a fault was played. Give it a larger --budget.';
  if (tally.unsettled > MOST_LOST * tally.played)
    return `${tally.unsettled} of ${tally.played} pods did not settle, and could not be judged.`;
  if (tally.missed > tally.played) return `${tally.missed} scenarios could not be played whole, and only ${tally.played} could.`;
  return untried && `A suspect of ${untried.invariant} could not be tried. ${untried.untried}`;
}

export function exitCodeOf(exploration: Exploration): number {
  if (exploration.findings.some(isNew)) return 1;
  return doubtOf(exploration) === undefined ? 0 : 3;
}
