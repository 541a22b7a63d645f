// What a page holds for its script to draw. This file is shared with the script, and imports nothing.

export const LANES = ['Checks', 'Faults', 'API', 'CRI', 'Processes'] as const;
export type Lane = (typeof LANES)[number];

export type Tone = 'quiet' | 'plain' | 'good' | 'warn' | 'bad' | 'fault';

/** A band or a point on a timeline. Times are in milliseconds. */
export interface Mark {
  lane: Lane;
  row: string;
  start: number;
  /** Absent for a point. */
  end?: number;
  tone: Tone;
  /** Written on the chart, where there is room. */
  label?: string;
  detail: string;
  /** Absent for what concerns the whole node. */
  pod?: string;
  /** The times of the repeats that are folded into this band. */
  ticks?: number[];
  /** The band is the time that a check allowed, and ends at its deadline. */
  deadline?: true;
}

export interface TimelineSide {
  title: string;
  /** Where the axis has its zero, on this recording's clock. */
  zero: number;
  /** The time of day at the recording's own zero, and the address of the kubelet's log. */
  epochMs?: number;
  log?: string;
  /** From the spec's first step to the end of the round. */
  span: [number, number];
  marks: Mark[];
}

export interface TimelineFigure {
  kind: 'timeline';
  /** What happened at zero. */
  zero: string;
  sides: TimelineSide[];
}

export interface PhaseBar {
  side: string;
  pod: string;
  gone: boolean;
  /** The whole time, as the page's text writes it. */
  total: string;
  /** By the index of the phase; null if it was not seen. */
  ms: (number | null)[];
}

export interface PhasesFigure {
  kind: 'phases';
  phases: string[];
  bars: PhaseBar[];
}

export interface Series {
  name: string;
  side: string;
  ms: number[];
  /** The script works out no figure of its own, which could differ from the text's. Absent if there are no times. */
  median?: { ms: number; text: string };
}

export interface DistributionsFigure {
  kind: 'distributions';
  series: Series[];
}

export type Figure = TimelineFigure | PhasesFigure | DistributionsFigure;

/** As the logs have it, in UTC. */
export function timeOfDay(epochMs: number): string {
  return new Date(epochMs).toJSON()?.slice(11, 23) ?? '';
}
