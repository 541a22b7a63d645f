import { createReadStream, createWriteStream } from 'node:fs';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import pLimit from 'p-limit';
import { allEnded } from '../all-ended.ts';
import { messageOf, UsageError } from '../errors.ts';
import { ALLURE_FOLDER, MATRIX_FILE, REPORT_FILES, RUNS_FOLDER } from './store/files.ts';
import type { NamedRun } from './store/grid.ts';
import { logPagePath } from './html/log-page.ts';
import { allureIndex, mergedHtmlReport } from './html/merged-page.ts';
import { drawingsOf, htmlReport } from './html/page.ts';
import { junitXml, mergedJunitXml } from './formats/junit.ts';
import { OutputFolder } from './store/output-folder.ts';
import { problemOf } from './store/saved-files.ts';
import { allureOf, type Inputs } from './store/saved-inputs.ts';
import type { SavedRun } from './store/saved-run.ts';
import { matrixJson } from './write-matrix.ts';

const COPIES_AT_ONCE = 8;
const PAGES = [REPORT_FILES.html, REPORT_FILES.junit];

/** Why recordings could not be drawn, which shows only as they are read, or an Allure report not be made. Each way to render gives this. */
type Undrawn = string[];

/** Writes the pages of a run again in its own folder. The results, recordings and logs stay as they are. */
export async function renderInPlace(dir: string, saved: SavedRun): Promise<Undrawn> {
  const paths = owedAllure([saved]).length > 0 ? [...PAGES, REPORT_FILES.allure] : PAGES;
  return filling(await OutputFolder.amend(dir, [...paths, ...logPagesOf(saved)]), (folder) =>
    writeSingle(folder, saved, writePages),
  );
}

export async function renderCopy(out: string, saved: SavedRun): Promise<Undrawn> {
  return filling(await OutputFolder.open(out), (folder) => writeSingle(folder, saved, writeWhole));
}

async function writeSingle(folder: OutputFolder, saved: SavedRun, writeRun: typeof writePages): Promise<Undrawn> {
  const { made, problems } = await makeAllure(folder, owedAllure([saved]));
  return [...problems, ...(await writeRun(folder, '', saved, made))];
}

/** A command makes its Allure report last, so one that was killed has none. Gives the runs that this report should have. */
function owedAllure(saved: SavedRun[]): SavedRun[] {
  const without = saved.filter(({ files }) => ![...files.keys()].some(isAllurePage));
  return without.some(({ run }) => run.interrupted) ? without : [];
}

function logPagesOf({ run }: SavedRun): string[] {
  return [...new Set(run.results.flatMap(({ rounds }) => rounds.flatMap(({ logs }) => logs.map(logPagePath))))];
}

function isAllurePage(path: string): boolean {
  return posix.dirname(path) === ALLURE_FOLDER;
}

/** The other reports do not depend on it. */
async function makeAllure(folder: OutputFolder, saved: SavedRun[]): Promise<{ made: string[]; problems: Undrawn }> {
  if (saved.length === 0) return { made: [], problems: [] };
  try {
    // Mocha and Allure are slow to load, and seldom needed here.
    const { allureOfSaved } = await import('./formats/allure-saved.ts');
    await folder.write(REPORT_FILES.allure, await allureOfSaved(saved));
    return { made: [REPORT_FILES.allure], problems: [] };
  } catch (error) {
    return { made: [], problems: [`Cannot make the Allure report: ${messageOf(error)}`] };
  }
}

/** Writes the pages of a grid and of its runs again in its own folder. */
export async function renderGridInPlace(dir: string, headline: string, inputs: Inputs): Promise<Undrawn> {
  const { allure, hasMatrix } = inputs.onlyGrid!;
  const links = [...allure.keys(), ...(hasMatrix ? [MATRIX_FILE] : [])];
  const paths = ['', ...inputs.saved.map(folderOf)].flatMap((under) => PAGES.map((path) => posix.join(under, path)));
  paths.push(...inputs.saved.flatMap((each) => logPagesOf(each).map((path) => posix.join(folderOf(each), path))));
  if (allure.size === 0 && owedAllure(inputs.saved).length > 0) paths.push(REPORT_FILES.allure);
  return filling(await OutputFolder.amend(dir, paths), (folder) => writeGrid(folder, headline, inputs, links, writePages));
}

