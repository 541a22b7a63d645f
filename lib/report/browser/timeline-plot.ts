import { axisX, dot, gridX, rect, ruleX, ruleY, text } from '@observablehq/plot';
import { scaleLinear } from 'd3-scale';
import { timeOfDay } from '../evidence/figures.ts';
import { fitted, seconds, svgPlot } from './dom.ts';
import { type Label, labelsOf } from './labels.ts';
import { type Layout, type Placed, ROW_PX, type Stretch } from './rows.ts';

export const AXIS_PX = 22;
const NARROW_PX = 620;
/** A call of a millisecond must still be seen. */
const THINNEST_PX = 2.5;

export interface View {
  layout: Layout;
  domain: [number, number];
  width: number;
  /** What happened at zero. */
  zero: string;
  /** The time of day then, on the upper side. */
  zeroAt?: number;
}

/** The left and the right edge of the time axis. */
export function edgesOf(width: number): [number, number] {
  return [width < NARROW_PX ? 116 : 215, width - 12];
}

const HALO = { fill: 'currentColor', stroke: 'var(--card)', strokeWidth: 2.5, strokeOpacity: 0.7, textAnchor: 'start' } as const;

const colourOf = ({ tone }: Placed): string => `var(--${tone})`;
const middleOf = ({ top, bottom }: Omit<Stretch, 'text'>): number => (top + bottom) / 2;

function symbolOf({ tone, row, pod }: Placed): string {
  if (tone === 'bad') return 'times';
  return row === pod && tone === 'plain' ? 'triangle' : tone === 'quiet' ? 'circle' : 'diamond';
}

export function timelinePlot({ layout, domain, width, zero, zeroAt }: View): Element {
  const [left, right] = edgesOf(width);
  const xOf = scaleLinear(domain, [left, right]);
  const narrow = width < NARROW_PX;
  const inView = (t: number): boolean => t >= domain[0] && t <= domain[1];
  const rows = layout.rows.map((row) => row.filter(({ start, end = start }) => end >= domain[0] && start <= domain[1]));
  const marks = rows.flat();
  const inset = ({ top, bottom }: Placed): number => Math.min(2, (bottom - top) / 8);
  const thinnestMs = xOf.invert(THINNEST_PX) - xOf.invert(0);
  const deadlines = deadlinesOf(layout).filter(({ at }) => inView(at));
  const labels = rows.flatMap((row) => labelsOf(row, xOf, [left, right]));
  const asLabels = { ...HALO, className: 'labels', text: 'text', x: ({ x }: Label) => xOf.invert(x), y: 'y' };
  const points = marks.filter(({ end }) => end === undefined);
  const ticks = marks.flatMap((mark) => (mark.ticks ?? []).filter(inView).map((t) => ({ ...mark, start: t })));
  const height = layout.height + AXIS_PX + 16;
  const axis = { ticks: Math.max(3, (right - left) / 90), tickFormat: seconds, tickSize: 3 };

  const digits = domain[1] - domain[0] > 3000 ? 10 : 12;

  return svgPlot({
    ...{ width, height, marginLeft: left, marginRight: width - right, marginTop: AXIS_PX, marginBottom: height - layout.height },
    ariaLabel: `Timeline from ${seconds(domain[0])} to ${seconds(domain[1])}`,
    x: { domain, axis: null },
    y: { type: 'identity', axis: null },
    r: { type: 'identity' },
    marks: [
      gridX({ ticks: axis.ticks }),
      axisX({ ...axis, anchor: 'top', ...(zeroAt && { tickFormat: (t: number) => timeOfDay(zeroAt + t).slice(0, digits) }) }),
      axisX({ ...axis, label: `time from ${zero}`, labelArrow: false, labelOffset: 32 }),
      ruleY(layout.lanes, { y: (lane: Stretch) => lane.top - 3, insetLeft: -left, stroke: 'var(--rule)' }),
      text(layout.sides, {
        ...HALO,
        ...{ frameAnchor: 'left', dx: -left, fontWeight: 700, fontSize: narrow ? 11 : 12, y: ({ top }: Stretch) => top + 11 },
        text: (side: Stretch) => fitted(side.text, width * 0.92),
      }),
      narrow
        ? null
        : text(layout.lanes, {
            text: 'text',
            y: ({ top }: Stretch) => top + ROW_PX / 2,
            frameAnchor: 'left',
            dx: -left,
            fill: 'var(--quiet)',
          }),
      text(layout.rowNames, {
        ...{ className: 'row-names', frameAnchor: 'left', textAnchor: 'end', dx: -6, y: middleOf, title: 'text' },
        text: (row: Stretch) => fitted(row.text, left - (narrow ? 14 : 62)),
      }),
      rect(
        marks.filter(({ end }) => end !== undefined),
        {
          className: 'bands',
          x1: ({ start }: Placed) => Math.max(start, domain[0]),
          x2: ({ start, end }: Placed) => Math.min(Math.max(end!, start + thinnestMs), domain[1]),
          y1: (mark: Placed) => mark.top + inset(mark),
          y2: (mark: Placed) => mark.bottom - inset(mark),
          fill: colourOf,
          fillOpacity: ({ start, end }: Placed) => (end! - start < 3 * thinnestMs ? 0.9 : 0.35),
        },
      ),
      ruleX(ticks, {
        x: 'start',
        y1: ({ bottom }: Placed) => bottom - 6,
        y2: ({ bottom }: Placed) => bottom - 1,
        stroke: colourOf,
      }),
      ruleX(deadlines, {
        className: 'deadlines',
        x: 'at',
        y1: 'top',
        y2: 'bottom',
        strokeDasharray: '4 3',
        stroke: 'currentColor',
      }),
      dot(points, {
        ...{ x: 'start', y: middleOf, symbol: symbolOf, stroke: colourOf, fill: colourOf, fillOpacity: 0.5 },
        r: ({ top, bottom, tone }: Placed) => Math.min(tone === 'quiet' ? 2 : 3.5, (bottom - top) / 3),
        strokeWidth: ({ tone }: Placed) => (tone === 'bad' ? 2.5 : 1),
      }),
      text(deadlines, { ...HALO, text: () => 'deadline', x: 'at', y: 'top', textAnchor: 'end', dx: -4, dy: 4 }),
      text(
        labels.filter(({ goesBefore }) => !goesBefore),
        asLabels,
      ),
      text(
        labels.filter(({ goesBefore }) => goesBefore),
        { ...asLabels, textAnchor: 'end' },
      ),
    ],
  });
}

/** One line through each side: at the first deadline that the first side missed, or else at its first. */
function deadlinesOf({ rows, sides }: Layout): { at: number; top: number; bottom: number }[] {
  const timed = rows.filter((row) => row.some(({ deadline }) => deadline));
  const missed = timed.find((row) => row.some(({ tone }) => tone === 'bad' || tone === 'warn'));
  const check = (missed ?? timed[0])?.[0]?.row;
  return sides.flatMap(({ text, top, bottom }) => {
    const allowed = timed.flat().find(({ side, row, deadline }) => deadline && side === text && row === check);
    return allowed ? [{ at: allowed.end!, top: top + 18, bottom }] : [];
  });
}
