import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError } from '../../errors.ts';
import { type Run, runSchema } from '../../judge/results.ts';
import { explorationSchema } from '../search/findings.ts';
import { runOfSearch } from '../search/results.ts';
import { FINDINGS_FILE, isOfRound, jsonOf, MANIFEST_FILE, REPORT_FILES, SPECS_FOLDER } from './files.ts';
import { isPlainRelativePath, readManifest } from './manifest.ts';
import { allurePages, cannotRead, gather, type Gathered, isMissing, namesIn, readJson, type Source } from './saved-files.ts';

/** A spec's result has some hundreds of values. */
const RESULTS = { name: REPORT_FILES.results, what: 'the results of a run', schema: runSchema, maxValues: 200_000 };
export const FINDINGS = {
  name: FINDINGS_FILE,
  what: 'the findings of a search',
  schema: explorationSchema,
  maxValues: 2_000_000,
};
const WRITTEN_ANEW: string[] = [REPORT_FILES.results, REPORT_FILES.junit, REPORT_FILES.html];

export interface SavedRun extends Gathered {
  run: Run;
  /** results.json as it was, with the fields of later releases. */
  json: Buffer;
}

/**
 * Reads a run's folder, which may come from anywhere. A UsageError names the file and the cause.
 * A run within a grid has no manifest of its own, and is given its part of the grid's as `written`.
 */
export async function readSavedRun(dir: string, written?: string[]): Promise<SavedRun> {
  // The first searches wrote no results.json.
  const isOldSearch = !existsSync(join(dir, RESULTS.name)) && existsSync(join(dir, FINDINGS.name));
  try {
    const source = { dir, root: await realpath(dir) };
    const ofSearch = isOldSearch && runOfSearch((await readJson(source, FINDINGS)).data);
    const { data: run, json } = ofSearch ? { data: ofSearch, json: jsonOf(ofSearch) } : await readJson<Run>(source, RESULTS);
    const others = await otherFiles(source, written ?? (await writtenFiles(source)));
    const ofFindings = run.results.flatMap(({ files = [] }) =>
      files.filter((path) => isPlainRelativePath(path) && isOfRound(path)),
    );
    return { run, json, ...(await gather(source, namedFiles(run), [...others, ...ofFindings])) };
  } catch (error) {
    const advice = isMissing(error) && !written ? ' Name the folder that a run wrote, as its --out did.' : '';
    throw new UsageError(`${cannotRead(join(dir, (isOldSearch ? FINDINGS : RESULTS).name), error)}${advice}`);
  }
}

/** What podproof wrote in the folder, as against the user's own files there. */
export async function writtenFiles({ root }: Source): Promise<string[]> {
  const entries = await readManifest(join(root, MANIFEST_FILE)).catch(() => undefined);
  return (entries ?? []).map(({ path }) => path);
}

function namedFiles(run: Run): Set<string> {
  const rounds = run.results.flatMap((result) => result.rounds);
  const named = new Set(rounds.flatMap(({ recording, logs }) => (recording ? [recording, ...logs] : logs)));
  const stray = [...named].find((path) => !isPlainRelativePath(path) || !isOfRound(path));
  if (stray !== undefined)
    throw new Error(`it names ${JSON.stringify(stray.slice(0, 200))}, which is not within ${SPECS_FOLDER}/`);
  return named;
}

/** CI servers leave hidden files such as the manifest out of an artefact, so the reports are also known by their names. */
async function otherFiles(source: Source, written: string[]): Promise<string[]> {
  const byName = [...(await allurePages(source)), ...(await namesIn(source.root, /^(latency\.(json|csv)|findings\.json)$/))];
  return [
    ...byName,
    ...written.filter((path) => !WRITTEN_ANEW.includes(path) && !path.endsWith('.log.html') && !path.startsWith('.')),
  ];
}
