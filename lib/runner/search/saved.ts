// What a search leaves in its folder.
import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { UsageError } from '../../errors.ts';
import { readRecording } from '../../recording/file.ts';
import { FINDINGS_FILE, jsonOf } from '../../report/store/files.ts';
import { writeResults } from '../../report/write-reports.ts';
import type { RunFolder } from '../../report/store/output-folder.ts';
import { cannotRead, type JsonFile, readJson } from '../../report/store/saved-files.ts';
import { FINDINGS } from '../../report/store/saved-run.ts';
import type { Run } from '../../judge/results.ts';
import { bugReportOf, specFileOf } from '../../report/search/drafts.ts';
import { type Exploration, explorationSchema, type Finding } from '../../report/search/findings.ts';
import { progressSchema } from './search.ts';

export const PROGRESS_FILE = 'search.json';

/** `agent` is a checksum of the programs and their configuration. */
const resumableSchema = explorationSchema
  .pick({ schemaVersion: true, seed: true, shard: true, startedAt: true, durationMs: true })
  .extend({ agent: z.string(), ...progressSchema.shape });

export type Resumable = z.infer<typeof resumableSchema>;

async function read<Data>(dir: string, file: Omit<JsonFile<Data>, 'maxValues'>): Promise<Data> {
  try {
    return (await readJson<Data>({ dir, root: await realpath(dir) }, { ...file, maxValues: FINDINGS.maxValues })).data;
  } catch (error) {
    throw new UsageError(cannotRead(join(dir, file.name), error));
  }
}

export function readProgress(dir: string): Promise<Resumable> {
  return read(dir, { name: PROGRESS_FILE, what: 'the progress of a search', schema: resumableSchema });
}

export function readExploration(dir: string): Promise<Exploration> {
  return read(dir, FINDINGS);
}

export async function writeProgress(folder: RunFolder, search: Exploration, run: Run, progress: Resumable): Promise<void> {
  const isAccepted = (id: string): boolean =>
    run.results.some(({ spec, baseline }) => spec === id && baseline?.standing === 'accepted');
  const findings = search.findings.map((finding) => ({ ...finding, accepted: isAccepted(finding.id) }));
  await folder.write(PROGRESS_FILE, JSON.stringify(progress));
  await folder.write(FINDINGS_FILE, jsonOf({ ...search, findings }));
  await writeResults(folder, run, false);
}

export async function writeFindings(
  folder: RunFolder,
  search: Exploration,
  commandFor: (finding: Finding) => string,
): Promise<void> {
  for (const finding of search.findings) {
    const entries = await readRecording(join(folder.dir, finding.recording));
    await folder.write(finding.spec, specFileOf(finding, search.agent));
    await folder.write(finding.bugReport, bugReportOf(finding, search, entries, commandFor(finding)));
  }
}
