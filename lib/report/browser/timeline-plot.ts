import { axisX, dot, gridX, rect, ruleX, ruleY, text } from '@observablehq/plot';
import { scaleLinear } from 'd3-scale';
import { fitted, seconds, svgPlot } from './dom.ts';
import { labelsOf } from './labels.ts';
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
}

/** The left and the right edge of the time axis. */
export function edgesOf(width: number): [number, number] {
  return [width < NARROW_PX ? 104 : 215, width - 12];
}

const colourOf = ({ tone }: Placed): string => `var(--${tone})`;
const middleOf = ({ top, bottom }: Omit<Stretch, 'text'>): number => (top + bottom) / 2;

function symbolOf({ tone, row, pod }: Placed): string {
  if (tone === 'bad') return 'times';
  return row === pod && tone === 'plain' ? 'triangle' : tone === 'quiet' ? 'circle' : 'diamond';
}

export function timelinePlot({ layout, domain, width, zero }: View): Element {
  const [left, right] = edgesOf(width);
  const xOf = scaleLinear(domain, [left, right]);
  const narrow = width < NARROW_PX;
  const inView = (t: number): boolean => t >= domain[0] && t <= domain[1];
  const rows = layout.rows.map((row) => row.filter(({ start, end = start }) => end >= domain[0] && start <= domain[1]));
  const marks = rows.flat();
  const inset = ({ top, bottom }: Placed): number => Math.min(2, (bottom - top) / 8);
  const thinnestMs = xOf.invert(THINNEST_PX) - xOf.invert(0);
  const deadlines = marks
    .filter(({ deadline, end }) => deadline && inView(end!))
    .map((mark) => ({ ...mark, sideBottom: layout.sides.find(({ text }) => text === mark.side)!.bottom }));
  const points = marks.filter(({ end }) => end === undefined);
  const ticks = marks.flatMap((mark) => (mark.ticks ?? []).filter(inView).map((t) => ({ ...mark, start: t })));
  const height = layout.height + AXIS_PX + 16;
  const halo = {
    fill: 'currentColor',
    stroke: 'var(--card)',
    strokeWidth: 2.5,
    strokeOpacity: 0.7,
    textAnchor: 'start',
  } as const;
  const axis = { ticks: Math.max(3, (right - left) / 90), tickFormat: seconds, tickSize: 3 };

  return svgPlot({
    ...{ width, height, marginLeft: left, marginRight: width - right, marginTop: AXIS_PX, marginBottom: height - layout.height },
    ariaLabel: `Timeline from ${seconds(domain[0])} to ${seconds(domain[1])}`,
    x: { domain, axis: null },
    y: { type: 'identity', axis: null },
    r: { type: 'identity' },
    marks: [
      gridX({ ticks: axis.ticks }),
      axisX({ ...axis, anchor: 'top' }),
      axisX({ ...axis, label: `time from ${zero}`, labelArrow: false, labelOffset: 32 }),
      ruleY(layout.lanes, { y: (lane: Stretch) => lane.top - 3, insetLeft: -left, stroke: 'var(--rule)' }),
      text(layout.sides, {
        ...halo,
        ...{ frameAnchor: 'left', dx: -left, fontWeight: 700, fontSize: 12, y: ({ top }: Stretch) => top + 13 },
        text: (side: Stretch) => fitted(side.text, width * 0.8),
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
        text: (row: Stretch) => fitted(row.text, left - (narrow ? 4 : 62)),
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
        x: 'end',
        y1: 'top',
        y2: 'sideBottom',
        strokeDasharray: '4 3',
        stroke: 'currentColor',
      }),
      dot(points, {
        ...{ x: 'start', y: middleOf, symbol: symbolOf, stroke: colourOf, fill: colourOf, fillOpacity: 0.5 },
        r: ({ top, bottom, tone }: Placed) => Math.min(tone === 'quiet' ? 2 : 3.5, (bottom - top) / 3),
        strokeWidth: ({ tone }: Placed) => (tone === 'bad' ? 2.5 : 1),
      }),
      text(deadlines, { ...halo, text: () => 'deadline', x: 'end', y: middleOf, textAnchor: 'end', dx: -4 }),
      text(
        rows.flatMap((row) => labelsOf(row, xOf, [left, right])),
        { ...halo, className: 'labels', text: 'text', x: ({ x }: { x: number }) => xOf.invert(x), y: 'y' },
      ),
    ],
  });
}
