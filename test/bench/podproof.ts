import { existsSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaNode, type ResultPromise } from 'execa';
import { readSavedRun } from '../../lib/report/store/saved-run.ts';
import { onAgents } from './clusters.ts';
import type { Bench } from './measure.ts';
import { peakRssIn, REPORT_PEAK_RSS } from './peak-rss.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** The words that choose the catalogue alone. */
export function catalogueOf({ checkout = ROOT }: Bench): string[] {
  return existsSync(join(checkout, 'suites/lifecycle')) ? ['--skip', 'lifecycle'] : [];
}

/** As a user starts it, without this process's loader. */
export function startPodproof({ signal, checkout = ROOT }: Bench, args: string[]): ResultPromise {
  return execaNode(join(checkout, 'bin/podproof.js'), args, {
    nodeOptions: REPORT_PEAK_RSS,
    ipc: false,
    cancelSignal: signal,
    forceKillAfterDelay: false,
    reject: false,
  });
}

/** Its verdicts do not matter here, but a run that was cut short measures nothing. */
export async function timedRun(bench: Bench, selection: string[], provider: 'native' | 'kind') {
  // Warms the cache.
  await onAgents(bench, provider, [{}], () => Promise.resolve());
  const out = await mkdtemp(join(bench.scratch, provider));
  const args = ['run', ...selection, '--provider', provider, ...(provider === 'kind' ? ['--private-engine'] : []), '--out', out];
  const { exitCode, message, stderr, durationMs } = await startPodproof(bench, args);
  if (exitCode === undefined || exitCode === 2) throw new Error(message);
  const { run } = await readSavedRun(out);
  if (run.interrupted) throw new Error(message);
  return { run, out, seconds: durationMs / 1000, peakBytes: peakRssIn(stderr) };
}
