import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, type Stats } from 'node:fs';
import { lutimes, readdir, readFile, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { z } from 'zod';

const RECORD_FILE = 'record.json';
/** Files are dated back, so that a write in the same clock tick as the install still changes their stamp. */
const FILE_DATE = new Date('2000-01-01T00:00:00Z');

const fileSchema = z.object({ size: z.number(), sha256: z.string(), executable: z.boolean(), stamp: z.string() });
const recordSchema = z.object({
  source: z.enum(['conda-forge', 'debian', 'official', 'machine', 'image']),
  newestOfLine: z.boolean(),
  files: z.record(z.string(), fileSchema).refine((files) => Object.keys(files).length > 0),
});

/** What one entry of the cache holds. */
export type EntryRecord = z.infer<typeof recordSchema>;

const stampOf = (stats: Stats): string => `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
const isExecutable = (stats: Stats): boolean => (stats.mode & 0o100) !== 0;

async function hashFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

export async function describeFiles(entryDir: string): Promise<EntryRecord['files']> {
  const paths = (await readdir(entryDir, { recursive: true, withFileTypes: true }))
    .filter((file) => !file.isDirectory())
    .map((file) => join(file.parentPath, file.name));
  await Promise.all(paths.map((path) => lutimes(path, FILE_DATE, FILE_DATE)));
  const files: EntryRecord['files'] = {};
  for (const path of paths.sort()) {
    const stats = await stat(path);
    const sha256 = await hashFile(path);
    files[relative(entryDir, path)] = { size: stats.size, sha256, executable: isExecutable(stats), stamp: stampOf(stats) };
  }
  return files;
}

export async function writeRecord(entryDir: string, record: EntryRecord): Promise<void> {
  const draft = join(entryDir, `${RECORD_FILE}.${randomUUID()}`);
  await writeFile(draft, JSON.stringify(record, null, 2));
  await rename(draft, join(entryDir, RECORD_FILE));
}

/** For a change that only saves later work: a cache that cannot be written still serves. */
export async function refreshRecord(entryDir: string, record: EntryRecord): Promise<void> {
  await writeRecord(entryDir, record).catch(() => undefined);
}

async function readRecord(entryDir: string): Promise<EntryRecord | undefined> {
  try {
    return recordSchema.parse(JSON.parse(await readFile(join(entryDir, RECORD_FILE), 'utf8')));
  } catch {
    return undefined;
  }
}

/**
 * The record of an entry whose files are all as they were installed. That costs one stat a file.
 * A file is hashed only when its stamp moved, as after a write, or after CI restored the cache from an archive.
 */
export async function intactRecord(entryDir: string): Promise<EntryRecord | undefined> {
  const record = await readRecord(entryDir);
  if (!record) return undefined;
  let restamped = false;
  const intact = await Promise.all(
    Object.entries(record.files).map(async ([name, file]) => {
      const path = join(entryDir, name);
      const stats = await stat(path).catch(() => undefined);
      if (stats?.size !== file.size || isExecutable(stats) !== file.executable) return false;
      if (stampOf(stats) === file.stamp) return true;
      file.stamp = stampOf(stats);
      restamped = true;
      return (await hashFile(path).catch(() => undefined)) === file.sha256;
    }),
  );
  if (intact.includes(false)) return undefined;
  if (restamped) await refreshRecord(entryDir, record);
  return record;
}

/** A file's SHA-256 in hex: from the cache's record for an untouched program of the cache, else by reading it. */
export async function sha256Of(path: string): Promise<string> {
  const real = await realpath(path);
  const entryDir = dirname(dirname(real));
  const file = (await readRecord(entryDir))?.files[relative(entryDir, real)];
  return file?.stamp === stampOf(await stat(real)) ? file.sha256 : hashFile(real);
}
