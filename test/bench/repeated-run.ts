import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { max, range } from 'd3-array';
import type { Entry } from '../../lib/recording/entry.ts';
import { readRecording } from '../../lib/recording/file.ts';
import { entriesOf } from '../../lib/recording/recording.ts';
import { REPORT_FILES } from '../../lib/report/store/files.ts';
import type { Round, Run } from '../../lib/judge/results.ts';

const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/g;
const KLOG_TIME = /(?<=^[IWEF])(\d\d)(\d\d) (\d\d:\d\d:\d\d)/gm;
/** The first four digits of a pod's UID, or of a sandbox's or container's id. */
const ID_START = /(?<![\da-f]|sha256:)[\da-f]{4}(?=[\da-f]{60}\b|[\da-f]{4}(?:-[\da-f]{4}){3}-[\da-f]{12})/g;

/** Makes copies of a round's entries and logs, each as if the round had been played again straight after, on other pods. */
export class Repeater {
  /** In whole seconds, so that the fractions in a log can stay. */
  readonly spanMs: number;
  private readonly lastCall: number;
  private readonly pods: Set<string | undefined>;

  constructor(
    private readonly entries: Entry[],
    /** klog leaves it out. */
    private readonly year: number,
  ) {
    this.spanMs = Math.ceil((max(entries, ({ t }) => t) ?? 0) / 1000) * 1000;
    this.lastCall = max(entries, (entry) => ('call' in entry ? entry.call.id : undefined)) ?? 0;
    this.pods = new Set(entriesOf(entries, 'pod').map(({ pod }) => pod.metadata?.name));
  }

  recording(copy: number): Entry[] {
    const shift = copy * this.spanMs;
    return (JSON.parse(this.text(JSON.stringify(this.entries), copy)) as Entry[]).map((entry) => ({
      ...entry,
      t: entry.t + shift,
      ...(entry.kind === 'clock' && { epochMs: entry.epochMs + shift }),
      ...(entry.kind === 'check' &&
        entry.wait && {
          wait: { ...entry.wait, since: entry.wait.since + shift, cameAt: entry.wait.cameAt && entry.wait.cameAt + shift },
        }),
      ...('call' in entry && { call: { ...entry.call, id: entry.call.id + copy * this.lastCall } }),
    }));
  }

  text(text: string, copy: number): string {
    if (copy === 0) return text;
    const later = (time: string): string => new Date(Date.parse(`${time}Z`) + copy * this.spanMs).toISOString().slice(0, 19);
    return text
      .replace(ISO_TIME, later)
      .replace(KLOG_TIME, (_, month: string, day: string, time: string) =>
        later(`${this.year}-${month}-${day}T${time}`).slice(5).replace('-', '').replace('T', ' '),
      )
      .replace(ID_START, (digits) => (parseInt(digits, 16) ^ copy).toString(16).padStart(4, '0'))
      .replace(/[a-z\d-]+/g, (word) => (this.pods.has(word) ? `${word}-copy${copy}` : word));
  }
}

/** Writes a run with each round's recording and logs `times` over. With 0 they are empty. */
export async function repeatRun(original: Run, from: string, to: string, times: number): Promise<void> {
  const run = structuredClone(original);
  const read = (path: string): Promise<string> => readFile(join(from, path), 'utf8');
  const write = async (path: string, parts: string[]): Promise<void> => {
    await mkdir(dirname(join(to, path)), { recursive: true });
    await writeFile(join(to, path), parts.join(''));
  };
  const repeat = async (round: Round, recording: string): Promise<void> => {
    const repeater = new Repeater(await readRecording(join(from, recording)), new Date(run.startedAt).getUTCFullYear());
    const [header] = (await read(recording)).split('\n', 1);
    const lines = range(times).flatMap((copy) => repeater.recording(copy).map((entry) => `${JSON.stringify(entry)}\n`));
    await write(recording, [`${header}\n`, ...lines]);
    for (const path of round.logs) {
      const log = await read(path);
      await write(
        path,
        range(times).map((copy) => repeater.text(log, copy)),
      );
    }
    round.durationMs *= times;
  };
  for (const round of run.results.flatMap(({ rounds }) => rounds)) if (round.recording) await repeat(round, round.recording);
  await write(REPORT_FILES.results, [JSON.stringify(run)]);
}
