// The headers of the programs' lines. The browser has this file too, so it imports nothing.

export type Level = 'fatal' | 'error' | 'warning' | 'info';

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
