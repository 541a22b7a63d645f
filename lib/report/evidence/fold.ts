import type { Mark } from './figures.ts';

const MAX_TICKS = 60;
/** Fewer calls that went well are separate steps, and no loop. */
const FEWEST_IN_A_LOOP = 4;

export interface Foldable extends Mark {
  /** Repeats fold within a series, as one pod's calls of one method, until one is unlike the one before. */
  series: string;
  /** The longest pause within a band. */
  gapMs: number;
}

/** Ids differ from one attempt to the next. */
export function withoutIds(text: string): string {
  return text.replace(/[0-9a-f][0-9a-f-]{11,}/g, '0');
}

/** As crictl and docker print them. */
export function withShortIds(text: string): string {
  return text.replace(/\b([0-9a-f]{12})[0-9a-f]{52}\b/g, '$1');
}

/** Makes one band of each run of like marks. They come in the order of their times within each series. */
export function fold(items: Foldable[]): Mark[] {
  const runs: Foldable[][] = [];
  const current = new Map<string, Foldable[]>();
  for (const item of items) {
    const run = current.get(item.series);
    if (run && continues(run.at(-1)!, item)) run.push(item);
    else current.set(item.series, runs[runs.push([item]) - 1]!);
  }
  const isLoop = (run: Foldable[]): boolean => run[0]!.tone !== 'plain' || run.length >= FEWEST_IN_A_LOOP;
  return runs.flatMap((run) => (isLoop(run) ? [bandOf(run)] : run.map((item) => bandOf([item]))));
}

function continues(last: Foldable, next: Foldable): boolean {
  const alike = last.row === next.row && last.tone === next.tone && withoutIds(last.detail) === withoutIds(next.detail);
  return alike && next.start - (last.end ?? last.start) <= next.gapMs;
}

function bandOf(run: Foldable[]): Mark {
  const { lane, row, start, end, tone, label, detail, pod } = run[0]!;
  const first = { lane, row, start, end, tone, label: label && withShortIds(label), detail, pod };
  if (run.length === 1) return first;
  const every = Math.ceil(run.length / MAX_TICKS);
  return {
    ...first,
    end: run.reduce((latest, item) => Math.max(latest, item.end ?? item.start), start),
    label: label && `${run.length}× ${first.label}`,
    detail: `${run.length} times: ${detail}`,
    ticks: tone === 'quiet' ? undefined : run.filter((_, index) => index % every === 0).map((item) => item.start),
  };
}
