import { access, constants, readdir, readFile, realpath, stat } from 'node:fs/promises';
import { join, resolve, sep } from 'node:path';
import type { z } from 'zod';
import { messageOf } from '../../errors.ts';
import { SCHEMA_VERSION } from '../../judge/results.ts';
import { ALLURE_FOLDER } from './files.ts';

/** A spec's result is some kilobytes. */
export const MAX_RESULTS_BYTES = 16 * 2 ** 20;
/** Of a run's recordings and logs together. A round leaves some megabytes. */
export const MAX_FILES_BYTES = 4 * 2 ** 30;
const FILES_NAMED = 3;

/** A folder that may come from anywhere. */
export interface Source {
  /** As the user named it. */
  dir: string;
  /** Its real path. No link is followed out of it. */
  root: string;
}

export interface JsonFile<Data> {
  name: string;
  /** Ends the sentence "it is not". */
  what: string;
  schema: z.ZodType<Data>;
  maxValues: number;
}

export interface Gathered {
  /** The real paths of the files that are there, by their paths within the folder. */
  files: Map<string, string>;
  /** Why some are not among those. */
  problem?: string;
}

/** Its errors give the cause, for `cannotRead`. */
export async function readJson<Data>({ root }: Source, file: JsonFile<Data>): Promise<{ data: Data; json: Buffer }> {
  const { path, size } = await fileWithin(root, file.name);
  if (size > MAX_RESULTS_BYTES) throw new Error(`it is larger than the limit of ${MAX_RESULTS_BYTES / 2 ** 20} MiB`);
  const json = await readFile(path);
  const data = parseJson(json.toString(), file.maxValues);
  const version = (data as { schemaVersion?: unknown } | null)?.schemaVersion;
  if (typeof version === 'number' && version > SCHEMA_VERSION) {
    throw new Error(`it has schema version ${version}, and this podproof reads ${SCHEMA_VERSION}. Upgrade podproof`);
  }
  const parsed = file.schema.safeParse(data);
  if (parsed.success) return { data: parsed.data, json };
  const issue = parsed.error.issues[0]!;
  throw new Error(`it is not ${file.what} (${[issue.path.join('.'), issue.message].filter(Boolean).join(': ')})`);
}

/** Finds the files. An `optional` one may be missing. */
export async function gather({ dir, root }: Source, required: Set<string>, optional: string[]): Promise<Gathered> {
  const files = new Map<string, string>();
  const failures: string[] = [];
  let bytes = 0;
  for (const name of new Set([...required, ...optional])) {
    try {
      const { path, size } = await fileWithin(root, name);
      files.set(name, path);
      bytes += size;
    } catch (error) {
      if (required.has(name) || !isMissing(error)) failures.push(cannotRead(join(dir, name), error));
    }
  }
  if (bytes > MAX_FILES_BYTES)
    throw new Error(`the files that go with it are larger than the limit of ${MAX_FILES_BYTES / 2 ** 30} GiB`);
  return { files, problem: problemOf(failures) };
}

/** One problem for all that is wrong with the files of a run. */
export function problemOf(failures: string[]): string | undefined {
  const more = failures.length > FILES_NAMED ? [`And ${failures.length - FILES_NAMED} more of that run's files.`] : [];
  return [...failures.slice(0, FILES_NAMED), ...more].join('\n') || undefined;
}

/** In the order of their numbers. None, if there is no such folder to read. */
export async function namesIn(folder: string, pattern: RegExp): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => pattern.test(name)).sort(new Intl.Collator('en', { numeric: true }).compare);
}

/** A run that was killed has none. */
export async function allurePages({ root }: Source): Promise<string[]> {
  return (await namesIn(join(root, ALLURE_FOLDER), /^(index|shard-\d+|\d+-[\w.-]*)\.html$/)).map(
    (name) => `${ALLURE_FOLDER}/${name}`,
  );
}

/** Tells folders apart, whether they exist or not. */
export function realPlace(dir: string): Promise<string> {
  return realpath(dir).catch(() => resolve(dir));
}

/** A link could otherwise bring any file of this machine into a report that is then published. */
export async function realPathWithin(root: string, name: string): Promise<string> {
  const path = await realpath(join(root, name));
  if (!path.startsWith(join(root, sep))) throw new Error("it is a link that leads out of the run's folder");
  return path;
}

export function isMissing(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '');
}

export function cannotRead(file: string, error: unknown): string {
  return `Cannot read ${file}: ${isMissing(error) ? 'it does not exist' : messageOf(error)}.`;
}

async function fileWithin(root: string, name: string): Promise<{ path: string; size: number }> {
  const path = await realPathWithin(root, name);
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error('it is not a plain file');
  await access(path, constants.R_OK);
  return { path, size: stats.size };
}

function parseJson(text: string, maxValues: number): unknown {
  let values = 0;
  try {
    return JSON.parse(text, (_, value: unknown) => {
      if (++values > maxValues) throw new Error(`it holds more than the limit of ${maxValues} values`);
      return value;
    });
  } catch (cause) {
    // The parser's own message quotes the file, which may be anything.
    if (cause instanceof SyntaxError) throw new Error('it is cut short, or is not JSON', { cause });
    throw cause instanceof RangeError ? new Error('it is nested too deeply', { cause }) : cause;
  }
}