export async function renderMerged(out: string, headline: string, inputs: Inputs): Promise<Undrawn> {
  const { saved, unread, onlyGrid } = inputs;
  const allure = allureOf(inputs);
  // Before the folder is opened, so that the refusal of too large a grid leaves the previous report.
  const matrix = matrixJson(saved, { bisect: onlyGrid?.bisect, ...(unread.length > 0 && { unread }) });
  return filling(await OutputFolder.open(out), async (folder) => {
    // First, so that a report which is cut short still says which runs it should have.
    await folder.write(MATRIX_FILE, matrix);
    await copyFiles(folder, '', allure);
    return writeGrid(folder, headline, inputs, [...allure.keys(), MATRIX_FILE], writeWhole);
  });
}

async function writeGrid(
  folder: OutputFolder,
  headline: string,
  { saved, problems }: Inputs,
  links: string[],
  writeRun: typeof writePages,
): Promise<Undrawn> {
  const { made, problems: undrawn } = await makeAllure(folder, links.some(isAllurePage) ? [] : owedAllure(saved));
  for (const each of saved) undrawn.push(...(await writeRun(folder, folderOf(each), each)));
  const all = [...problems, ...undrawn];
  await folder.write(REPORT_FILES.junit, mergedJunitXml(saved, all));
  await folder.write(REPORT_FILES.html, mergedHtmlReport(headline, saved, all, [...made, ...links]));
  return undrawn;
}

function folderOf({ name }: NamedRun): string {
  return posix.join(RUNS_FOLDER, name);
}

async function filling(folder: OutputFolder, fill: (folder: OutputFolder) => Promise<Undrawn>): Promise<Undrawn> {
  try {
    return await fill(folder);
  } catch (cause) {
    throw new UsageError(`The report could not all be written to ${folder.dir}: ${messageOf(cause)}`, { cause });
  } finally {
    await folder.close();
  }
}

async function writeWhole(folder: OutputFolder, under: string, saved: SavedRun, made: string[] = []): Promise<Undrawn> {
  await folder.write(posix.join(under, REPORT_FILES.results), saved.json);
  await copyFiles(folder, under, saved.files);
  const files = new Map(saved.files);
  const ofShards = [...files.keys()].filter(isAllurePage);
  if (ofShards.length > 0 && !files.has(REPORT_FILES.allure)) {
    const index = posix.join(under, REPORT_FILES.allure);
    await folder.write(index, allureIndex(ofShards));
    files.set(REPORT_FILES.allure, join(folder.dir, index));
  }
  return writePages(folder, under, { ...saved, files }, made);
}

async function copyFiles(folder: OutputFolder, under: string, files: Map<string, string>): Promise<void> {
  const copy = async ([path, source]: [string, string]): Promise<void> => {
    // Streamed, since copyFile would carry over the source's mode.
    const target = await folder.claim(posix.join(under, path));
    await pipeline(createReadStream(source), createWriteStream(target));
  };
  const inTurn = pLimit(COPIES_AT_ONCE);
  await allEnded([...files].map((file) => inTurn(copy, file)));
}

/** `made` are files that the folder has besides the saved run's. */
async function writePages(folder: OutputFolder, under: string, { run, files }: SavedRun, made: string[] = []): Promise<Undrawn> {
  await folder.write(posix.join(under, REPORT_FILES.junit), junitXml(run));
  const drawings = await drawingsOf(
    run,
    (path) => files.get(path),
    (path, page) => folder.write(posix.join(under, path), page),
  );
  const page = htmlReport(run, (path) => files.has(path) || made.includes(path), drawings);
  await folder.write(posix.join(under, REPORT_FILES.html), page);
  const problem = problemOf([...drawings.evidence.values()].flatMap(({ problems }) => problems));
  return problem ? [problem] : [];
}
