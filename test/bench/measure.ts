import type { Terminal } from '../../lib/cli/choose-provider.ts';

export interface Bench extends Terminal {
  /** An empty folder, which is removed after the measure. */
  scratch: string;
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

export const MIB = 1024 ** 2;

export function mebibytes(bytes: number): string {
  return `${(bytes / MIB).toFixed(1)} MiB`;
}
