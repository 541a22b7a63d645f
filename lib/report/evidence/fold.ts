import type { Mark } from './figures.ts';

const MAX_TICKS = 60;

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

/** Makes one band of each run of like marks. They come in the order of their times within each series. */
export function fold(items: Foldable[]): Mark[] {
  const runs: Foldable[][] = [];
  const current = new Map<string, Foldable[]>();
  for (const item of items) {
    const run = current.get(item.series);
    if (run && continues(run.at(-1)!, item)) run.push(item);
    else current.set(item.series, runs[runs.push([item]) - 1]!);
  }
  return runs.map(bandOf);
}

function continues(last: Foldable, next: Foldable): boolean {
  const alike = last.row === next.row && last.tone === next.tone && withoutIds(last.detail) === withoutIds(next.detail);
  return alike && next.start - (last.end ?? last.start) <= next.gapMs;
}

function bandOf(run: Foldable[]): Mark {
  const { lane, row, start, end, tone, label, detail, pod } = run[0]!;
  const first = { lane, row, start, end, tone, label, detail, pod };
  if (run.length === 1) return first;
  const every = Math.ceil(run.length / MAX_TICKS);
  return {
    ...first,
    end: run.reduce((latest, item) => Math.max(latest, item.end ?? item.start), start),
    label: label && `${run.length}× ${label}`,
    detail: `${run.length} times: ${detail}`,
    ticks: tone === 'quiet' ? undefined : run.filter((_, index) => index % every === 0).map((item) => item.start),
  };
}
