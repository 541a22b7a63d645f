import { groups } from 'd3-array';
import { historyOf } from '../history/history.ts';
import type { Entry } from '../recording/entry.ts';
import { violationsIn } from './invariants.ts';

const NOTE = /^The invariant \S+ does not hold\. /;

/** A sentence for each way in which a recording breaks an invariant. */
export function invariantNotes(entries: readonly Entry[]): string[] {
  return groups(violationsIn(historyOf(entries)), ({ invariant, how }) => `${invariant} ${how}`).map(([, [first, ...more]]) => {
    const others = more.length > 0 ? ` So it was with ${more.length} more.` : '';
    return `The invariant ${first!.invariant} does not hold. ${first!.seen}.${others}`;
  });
}

export function isInvariantNote(note: string): boolean {
  return NOTE.test(note);
}
