import { open } from 'node:fs/promises';
import { saysWhyItDied, shortened } from '../../recording/explain.ts';
import { withoutIds, withShortIds } from './fold.ts';

/** Of each level. */
export const MAX_LINES = 60;
export const MAX_LINE_LENGTH = 400;
/** Of a stack dump, which runs to thousands of lines. */
const FOLLOWING_LINES = 8;
const MAX_USUAL = 1000;

export type Level = 'fatal' | 'error' | 'warning' | 'info';

export interface LogLine {
  source: string;
  /** On the recording's clock. Absent if the recording has no time of day. */
  t?: number;
  level: Level;
  text: string;
  /** How often it came, but for its numbers and ids, and when last. */
  count: number;
  lastT?: number;
  /** It was logged before the trouble began too. */
  usual: boolean;
}

export interface LogExcerpt {
  lines: LogLine[];
  leftOut: number;
}

export interface LogQuery {
  /** The time of day, in milliseconds, at the recording's zero. */
  epochMs?: number;
  from: number;
  to: number;
  /** A line that is neither an error nor a warning is kept only if it has one of these ids. */
  ids: Set<string>;
}

interface Parsed {
  epochMs: number;
  level: Level;
  text: string;
}

/** A line in klog's text or JSON format, or in logrus's. Nodes log in UTC. */
export function parseLine(line: string, nearEpochMs: number): Parsed | undefined {
  const klog = /^([IWEF])(\d\d)(\d\d) (\d\d:\d\d:\d\d\.\d{3})\d* +\d+ /.exec(line);
  if (klog) {
    const [head, letter, month, day, time] = klog;
    // klog leaves the year out, and a run may straddle the new year.
    const year = new Date(nearEpochMs).getUTCFullYear() + yearsTo(Number(month), nearEpochMs);
    const level = letter === 'I' ? 'info' : letter === 'W' ? 'warning' : 'error';
    return { epochMs: Date.parse(`${year}-${month}-${day}T${time}Z`), level, text: line.slice(head.length) };
  }
  const logrus = /^time="([^"]+)" level=(\w+) /.exec(line);
  if (logrus) {
    const [head, time = '', word = ''] = logrus;
    const level = /error|fatal|panic/.test(word) ? 'error' : word === 'warning' ? word : 'info';
    return { epochMs: Date.parse(time), level, text: line.slice(head.length) };
  }
  const json = /^\{"ts":([\d.]+),/.exec(line);
  return json ? { epochMs: Number(json[1]), level: /"v":\d/.test(line) ? 'info' : 'error', text: line } : undefined;
}

function yearsTo(month: number, nearEpochMs: number): number {
  return Math.round((new Date(nearEpochMs).getUTCMonth() + 1 - month) / 12);
}

/** The lines of a log that bear on a violation, with repeats folded. It reads the log once, and keeps no more than it gives. */
export async function linesAround(path: string, source: string, query: LogQuery): Promise<LogExcerpt> {
  const { epochMs, from, to, ids } = query;
  const kept: Record<Level, Map<string, LogLine>> = { fatal: new Map(), error: new Map(), warning: new Map(), info: new Map() };
  const usual = new Set<string>();
  let leftOut = 0;
  let t: number | undefined;
  let following = 0;
  for await (const line of (await open(path)).readLines()) {
    // A line with no header of its own has the time of the one before.
    const parsed = parseLine(line, epochMs ?? 0);
    if (parsed && epochMs !== undefined) t = parsed.epochMs - epochMs;
    const dying = saysWhyItDied(line);
    following = parsed ? 0 : dying ? FOLLOWING_LINES : following - 1;
    const level = dying ? 'fatal' : (parsed?.level ?? (following > 0 ? 'error' : 'info'));
    const text = parsed?.text ?? line;
    if (level === 'info' ? !text.split(/[^0-9a-f-]+/).some((word) => ids.has(word)) : !text.trim()) continue;

    const likeness = withoutIds(text.slice(0, MAX_LINE_LENGTH * 2)).replace(/[\d.]+/g, '0');
    if (t !== undefined && t < from && usual.size < MAX_USUAL) usual.add(likeness);
    if (t !== undefined && !(t >= from && t <= to)) continue;
    const before = kept[level].get(likeness);
    if (before) Object.assign(before, { count: before.count + 1, lastT: t });
    else if (kept[level].size >= MAX_LINES) leftOut++;
    else {
      const short = shortened(withShortIds(text), MAX_LINE_LENGTH);
      kept[level].set(likeness, { source, t, level, text: short, count: 1, usual: usual.has(likeness) });
    }
  }
  return { lines: Object.values(kept).flatMap((lines) => [...lines.values()]), leftOut };
}
