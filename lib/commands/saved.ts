import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../errors.ts';
import { runOfSearch } from '../explore/results.ts';
import { readExploration } from '../explore/saved.ts';
import { FINDINGS_FILE } from '../report/store/files.ts';
import type { Run } from '../results/schema.ts';
import { readInputs } from '../report/store/saved-inputs.ts';
import type { SavedRun } from '../report/store/saved-run.ts';
import { joinShards } from '../report/store/shards.ts';

/** One run of `podproof run`, from its folder or from those of its shards. */
export async function readOneRun(dirs: string[]): Promise<SavedRun> {
  const { saved, problems, unread } = await readInputs(dirs);
  if (unread.length > 0 || saved.length === 0) throw new UsageError(problems.join('\n') || `${dirs.join(', ')} holds no run.`);
  const [first, ...others] = joinShards(saved).saved;
  if (others.length > 0 || first!.run.command !== 'run')
    throw new UsageError(`${dirs.join(', ')} must hold one run of podproof run, or its shards.`);
  return first!;
}

/** The findings of these folders as one run, if each holds a search. */
export async function readSearches(dirs: string[]): Promise<Run | undefined> {
  if (!dirs.every((dir) => existsSync(join(dir, FINDINGS_FILE)))) return undefined;
  const runs = await Promise.all(dirs.map(async (dir) => runOfSearch(await readExploration(dir))));
  return { ...runs[0]!, results: runs.flatMap(({ results }) => results) };
}
