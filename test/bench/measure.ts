import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Terminal } from '../../lib/cli/choose-provider.ts';

export const OUT = fileURLToPath(new URL('../../reports/bench', import.meta.url));

export interface Bench extends Terminal {
  /** An empty folder, which is removed after the measure. */
  scratch: string;
  /** The root of the podproof to start, if it is not this one. */
  checkout?: string;
  /** The root of an earlier podproof, whose figures are to stand beside this one's. */
  beside?: string;
}

export interface Figure {
  name: string;
  value: string;
  target: string;
  met: boolean;
}

export interface Measurement {
  figures: Figure[];
  /** What the figures are made of, and what they leave out. */
  details: string[];
  samples: object;
}

export type Measure = (bench: Bench) => Promise<Measurement>;

export function atMost(name: string, value: number, limit: number, unit = ''): Figure {
  return { name, value: `${value.toFixed(2)}${unit}`, target: `at most ${limit}${unit}`, met: value <= limit };
}

export function atLeast(name: string, value: number, least: number): Figure {
  return { name, value: value.toFixed(2), target: `at least ${least}`, met: value >= least };
}

export const MIB = 1024 ** 2;

export function mebibytes(bytes: number): string {
  return `${(bytes / MIB).toFixed(1)} MiB`;
}

/** For this podproof, and then for the one beside it, if there is one. */
export async function onBoth<T>(bench: Bench, take: (bench: Bench) => Promise<T>): Promise<[ours: T, theirs?: T]> {
  const ours = await take(bench);
  if (!bench.beside) return [ours];
  return [ours, await take({ ...bench, checkout: bench.beside, scratch: await mkdtemp(join(bench.scratch, 'beside-')) })];
}
