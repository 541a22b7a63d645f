import semver from 'semver';

/** Whether a release has the bug, or undefined if it gave no judgement. */
export type Probe = (release: string) => Promise<boolean | undefined>;

export interface Boundary {
  /** The newest release that behaves as the first one does. */
  before: string;
  /** The oldest that behaves as the last one does. */
  after: string;
  /** Those between the two, none of which gave a judgement. */
  unjudged: string[];
}

/** Finds where behaviour changes among releases, oldest first, whose first has the bug as `firstHasBug` says and whose last differs. */
export async function findBoundary(releases: string[], firstHasBug: boolean, probe: Probe): Promise<Boundary> {
  let [low, high] = [0, releases.length - 1];
  const unjudged = new Set<number>();
  for (;;) {
    const middle = (low + high) / 2;
    const [next] = [...releases.keys()]
      .filter((index) => index > low && index < high && !unjudged.has(index))
      .sort((a, b) => Math.abs(a - middle) - Math.abs(b - middle));
    if (next === undefined) return { before: releases[low]!, after: releases[high]!, unjudged: releases.slice(low + 1, high) };
    const hasBug = await probe(releases[next]!);
    if (hasBug === undefined) unjudged.add(next);
    else if (hasBug === firstHasBug) low = next;
    else high = next;
  }
}

/** Names what was released between two versions that are neighbours here, or gives undefined if nothing can have been. */
export function gapBetween(older: string, newer: string): string | undefined {
  const [from, to] = [semver.parse(older)!, semver.parse(newer)!];
  const span = (first: string, last: string): string => (first === last ? first : `${first} to ${last}`);
  const patches = (first: number): string[] =>
    first < to.patch ? [span(`${to.major}.${to.minor}.${first}`, `${to.major}.${to.minor}.${to.patch - 1}`)] : [];
  if (from.major === to.major && from.minor === to.minor) return patches(from.patch + 1)[0];
  const minors = (major: number, first: number): string[] =>
    first < to.minor ? [`all of ${span(`${major}.${first}`, `${major}.${to.minor - 1}`)}`] : [];
  return [
    `any ${from.major === to.major ? `${from.major}.${from.minor}` : `${from.major}.x`} after ${older}`,
    ...minors(to.major, from.major === to.major ? from.minor + 1 : 0),
    ...patches(0),
  ].join(', ');
}
