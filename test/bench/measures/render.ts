import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { median } from 'd3-array';
import { execaNode } from 'execa';
import type { Cost } from '../children/time-report.ts';
import { atMost, type Bench, type Measurement, mebibytes } from '../measure.ts';
import { peakRssIn, REPORT_PEAK_RSS } from '../peak-rss.ts';
import { timedRun } from '../podproof.ts';
import { repeatRun } from '../repeated-run.ts';

/** Ten deletions, and a check that the reference is known to fail, so that the page has a violation to explain. */
const SPECS = ['slow-deletion', 'pull-blocks-deletion'];
const TIMES = { empty: 0, usual: 1, tenfold: 10 };
const RENDERINGS = 5;
const CHILD = fileURLToPath(new URL('../children/time-report.ts', import.meta.url));

type Sample = Cost & { peakRss: number };

async function renderOnce({ scratch, signal }: Bench, size: string, number: number): Promise<Sample> {
  const folders = ['empty', size, `${size}-${number}`].map((name) => join(scratch, name));
  const nodeOptions = ['--expose-gc', '--import', import.meta.resolve('tsx'), ...REPORT_PEAK_RSS];
  const { ipcOutput, stderr } = await execaNode(CHILD, folders, { nodeOptions, ipc: true, cancelSignal: signal });
  return { ...(ipcOutput[0] as Cost), peakRss: peakRssIn(stderr) };
}

export async function render(bench: Bench): Promise<Measurement> {
  const { run, out: real } = await timedRun(bench, SPECS, 'native');
  const unjudged = run.results.find(({ verdict }) => verdict === 'inconclusive' || verdict === 'skipped');
  if (unjudged) throw new Error(`${unjudged.spec} gave no usual recording. ${unjudged.reason}`);
  for (const [size, times] of Object.entries(TIMES)) await repeatRun(run, real, join(bench.scratch, size), times);

  const samples = { usual: [] as Sample[], tenfold: [] as Sample[] };
  for (let number = 0; number < RENDERINGS; number++)
    for (const [size, taken] of Object.entries(samples)) taken.push(await renderOnce(bench, size, number));

  const middle = (taken: Sample[], field: keyof Sample): number => median(taken, (sample) => sample[field])!;
  const ratio = (field: keyof Sample): number => middle(samples.tenfold, field) / middle(samples.usual, field);
  return {
    figures: [
      atMost('Time to render ten times the usual recording', ratio('ms'), TIMES.tenfold, ' times'),
      atMost('Memory to render ten times the usual recording', ratio('bytes'), TIMES.tenfold, ' times'),
    ],
    details: Object.entries(samples).map(
      ([size, taken]) =>
        `${size}: ${middle(taken, 'ms').toFixed(0)} ms and ${mebibytes(middle(taken, 'bytes'))}, after a start-up of ` +
        `${middle(taken, 'startUpMs').toFixed(0)} ms; the process's peak RSS is ${mebibytes(middle(taken, 'peakRss'))}`,
    ),
    samples,
  };
}
