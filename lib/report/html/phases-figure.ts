import { greatest, sum } from 'd3-array';
import { percentileOf, type Time, timeText } from '../../judge/checks/latency.ts';
import { type Phase, PHASES, type SplitDeletion } from '../../recording/phases.ts';
import type { SpecResult } from '../../judge/results.ts';
import type { Series } from '../evidence/figures.ts';
import { duration } from '../wording.ts';
import { type Content, html } from './markup.ts';
import { figure, openUnlessPassed, table } from './parts.ts';
import type { Side } from './sides.ts';
import { medianOf } from './timings.ts';

/** For each side, spread evenly from its slowest deletion to its quickest. */
const MAX_BARS = 12;

const NAMES: Record<Phase, string> = {
  reaction: 'until the kubelet acts',
  containers: 'stopping containers',
  sandbox: 'stopping the sandbox',
  status: 'until the terminal status',
  collection: 'waiting for garbage collection',
  removal: 'until the object is gone',
};

/** Each deletion as a bar of its phases, and each phase's distribution beside the other side's. */
export function phasesFigure(result: SpecResult, all: Side[]): Content {
  const sides = all.filter(({ deletions }) => deletions.length > 0);
  const [first] = sides;
  if (!first || first !== all[0]) return false;
  const timesOf = ({ deletions }: Side, phase: Phase): number[] => deletions.flatMap(({ phases }) => phases[phase] ?? []);
  const seen = PHASES.filter((phase) => sides.some((side) => timesOf(side, phase).length > 0));

  const bars = sides.flatMap(({ name, deletions }) =>
    spread(deletions).map((deletion) => ({
      side: name,
      pod: deletion.pod,
      gone: deletion.gone,
      total: timeText(timeOf(deletion)),
      ms: PHASES.map((phase) => deletion.phases[phase] ?? null),
    })),
  );
  const series = seen.flatMap((phase) => sides.map((side) => seriesOf(NAMES[phase], side.name, timesOf(side, phase))));
  const rows = seen.map((phase) => [
    NAMES[phase],
    ...sides.map((side) => medianText(timesOf(side, phase), side.deletions.length)),
  ]);
  return openUnlessPassed(result, accountOf(first), [
    figure({ kind: 'phases', phases: PHASES.map((phase) => NAMES[phase]), bars }),
    html`<div class="beside">${figure({ kind: 'distributions', series })}${table(['Median of the phase', ...sides.map(({ name }) => name)], rows)}</div>`,
  ]);
}

function totalOf({ phases }: SplitDeletion): number {
  return sum(Object.values(phases));
}

function timeOf(deletion: SplitDeletion): Time {
  return { ms: totalOf(deletion), atLeast: !deletion.gone };
}

function seriesOf(name: string, side: string, ms: number[]): Series {
  const median = ms.length > 0 ? medianOf(ms).ms : undefined;
  return { name, side, ms, median: median === undefined ? undefined : { ms: median, text: duration(median) } };
}

function spread(deletions: SplitDeletion[]): SplitDeletion[] {
  const sorted = deletions.toSorted((a, b) => totalOf(b) - totalOf(a));
  if (sorted.length <= MAX_BARS) return sorted;
  return Array.from({ length: MAX_BARS }, (_, index) => sorted[Math.round((index * (sorted.length - 1)) / (MAX_BARS - 1))]!);
}

function medianText(times: number[], deletions: number): string {
  if (times.length === 0) return '–';
  return `${duration(medianOf(times).ms)}${times.length < deletions ? `, in ${times.length} of ${deletions}` : ''}`;
}

/** One line that can stand for the figures. */
function accountOf({ deletions }: Side): string {
  const spentOn = (phase: Phase): number => sum(deletions, ({ phases }) => phases[phase]);
  const longest = greatest(PHASES, spentOn)!;
  const stuck = deletions.filter(({ gone }) => !gone).length;
  const count = deletions.length === 1 ? 'One deletion, of' : `${deletions.length} deletions, with a median of`;
  const share = Math.round((100 * spentOn(longest)) / (sum(deletions, totalOf) || 1));
  return [
    `${count} ${timeText(percentileOf(deletions.map(timeOf), 'p50'))}.`,
    stuck > 0 && `Not gone by the end: ${stuck}.`,
    `The longest phase, with ${share}% of the time: ${NAMES[longest]}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
