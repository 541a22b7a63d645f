import { createInterface } from 'node:readline';
import { saysWhyItDied, shortened } from '../../recording/explain.ts';
import { openRoundFile } from '../../recording/file.ts';
import { withoutIds } from './fold.ts';
import { type Level, parseLine } from './log-format.ts';

/** Of each level. */
export const MAX_LINES = 60;
export const MAX_LINE_LENGTH = 800;
/** Of a stack dump, which runs to thousands of lines. */
const FOLLOWING_LINES = 8;
const MAX_USUAL = 1000;

export interface LogLine {
  source: string;
  /** Of its first time, from 1. */
  number: number;
  /** On the recording's clock. Absent if the recording has no time of day. */
  t?: number;
  level: Level;
  text: string;
  /** How often it came, but for its numbers and ids, and when last. */
  count: number;
  lastT?: number;
  /** It was logged before the trouble began too. */
  usual: boolean;
  /** Those that it is about, and whether a check named one of them. */
  pods: string[];
  isOfFocus: boolean;
  /** Of the clue of the spec's bug that it has, or 0. */
  weight: number;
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
  /** The pod of each id, and of each `NAMESPACE/NAME`. */
  ids: Map<string, string>;
  /** A line that is neither an error nor a warning is kept only if it is about one of these pods. */
  focus: string[];
  weightOf?: (line: string) => number;
}

/** The lines of a log that bear on a violation, with repeats folded. It reads the log once, and keeps no more than it gives. */
export async function linesAround(path: string, source: string, query: LogQuery): Promise<LogExcerpt> {
  const { epochMs, from, to, ids, focus, weightOf = () => 0 } = query;
  const kept: Record<Level, Map<string, LogLine>> = { fatal: new Map(), error: new Map(), warning: new Map(), info: new Map() };
  const usual = new Set<string>();
  let leftOut = 0;
  let t: number | undefined;
  let following = 0;
  let number = 0;
  for await (const line of createInterface(openRoundFile(path))) {
    number++;
    // A line with no header of its own has the time of the one before.
    const parsed = parseLine(line, epochMs ?? 0);
    if (parsed && epochMs !== undefined) t = parsed.epochMs - epochMs;
    const dying = saysWhyItDied(line);
    following = parsed ? 0 : dying ? FOLLOWING_LINES : following - 1;
    const level = dying ? 'fatal' : (parsed?.level ?? (following > 0 ? 'error' : 'info'));
    const text = parsed?.text ?? line;
    const isWithin = t === undefined || (t >= from && t <= to);
    if (!text.trim() || (level === 'info' && t !== undefined && t > to)) continue;
    const pods = [...new Set(text.match(/(?<=pod=")[^"]+|[0-9a-f][0-9a-f-]{7,}/g)?.flatMap((word) => ids.get(word) ?? []))];
    const isOfFocus = pods.some((pod) => focus.includes(pod));
    if (level === 'info' && !isOfFocus) continue;

    const likeness = withoutIds(text.slice(0, MAX_LINE_LENGTH)).replace(/[\d.]+/g, '0');
    if (t !== undefined && t < from && usual.size < MAX_USUAL) usual.add(likeness);
    // The line that explains a failure may come before its wait, or after.
    const weight = weightOf(text);
    if (!isWithin && weight === 0) continue;
    const before = kept[level].get(likeness);
    if (before) Object.assign(before, { count: before.count + 1, lastT: t, pods: [...new Set([...before.pods, ...pods])] });
    else if (kept[level].size >= (weight > 0 ? 2 : 1) * MAX_LINES) leftOut++;
    else {
      // A copy, since a part of a string keeps the whole chunk that was read.
      const quoted = { source, number, t, level, text: structuredClone(shortened(text, MAX_LINE_LENGTH)) };
      kept[level].set(likeness, { ...quoted, count: 1, usual: usual.has(likeness), pods, isOfFocus, weight });
    }
  }
  return { lines: Object.values(kept).flatMap((lines) => [...lines.values()]), leftOut };
}
