import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { max, sum } from 'd3-array';
import { execa } from 'execa';
import { headlineOf } from '../../../lib/report/headline.ts';
import { type Bench, type Measurement, mebibytes, MIB } from '../measure.ts';
import { peakRssIn, REPORT_PEAK_RSS } from '../peak-rss.ts';
import { catalogueOf, finishedRun, startRun } from '../podproof.ts';

const LIMIT_MIB = 400;
const SAMPLE_EVERY_MS = 500;
const HELPERS = { esbuild: /^\S+\/esbuild --service/, Allure: /\/allure\/cli\.js /, outposts: /^\S+ \S+\/outpost\.cjs$/ };

interface Process {
  pid: number;
  parent: number;
  bytes: number;
  command: string;
}

async function descendantsOf(root: number): Promise<Process[]> {
  const lines = (await execa('ps', ['-eww', '-o', 'pid=,ppid=,rss=,args='], { lines: true })).stdout;
  const all = lines.map((line): Process => {
    const [pid, parent, kibibytes, ...words] = line.trim().split(/\s+/);
    return { pid: Number(pid), parent: Number(parent), bytes: Number(kibibytes) * 1024, command: words.join(' ') };
  });
  const under = (pid: number): Process[] =>
    all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...under(child.pid)]);
  return under(root);
}

export async function memory(bench: Bench): Promise<Measurement> {
  const out = join(bench.scratch, 'run');
  const child = startRun(bench, catalogueOf(bench), out, { nodeOptions: REPORT_PEAK_RSS });
  const snapshots: Process[][] = [];
  do snapshots.push(await descendantsOf(child.pid!));
  while (!(await Promise.race([child, sleep(SAMPLE_EVERY_MS)])));
  const run = await finishedRun(child, out);
  const peakBytes = peakRssIn((await child).stderr);

  const helpers = Object.entries(HELPERS).map(([name, pattern]) => {
    const seen = snapshots.map((processes) => processes.filter(({ command }) => pattern.test(command)).map(({ bytes }) => bytes));
    return { name, count: max(seen, ({ length }) => length)!, peakBytes: max(seen, (sizes) => sum(sizes))! };
  });
  return {
    figures: [
      {
        name: "The harness's own peak memory for the whole catalogue",
        value: mebibytes(peakBytes),
        target: `under ${LIMIT_MIB} MiB`,
        met: peakBytes < LIMIT_MIB * MIB,
      },
    ],
    details: [
      `in ${Math.round(run.durationMs / 1000)} s, ${headlineOf(run)}`,
      ...helpers.map(({ name, count, peakBytes }) => `not counted: ${name}, ${mebibytes(peakBytes)} in up to ${count} at once`),
    ],
    samples: { peakBytes, helpers, runMs: run.durationMs },
  };
}
