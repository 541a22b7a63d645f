import { open } from 'node:fs/promises';
import { shortened } from '../../checks/explain.ts';
import { withoutIds } from './fold.ts';

export const MAX_LINES = 150;
export const MAX_LINE_LENGTH = 600;
/** Of a stack dump, which runs to thousands of lines. */
const FOLLOWING_LINES = 8;

export interface LogLine {
  source: string;
  /** On the recording's clock. Absent if the recording has no time of day. */
  t?: number;
  /** A warning, an error or worse. */
  alarming: boolean;
  text: string;
  /** How often it came, but for its numbers and ids, and when last. */
  count: number;
  lastT?: number;
}

export interface LogQuery {
  /** The time of day, in milliseconds, at the recording's zero. */
  epochMs?: number;
  from: number;
  to: number;
  /** Names and ids. An ordinary line is kept only if it has one of these words. */
  words: Set<string>;
}

interface Parsed {
  epochMs?: number;
  alarming: boolean;
  text: string;
}

/** The lines of klog's text and JSON formats, and of logrus's. Others carry on from the line before. Nodes log in UTC. */
export function parseLine(line: string, nearEpochMs: number): Parsed | undefined {
  const klog = /^([IWEF])(\d\d)(\d\d) (\d\d:\d\d:\d\d\.\d{3})\d* +\d+ /.exec(line);
  if (klog) {
    const [head, level, month, day, time] = klog;
    // klog leaves the year out, and a run may straddle the new year.
    const year = new Date(nearEpochMs).getUTCFullYear();
    const distance = (epochMs: number): number => Math.abs(epochMs - nearEpochMs);
    const epochMs = [year, year + 1, year - 1]
      .map((each) => Date.parse(`${each}-${month}-${day}T${time}Z`))
      .reduce((nearest, next) => (distance(next) < distance(nearest) ? next : nearest));
    return { epochMs, alarming: level !== 'I', text: line.slice(head.length) };
  }
  const logrus = /^time="([^"]+)" level=(\w+) /.exec(line);
  if (logrus)
    return {
      epochMs: Date.parse(logrus[1]!),
      alarming: !/info|debug|trace/.test(logrus[2]!),
      text: line.slice(logrus[0].length),
    };
  const json = /^\{"ts":([\d.]+),/.exec(line);
  return json ? { epochMs: Number(json[1]), alarming: !/"v":\d/.test(line), text: line } : undefined;
}

/** The lines of a log that bear on a violation, with repeats folded. It reads the log once, and keeps no more than it gives. */
export async function linesAround(path: string, source: string, query: LogQuery): Promise<{ lines: LogLine[]; leftOut: number }> {
  const kept = [new Map<string, LogLine>(), new Map<string, LogLine>()] as const;
  let leftOut = 0;
  let t: number | undefined;
  let following = 0;
  const file = await open(path);
  for await (const line of file.readLines()) {
    let parsed = parseLine(line, query.epochMs ?? 0);
    if (parsed) {
      following = 0;
      t = query.epochMs === undefined ? undefined : parsed.epochMs! - query.epochMs;
    } else {
      if (/^(panic: |fatal error: |Error: )/.test(line)) following = FOLLOWING_LINES;
      parsed = { alarming: following-- > 0, text: line };
    }
    const { alarming, text } = parsed;
    if (t !== undefined && !(t >= query.from && t <= query.to)) continue;
    if (!text.trim() || (!alarming && !text.split(/[^a-z0-9-]+/).some((word) => query.words.has(word)))) continue;
    const short = shortened(text, MAX_LINE_LENGTH);
    const [ofItsKind, likeness] = [kept[alarming ? 0 : 1], withoutIds(short).replace(/[\d.]+/g, '0')];
    const before = ofItsKind.get(likeness);
    if (before) Object.assign(before, { count: before.count + 1, lastT: t });
    else if (ofItsKind.size < MAX_LINES) ofItsKind.set(likeness, { source, t, alarming, text: short, count: 1 });
    else leftOut++;
  }
  return { lines: kept.flatMap((lines) => [...lines.values()]), leftOut };
}
