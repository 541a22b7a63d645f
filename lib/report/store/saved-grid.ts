import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { UsageError } from '../../errors.ts';
import { SCHEMA_VERSION } from '../../judge/results.ts';
import { MATRIX_FILE, REPORT_FILES, RUNS_FOLDER } from './files.ts';
import { MAX_CELLS } from './grid.ts';
import { allurePages, cannotRead, gather, isMissing, namesIn, readJson, realPathWithin, type Source } from './saved-files.ts';
import { readSavedRun, type SavedRun, writtenFiles } from './saved-run.ts';

/** As `runFolderName` makes them. */
const RUN_NAME = /^\d+-[\w.-]*$/;
const PREFIX = `${RUNS_FOLDER}/`;

const bisectSchema = z.looseObject({ before: z.string(), after: z.string(), change: z.enum(['breaks', 'fixes']) });
const matrixSchema = z.object({
  schemaVersion: z.literal(SCHEMA_VERSION),
  columns: z
    .array(
      z.object({
        folder: z
          .string()
          .refine((path) => path.startsWith(PREFIX) && RUN_NAME.test(path.slice(PREFIX.length)), `Not a run within ${PREFIX}`),
      }),
    )
    .min(1),
  unread: z.array(z.string()).optional(),
  bisect: bisectSchema.nullish(),
});
const MATRIX = { name: MATRIX_FILE, what: 'a grid of runs', schema: matrixSchema, maxValues: MAX_CELLS * 10 };

export type Bisection = z.infer<typeof bisectSchema>;

/** The folder of a matrix, a bisect or a merged report. */
export interface SavedGrid extends Source {
  /** Of its runs' folders under `runs/`, in the order of its columns. */
  names: string[];
  /** The real paths of the Allure reports that its runs have in common, by their paths within the folder. */
  allure: Map<string, string>;
  /** Whether its matrix.json is there, and could be read. */
  hasMatrix: boolean;
  /** The paths in its manifest. */
  written: string[];
  /** Why each run is missing that could not be read when the grid was made. */
  unread: string[];
  /** With the grid's own files. */
  problems: string[];
  bisect?: Bisection | null;
}

/** Undefined unless the folder holds a grid. A killed one has its runs but no matrix.json, and so is read from `runs/`. */
export async function readSavedGrid(dir: string): Promise<SavedGrid | undefined> {
  const root = await realpath(dir).catch(() => undefined);
  const present = root === undefined ? [] : await namesIn(root, /\.json$/);
  if (root === undefined || present.includes(REPORT_FILES.results)) return undefined;

  const source = { dir, root };
  const problems: string[] = [];
  const note = (error: unknown): undefined => void (isMissing(error) || problems.push(cannotRead(join(dir, MATRIX_FILE), error)));
  const matrix = (await readJson(source, MATRIX).catch(note))?.data;
  const names =
    matrix?.columns.map(({ folder }) => folder.slice(PREFIX.length)) ?? (await namesIn(join(root, RUNS_FOLDER), RUN_NAME));
  if (names.length === 0 && !present.includes(MATRIX_FILE)) return undefined;

  const { files: allure = new Map<string, string>(), problem } =
    (await gather(source, new Set(), await allurePages(source)).catch(note)) ?? {};
  if (problem) problems.push(problem);
  return {
    ...source,
    names,
    allure,
    hasMatrix: matrix !== undefined,
    written: await writtenFiles(source),
    unread: matrix?.unread ?? [],
    problems,
    bisect: matrix?.bisect,
  };
}

/** A UsageError names the file and the cause. */
export async function readRunOf({ dir, root, written }: SavedGrid, name: string): Promise<SavedRun> {
  const folder = `${PREFIX}${name}`;
  await realPathWithin(root, folder).catch((error: unknown) => {
    throw new UsageError(cannotRead(join(dir, folder), error));
  });
  const own = written.filter((path) => path.startsWith(`${folder}/`)).map((path) => path.slice(folder.length + 1));
  return readSavedRun(join(dir, folder), own);
}
