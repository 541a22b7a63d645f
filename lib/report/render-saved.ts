import { createReadStream, createWriteStream } from 'node:fs';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf, UsageError } from '../errors.ts';
import { ALLURE_FOLDER, MATRIX_FILE, REPORT_FILES, RUNS_FOLDER } from './files.ts';
import type { NamedRun } from './grid.ts';
import { allureIndex, mergedHtmlReport } from './html/merged-page.ts';
import { drawingsOf, htmlReport } from './html/page.ts';
import { junitXml, mergedJunitXml } from './junit.ts';
import { OutputFolder } from './output-folder.ts';
import { allureOf, type Inputs } from './saved-inputs.ts';
import type { SavedRun } from './saved-run.ts';
import { matrixJson } from './write-matrix.ts';

const PAGES = [REPORT_FILES.html, REPORT_FILES.junit];

/** Writes the pages of a run again in its own folder. The results, recordings and logs stay as they are. */
export async function renderInPlace(dir: string, saved: SavedRun): Promise<void> {
  await filling(await OutputFolder.amend(dir, PAGES), (folder) => writePages(folder, '', saved));
}

export async function renderCopy(out: string, saved: SavedRun): Promise<void> {
  await filling(await OutputFolder.open(out), (folder) => writeWhole(folder, '', saved));
}

/** The same for the folder of a grid, and for each run in it. */
export async function renderGridInPlace(dir: string, headline: string, { saved, problems, onlyGrid }: Inputs): Promise<void> {
  const page = mergedHtmlReport(headline, saved, problems, [
    ...onlyGrid!.allure.keys(),
    ...(onlyGrid!.hasMatrix ? [MATRIX_FILE] : []),
  ]);
  const paths = ['', ...saved.map(folderOf)].flatMap((under) => PAGES.map((path) => posix.join(under, path)));
  await filling(await OutputFolder.amend(dir, paths), async (folder) => {
    for (const each of saved) await writePages(folder, folderOf(each), each);
    await folder.write(REPORT_FILES.junit, mergedJunitXml(saved, problems));
    await folder.write(REPORT_FILES.html, page);
  });
}

export async function renderMerged(out: string, headline: string, inputs: Inputs): Promise<void> {
  const { saved, problems, unread, onlyGrid } = inputs;
  const allure = allureOf(inputs);
  // Before the folder is opened, so that a refusal leaves the previous report.
  const page = mergedHtmlReport(headline, saved, problems, [...allure.keys(), MATRIX_FILE]);
  await filling(await OutputFolder.open(out), async (folder) => {
    // First, so that a report which is cut short still says which runs it should have.
    await folder.write(MATRIX_FILE, matrixJson(saved, { bisect: onlyGrid?.bisect, ...(unread.length > 0 && { unread }) }));
    for (const each of saved) await writeWhole(folder, folderOf(each), each);
    await copyFiles(folder, '', allure);
    await folder.write(REPORT_FILES.junit, mergedJunitXml(saved, problems));
    await folder.write(REPORT_FILES.html, page);
  });
}

function folderOf({ name }: NamedRun): string {
  return posix.join(RUNS_FOLDER, name);
}

async function filling(folder: OutputFolder, fill: (folder: OutputFolder) => Promise<void>): Promise<void> {
  try {
    await fill(folder);
  } catch (cause) {
    throw new UsageError(`The report could not all be written to ${folder.dir}: ${messageOf(cause)}`, { cause });
  } finally {
    await folder.close();
  }
}

async function writeWhole(folder: OutputFolder, under: string, saved: SavedRun): Promise<void> {
  await folder.write(posix.join(under, REPORT_FILES.results), saved.json);
  await copyFiles(folder, under, saved.files);
  const files = new Map(saved.files);
  const ofShards = [...files.keys()].filter((path) => posix.dirname(path) === ALLURE_FOLDER);
  if (ofShards.length > 0 && !files.has(REPORT_FILES.allure)) {
    const index = posix.join(under, REPORT_FILES.allure);
    await folder.write(index, allureIndex(ofShards));
    files.set(REPORT_FILES.allure, join(folder.dir, index));
  }
  await writePages(folder, under, { ...saved, files });
}

async function copyFiles(folder: OutputFolder, under: string, files: Map<string, string>): Promise<void> {
  for (const [path, source] of files) {
    // Streamed, since copyFile would carry over the source's mode.
    const target = await folder.claim(posix.join(under, path));
    await pipeline(createReadStream(source), createWriteStream(target));
  }
}

async function writePages(folder: OutputFolder, under: string, { run, files }: SavedRun): Promise<void> {
  await folder.write(posix.join(under, REPORT_FILES.junit), junitXml(run));
  const drawings = await drawingsOf(run, (path) => files.get(path));
  const page = htmlReport(run, (path) => files.has(path), drawings);
  await folder.write(posix.join(under, REPORT_FILES.html), page);
}
