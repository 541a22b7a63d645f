import { END_CHECKS } from '../../recording/end-checks.ts';
import { podNameOf } from '../../recording/moments/pod-moments.ts';
import type { Entry } from '../../recording/entry.ts';
import { entriesOf } from '../../recording/recording.ts';

/** Enough to take in the line that led to it, and the one that followed. */
const MARGIN_MS = 1000;

/** Where and when to look for the cause of a round that did not pass. */
export interface Focus {
  from: number;
  to: number;
  pods: string[];
}

/** From the start of the first wait that failed, or else of the spec, to the end. `seen` is what its checks saw. */
export function focusOf(entries: readonly Entry[], seen: string): Focus {
  const wait = entriesOf(entries, 'check').find(({ verdict }) => verdict !== 'pass')?.wait;
  const crash = entriesOf(entries, 'exit').find(({ asked }) => !asked);
  const firstFault = entriesOf(entries, 'fault')[0];
  const begun = wait?.since ?? firstFault?.t ?? firstStep(entries);
  const pods = [...new Set(entries.flatMap((entry) => (entry.kind === 'event' ? [] : (podNameOf(entry) ?? []))))];
  const words = new Set(`${wait?.what} ${seen}`.split(/[^\w-]+/));
  const named = pods.filter((pod) => words.has(pod));
  return {
    from: Math.min(begun, crash?.t ?? Infinity) - MARGIN_MS,
    to: (wait?.cameAt ?? Infinity) + MARGIN_MS,
    pods: named.length > 0 ? named : pods,
  };
}

/** Before it, the cluster was starting. */
export function firstStep(entries: readonly Entry[]): number {
  return (entries.find(({ kind }) => kind === 'request' || kind === 'fault') ?? entries[0])?.t ?? 0;
}

/** Moments that both sides of a timeline may have, by what they are, the most telling first. */
export function landmarksOf(entries: readonly Entry[]): Map<string, number> {
  const checks = entriesOf(entries, 'check')
    .filter(({ id, verdict }) => verdict !== 'pass' || !Object.hasOwn(END_CHECKS, id))
    .toSorted((a, b) => Number(a.verdict === 'pass') - Number(b.verdict === 'pass'));
  const candidates: [string, number | undefined][] = [
    ...checks.map(({ id, wait }): [string, number | undefined] => [`the start of the check ${id}`, wait?.since]),
    ['the first fault', entriesOf(entries, 'fault')[0]?.t],
    ["the spec's first step", firstStep(entries)],
  ];
  return new Map(candidates.filter((pair): pair is [string, number] => pair[1] !== undefined));
}
