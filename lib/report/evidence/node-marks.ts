import { seconds } from '../../recording/explain.ts';
import type { Entry } from '../../recording/entry.ts';
import { entriesOf } from '../../recording/recording.ts';
import type { Mark } from './figures.ts';
import { fold, type Foldable } from './fold.ts';

/** The canary's reading from which a narrow miss is excused. */
const BUSY = 2;

/** The time that each check allowed, and when what it waited for came. */
export function checkMarks(entries: readonly Entry[], end: number): Mark[] {
  return entriesOf(entries, 'check').flatMap(({ t, id, verdict, wait }): Mark[] => {
    const place = { lane: 'Checks', row: id } as const;
    const tone = ({ pass: 'good', fail: 'bad', inconclusive: 'warn' } as const)[verdict];
    if (!wait) return [{ ...place, start: t, tone, label: verdict, detail: `The check ${id}: ${verdict}` }];
    const { what, since, deadlineMs, cameAt } = wait;
    const due = since + deadlineMs;
    const label = cameAt === undefined ? `waited in vain until ${what}` : `${what} after ${seconds(cameAt - since)}`;
    const outcome = { ...place, tone, label, detail: `${verdict}: ${label}` };
    return [
      { ...place, start: since, end: due, tone: 'quiet', deadline: true, detail: `${seconds(deadlineMs)} allowed until ${what}` },
      verdict === 'pass' ? { ...outcome, start: cameAt ?? t } : { ...outcome, start: due, end: cameAt ?? end },
    ];
  });
}

export function faultMarks(entries: readonly Entry[], end: number): Mark[] {
  const marks: Mark[] = [];
  const latest = new Map<string, Mark>();
  const targets = new Map<string, string[]>();
  for (const { t, name, stage, evidence } of entriesOf(entries, 'fault')) {
    const [kind = name, ...target] = name.split(': ');
    const ofItsKind = targets.get(kind) ?? [];
    const number = ofItsKind.indexOf(name) + 1 || ofItsKind.push(name);
    targets.set(kind, ofItsKind);
    const place = { lane: 'Faults', row: number > 1 ? `${kind} ${number}` : kind, start: t, tone: 'fault' } as const;
    if (stage === 'applied') latest.set(name, marks[marks.push({ ...place, end, label: target.join(': '), detail: name }) - 1]!);
    else if (stage === 'landed') marks.push({ ...place, detail: `${name} landed: ${evidence}` });
    else if (latest.has(name)) latest.get(name)!.end = t;
  }
  return marks;
}

/** When the kubelet and the runtime ran, each exit that nobody asked for, and when the machine was busy. */
export function processMarks(entries: readonly Entry[], end: number): Mark[] {
  const marks: Mark[] = [];
  const repeated: Foldable[] = [];
  const running = new Map<string, Mark>();
  for (const entry of entries) {
    const at = { lane: 'Processes', start: entry.t } as const;
    if (entry.kind === 'start' && ['kubelet', 'runtime'].includes(entry.service)) {
      const { service } = entry;
      running.set(service, marks[marks.push({ ...at, row: service, end, tone: 'quiet', detail: `The ${service} runs` }) - 1]!);
    } else if (entry.kind === 'exit') {
      const { service, asked, status } = entry;
      if (running.has(service)) running.get(service)!.end = entry.t;
      running.delete(service);
      const detail = `The ${service} ${asked ? 'was stopped' : 'exited unasked'}: ${status}`;
      if (asked) marks.push({ ...at, row: service, tone: 'fault', detail });
      else
        repeated.push({ ...at, row: `${service} exits`, tone: 'bad', label: status, detail, series: service, gapMs: Infinity });
    } else if (entry.kind === 'registry' && entry.status >= 400) {
      const label = `${entry.status} for ${entry.path}`;
      const detail = `The registry answers ${label}`;
      repeated.push({ ...at, row: 'registry', tone: 'warn', label, detail, series: entry.path, gapMs: Infinity });
    } else if (entry.kind === 'load' && entry.slowdown >= BUSY) {
      const detail = `The canary ran at least ${BUSY} times slower than on an idle core`;
      repeated.push({
        ...at,
        start: entry.t - 1000,
        end: entry.t,
        row: 'busy machine',
        tone: 'quiet',
        detail,
        series: '',
        gapMs: 1000,
      });
    }
  }
  return [...marks, ...fold(repeated)];
}
