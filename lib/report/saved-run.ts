import { access, constants, readFile, realpath, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { messageOf, UsageError } from '../errors.ts';
import { type Run, runSchema, SCHEMA_VERSION } from '../results/schema.ts';
import { REPORT_FILES, SPECS_FOLDER } from './files.ts';
import { isPlainRelativePath } from './manifest.ts';

/** A spec's result is some kilobytes, in some hundreds of values. */
export const MAX_RESULTS_BYTES = 16 * 2 ** 20;
const MAX_VALUES = 200_000;
/** Of a run's recordings and logs together. A round leaves some megabytes. */
export const MAX_FILES_BYTES = 4 * 2 ** 30;
const FILES_NAMED = 3;

export interface SavedRun {
  run: Run;
  /** results.json as it was, with the fields of later releases. */
  json: Buffer;
  /** The real paths of the recordings, the logs and the Allure report that are there, by their paths within the folder. */
  files: Map<string, string>;
  /** Why some of the files that the results name are not among those. */
  problem?: string;
}

/** Reads a run's folder, which may come from anywhere. A UsageError names the file and the cause. */
export async function readSavedRun(dir: string): Promise<SavedRun> {
  const file = join(dir, REPORT_FILES.results);
  try {
    const root = await realpath(dir);
    const { path, size } = await fileWithin(root, REPORT_FILES.results);
    if (size > MAX_RESULTS_BYTES) throw new Error(`it is larger than the limit of ${MAX_RESULTS_BYTES / 2 ** 20} MiB`);
    const json = await readFile(path);
    const run = parseRun(json.toString());
    return { run, json, ...(await filesOf(run, root, dir)) };
  } catch (error) {
    const advice = isMissing(error) ? ' Name the folder that a run wrote, as its --out did.' : '';
    throw new UsageError(`Cannot read ${file}: ${causeOf(error)}.${advice}`);
  }
}

function parseRun(text: string): Run {
  const data = parseJson(text);
  const version = (data as { schemaVersion?: unknown } | null)?.schemaVersion;
  if (typeof version === 'number' && version > SCHEMA_VERSION) {
    throw new Error(`it has schema version ${version}, and this podproof reads ${SCHEMA_VERSION}. Upgrade podproof`);
  }
  const parsed = runSchema.safeParse(data);
  if (parsed.success) return parsed.data;
  const { path, message } = parsed.error.issues[0]!;
  throw new Error(`it is not the results of a run (${[path.join('.'), message].filter(Boolean).join(': ')})`);
}

function parseJson(text: string): unknown {
  let values = 0;
  try {
    return JSON.parse(text, (_, value: unknown) => {
      if (++values > MAX_VALUES) throw new Error(`it holds more than the limit of ${MAX_VALUES} values`);
      return value;
    });
  } catch (cause) {
    // The parser's own message quotes the file, which may be anything.
    if (cause instanceof SyntaxError) throw new Error('it is cut short, or is not JSON', { cause });
    throw cause instanceof RangeError ? new Error('it is nested too deeply', { cause }) : cause;
  }
}

async function filesOf(run: Run, root: string, dir: string): Promise<Pick<SavedRun, 'files' | 'problem'>> {
  const rounds = run.results.flatMap((result) => result.rounds);
  const named = new Set(rounds.flatMap(({ recording, logs }) => (recording ? [recording, ...logs] : logs)));
  const stray = [...named].find((path) => !isPlainRelativePath(path) || !path.startsWith(`${SPECS_FOLDER}/`));
  if (stray !== undefined)
    throw new Error(`it names ${JSON.stringify(stray.slice(0, 200))}, which is not within ${SPECS_FOLDER}/`);

  const files = new Map<string, string>();
  const failures: string[] = [];
  let bytes = 0;
  for (const name of [...named, REPORT_FILES.allure]) {
    try {
      const { path, size } = await fileWithin(root, name);
      files.set(name, path);
      bytes += size;
    } catch (error) {
      // A run that was killed has no Allure report.
      if (named.has(name) || !isMissing(error)) failures.push(`Cannot read ${join(dir, name)}: ${causeOf(error)}.`);
    }
  }
  if (bytes > MAX_FILES_BYTES)
    throw new Error(`the files that it names are larger than the limit of ${MAX_FILES_BYTES / 2 ** 30} GiB`);
  const more = failures.length > FILES_NAMED ? [`And ${failures.length - FILES_NAMED} more of that run's files.`] : [];
  return { files, problem: [...failures.slice(0, FILES_NAMED), ...more].join('\n') || undefined };
}

/** A link could otherwise bring any file of this machine into a report that is then published. */
async function fileWithin(root: string, name: string): Promise<{ path: string; size: number }> {
  const path = await realpath(join(root, name));
  if (!path.startsWith(join(root, sep))) throw new Error("it is a link that leads out of the run's folder");
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error('it is not a plain file');
  await access(path, constants.R_OK);
  return { path, size: stats.size };
}

function isMissing(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '');
}

function causeOf(error: unknown): string {
  return isMissing(error) ? 'it does not exist' : messageOf(error);
}
