import { existsSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaNode, type ResultPromise } from 'execa';
import { readSavedRun } from '../../lib/report/store/saved-run.ts';
import type { Run } from '../../lib/judge/results.ts';
import { onAgents } from './clusters.ts';
import type { Bench } from './measure.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** The words that choose the catalogue alone. */
export function catalogueOf({ checkout = ROOT }: Bench): string[] {
  return existsSync(join(checkout, 'suites/lifecycle')) ? ['--skip', 'lifecycle'] : [];
}

/** `podproof run` as a user starts it, without this process's loader. */
export function startRun(
  bench: Bench,
  specs: string[],
  out: string,
  { nodeOptions = [] as string[], provider = 'native' } = {},
): ResultPromise {
  const args = ['run', ...specs, '--provider', provider, ...(provider === 'kind' ? ['--private-engine'] : []), '--out', out];
  return startPodproof(bench, args, nodeOptions);
}

export function startPodproof({ signal, checkout = ROOT }: Bench, args: string[], nodeOptions: string[]): ResultPromise {
  return execaNode(join(checkout, 'bin/podproof.js'), args, {
    nodeOptions,
    ipc: false,
    cancelSignal: signal,
    forceKillAfterDelay: false,
    reject: false,
  });
}

/** Its verdicts do not matter here, but a run that was cut short measures nothing. */
export async function finishedRun(child: ResultPromise, out: string): Promise<Run> {
  const { exitCode, message } = await child;
  if (exitCode === undefined || exitCode === 2) throw new Error(message);
  const { run } = await readSavedRun(out);
  if (run.interrupted) throw new Error(message);
  return run;
}

export async function timedRun(bench: Bench, selection: string[], provider: 'native' | 'kind') {
  // Warms the cache.
  await onAgents(bench, provider, [{}], () => Promise.resolve());
  const out = await mkdtemp(join(bench.scratch, provider));
  const began = performance.now();
  const run = await finishedRun(startRun(bench, selection, out, { provider }), out);
  return { run, seconds: (performance.now() - began) / 1000 };
}
