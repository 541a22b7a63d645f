import { createHash } from 'node:crypto';
import { groups, sort } from 'd3-array';
import type { Confirmed, Finding } from './findings.ts';
import { FINDINGS_FOLDER } from '../report/store/files.ts';
import { sizeOf } from './shrinking.ts';

function idOf({ knownSpec, invariant, how }: Confirmed): string {
  return `found-${knownSpec ?? `${invariant}-${createHash('sha256').update(how).digest('hex').slice(0, 6)}`}`;
}

/** One finding for each bug of the catalogue's, and for each other way in which an invariant was broken. */
export function findingsOf(confirmed: Confirmed[]): Finding[] {
  const findings = groups(confirmed, idOf).map(([id, alike]): Finding => {
    const [simplest, ...others] = sort(
      alike,
      ({ once }) => Boolean(once),
      ({ scenario }) => sizeOf(scenario),
    ) as [Confirmed, ...Confirmed[]];
    return {
      id,
      ...simplest,
      ...(alike.some(({ counts }) => counts) && { counts: true }),
      accepted: false,
      others: others.map(({ invariant, how, scenario }) => ({ invariant, how, scenario })),
      spec: `${FINDINGS_FOLDER}/${id}.spec.ts`,
      bugReport: `${FINDINGS_FOLDER}/${id}.md`,
    };
  });
  return sort(findings, ({ id }) => id);
}
