import { fitted, widthOf } from './dom.ts';
import type { Placed } from './rows.ts';

const PAD_PX = 9;
/** Marks that start this close together share the first one's label. */
const NEAR_PX = 30;

export interface Label {
  text: string;
  x: number;
  y: number;
  /** `x` is then its end. */
  goesBefore: boolean;
}

/**
 * The labels of one row, each in the room that the next leaves it. A state's stays within its band. Any other runs on past its
 * mark, or stands before it where there is more room on that side.
 */
export function labelsOf(row: Placed[], xOf: (ms: number) => number, [left, right]: [number, number]): Label[] {
  const labelled = row.filter((mark) => mark.labelled && mark.label !== undefined);
  const spans = labelled.map((mark) => ({
    mark,
    from: Math.max(left, xOf(mark.start)),
    to: Math.min(right, xOf(mark.end ?? mark.start)),
  }));
  const merged: typeof spans = [];
  for (const span of spans) {
    const last = merged.at(-1);
    if (last && last.mark.label === span.mark.label && span.from - last.to < (isState(span.mark) ? 1 : NEAR_PX))
      last.to = Math.max(last.to, span.to);
    else if (!last || isState(span.mark) || isState(last.mark) || span.from - last.from > NEAR_PX) merged.push(span);
    else if (span.mark.label!.length < NEAR_PX) last.mark = { ...last.mark, label: `${last.mark.label}, ${span.mark.label}` };
  }

  let taken = left;
  return merged.flatMap(({ mark, from, to }, index) => {
    const whole = `${mark.tone === 'bad' && mark.end !== undefined ? '✗ ' : ''}${mark.label}`;
    const [after, before] = [(isState(mark) ? to : (merged[index + 1]?.from ?? right)) - from, from - taken];
    const goesBefore = !isState(mark) && mark.row !== mark.pod && widthOf(whole) + PAD_PX > after && before > after;
    const text = fitted(whole, (goesBefore ? before : after) - PAD_PX);
    if (!text || (isState(mark) && text !== whole)) return [];
    const x = goesBefore ? from - PAD_PX : from + PAD_PX;
    taken = Math.max(to, goesBefore ? x : x + widthOf(text));
    return [{ text, x, goesBefore, y: (mark.top + mark.bottom) / 2 }];
  });
}

function isState({ row, pod, end }: Placed): boolean {
  return row === pod && end !== undefined;
}
