import { groups, min } from 'd3-array';
import { type Lane, LANES, type Mark, type TimelineSide } from '../evidence/figures.ts';

export const ROW_PX = 17;
const TITLE_PX = 32;
const LANE_GAP_PX = 6;
/** With more pods than this, their rows are too thin for names, and share this many rows' height. */
const MAX_POD_ROWS = 5;

/** A mark whose times are on the shared axis, with its place from the top. */
export interface Placed extends Mark {
  side: string;
  /** The time of day at the axis's zero, and the address of the side's log. */
  zeroAt?: number;
  log?: string;
  /** Of rows that are too thin for labels, one in the middle speaks for all. */
  labelled: boolean;
  top: number;
  bottom: number;
}

export interface Stretch {
  text: string;
  top: number;
  bottom: number;
}

export interface Layout {
  /** A list for each row. */
  rows: Placed[][];
  sides: Stretch[];
  lanes: Stretch[];
  rowNames: Stretch[];
  height: number;
}

/** Stacks the sides, their lanes and their rows. With a pod, other pods' marks are left out. */
export function layOut(sides: TimelineSide[], pod: string | undefined, top: number): Layout {
  const layout: Layout = { rows: [], sides: [], lanes: [], rowNames: [], height: top };
  for (const side of sides) {
    const sideTop = layout.height;
    layout.height += TITLE_PX;
    const shown = side.marks.filter((mark) => pod === undefined || (mark.pod ?? pod) === pod);
    for (const lane of LANES) {
      const marks = shown.filter((mark) => mark.lane === lane);
      if (marks.length > 0) addLane(layout, side, lane, marks);
    }
    layout.sides.push({ text: side.title, top: sideTop, bottom: layout.height });
  }
  return layout;
}

function addLane(layout: Layout, { title, zero, epochMs, log }: TimelineSide, lane: Lane, marks: Mark[]): void {
  const isPod = ([name, ofRow]: [string, Mark[]]): boolean => ofRow[0]!.pod === name;
  const rows = groups(marks, ({ row }) => row).sort(
    (a, b) => min(a[1], ({ start }) => start)! - min(b[1], ({ start }) => start)!,
  );
  const laneTop = layout.height;
  const add = (ofRow: Mark[], px: number, labelled = true): void => {
    const [top, bottom] = [layout.height, (layout.height += px)];
    const placed = ofRow.map((mark): Placed => {
      const [start, end, ticks] = [
        mark.start - zero,
        mark.end === undefined ? undefined : mark.end - zero,
        mark.ticks?.map((t) => t - zero),
      ];
      return { ...mark, side: title, zeroAt: epochMs && epochMs + zero, log, labelled, top, bottom, start, end, ticks };
    });
    layout.rows.push(placed.sort((a, b) => a.start - b.start));
  };

  const pods = rows.filter(isPod);
  const crowded = pods.length > MAX_POD_ROWS;
  if (crowded) {
    const px = Math.max(1, (ROW_PX * (MAX_POD_ROWS - 1)) / pods.length);
    for (const [index, [, ofRow]] of pods.entries()) add(ofRow, px, index === Math.floor(pods.length / 2));
    layout.rowNames.push({ text: `${pods.length} pods`, top: laneTop, bottom: layout.height });
  }
  for (const [name, ofRow] of [...(crowded ? [] : pods), ...rows.filter((row) => !isPod(row))]) {
    add(ofRow, ROW_PX);
    layout.rowNames.push({ text: name, top: layout.height - ROW_PX, bottom: layout.height });
  }
  layout.lanes.push({ text: lane, top: laneTop, bottom: layout.height });
  layout.height += LANE_GAP_PX;
}
