import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import pLimit from 'p-limit';
import type { Run, SpecResult } from '../../judge/results.ts';
import { jsonOf, REPORT_FILES } from './files.ts';
import type { RunFolder } from './output-folder.ts';

/** A run of a few specs is small as it is, and whoever made it may want to read its files. */
const MOST_PLAIN_RECORDINGS = 20;

const filesOf = ({ rounds }: SpecResult): string[] =>
  rounds.flatMap(({ recording, logs }) => [...(recording ? [recording] : []), ...logs]);

/** Compresses the files of the specs that passed or are known, and gives the run that names them so. */
export async function packClean(folder: RunFolder, run: Run): Promise<Run> {
  const recordings = new Set(run.results.flatMap(({ rounds }) => rounds.flatMap(({ recording }) => recording ?? [])));
  if (run.search || recordings.size <= MOST_PLAIN_RECORDINGS) return run;
  const wanted = new Set(run.results.filter(({ verdict }) => verdict !== 'pass' && verdict !== 'known').flatMap(filesOf));
  const clean = new Set(run.results.flatMap(filesOf).filter((path) => !wanted.has(path) && existsSync(join(folder.dir, path))));
  const inTurn = pLimit(availableParallelism());
  const pack = async (path: string): Promise<void> =>
    pipeline(createReadStream(join(folder.dir, path)), createGzip(), createWriteStream(await folder.claim(`${path}.gz`)));
  await Promise.all([...clean].map((path) => inTurn(pack, path)));

  const packed = JSON.parse(JSON.stringify(run), (_key, value: unknown) =>
    clean.has(value as string) ? `${value as string}.gz` : value,
  ) as Run;
  // In this order, so that results.json always names files that are there.
  await folder.write(REPORT_FILES.results, jsonOf(packed));
  for (const path of clean) await rm(join(folder.dir, path));
  return packed;
}
