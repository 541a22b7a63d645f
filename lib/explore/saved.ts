// What a search leaves in its folder.
import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { UsageError } from '../errors.ts';
import { readRecording } from '../recording/file.ts';
import { REPORT_FILES } from '../report/store/files.ts';
import type { RunFolder } from '../report/store/run-folder.ts';
import { cannotRead, type JsonFile, readJson } from '../report/store/saved-files.ts';
import { bugReportOf } from './bug-report.ts';
import { type Exploration, explorationSchema, type Finding, FINDINGS_FILE } from './findings.ts';
import { explorationPage } from './page.ts';
import { progressSchema } from './search.ts';
import { specFileOf } from './spec-file.ts';

export const PROGRESS_FILE = 'search.json';
const MAX_VALUES = 2_000_000;

/** `agent` is a checksum of the programs and their configuration. */
const resumableSchema = explorationSchema
  .pick({ schemaVersion: true, seed: true, shard: true, startedAt: true, durationMs: true })
  .extend({ agent: z.string(), ...progressSchema.shape });

export type Resumable = z.infer<typeof resumableSchema>;

async function read<Data>(dir: string, file: Omit<JsonFile<Data>, 'maxValues'>): Promise<Data> {
  try {
    return (await readJson<Data>({ dir, root: await realpath(dir) }, { ...file, maxValues: MAX_VALUES })).data;
  } catch (error) {
    throw new UsageError(cannotRead(join(dir, file.name), error));
  }
}

export function readProgress(dir: string): Promise<Resumable> {
  return read(dir, { name: PROGRESS_FILE, what: 'the progress of a search', schema: resumableSchema });
}

export function readExploration(dir: string): Promise<Exploration> {
  return read(dir, { name: FINDINGS_FILE, what: 'the findings of a search', schema: explorationSchema });
}

export async function writeProgress(folder: RunFolder, exploration: Exploration, progress: Resumable): Promise<void> {
  await folder.write(PROGRESS_FILE, JSON.stringify(progress));
  await folder.write(FINDINGS_FILE, `${JSON.stringify(exploration, null, 2)}\n`);
}

export async function writeReports(
  folder: RunFolder,
  exploration: Exploration,
  commandFor: (finding: Finding) => string,
): Promise<void> {
  for (const finding of exploration.findings) {
    const entries = await readRecording(join(folder.dir, finding.recording));
    await folder.write(finding.spec, specFileOf(finding, exploration.agent));
    await folder.write(finding.bugReport, bugReportOf(finding, exploration, entries, commandFor(finding)));
  }
  await folder.write(REPORT_FILES.html, await explorationPage(exploration, folder.dir, commandFor));
}
