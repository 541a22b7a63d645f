import { checkRoom, openPrograms } from '../agent/programs/index.ts';
import type { Programs } from '../agent/programs/types.ts';
import type { Plan, Provider, Site } from '../node/provider.ts';
import { nativeProvider } from '../providers/native/provider.ts';
import { interruptionSignal } from './interruption.ts';
import { openProgress, type Progress } from './progress.ts';

/** What every command that fetches or starts something works with. */
export interface Workbench {
  progress: Progress;
  signal: AbortSignal;
  programs: Programs;
  provider: Provider;
}

export async function onWorkbench<T>(work: (bench: Workbench) => Promise<T>): Promise<T> {
  const progress = openProgress(process.stderr);
  const signal = interruptionSignal(() => progress.line('Interrupted: saving the results so far, and removing the clusters.'));
  const programs = openPrograms({ signal, onProgress: progress.onFetch });
  const provider = nativeProvider(programs);
  try {
    return await work({ progress, signal, programs, provider });
  } finally {
    await provider.close();
    progress.close();
  }
}

/** Fetches what the plans need, all before any cluster starts, so that unpacking does not disturb what is timed. */
export async function prepareAll({ programs }: Workbench, plans: Plan[]): Promise<Site[]> {
  await checkRoom(
    programs,
    plans.flatMap(({ releases }) => releases),
  );
  return Promise.all(plans.map((plan) => plan.prepare()));
}
