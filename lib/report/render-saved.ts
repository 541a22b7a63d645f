import { createReadStream, createWriteStream } from 'node:fs';
import { posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf, UsageError } from '../errors.ts';
import { REPORT_FILES, RUNS_FOLDER } from './files.ts';
import type { NamedRun } from './grid.ts';
import { mergedHtmlReport } from './html/merged-page.ts';
import { drawingsOf, htmlReport } from './html/page.ts';
import { junitXml, mergedJunitXml } from './junit.ts';
import { OutputFolder } from './output-folder.ts';
import type { SavedRun } from './saved-run.ts';

export type NamedSavedRun = SavedRun & NamedRun;

/** Writes the pages of a run again in its own folder. The results, recordings and logs stay as they are. */
export async function renderInPlace(dir: string, saved: SavedRun): Promise<void> {
  await filling(await OutputFolder.amend(dir, [REPORT_FILES.html, REPORT_FILES.junit]), (folder) =>
    writePages(folder, '', saved),
  );
}

export async function renderCopy(out: string, saved: SavedRun): Promise<void> {
  await filling(await OutputFolder.open(out), (folder) => writeWhole(folder, '', saved));
}

export async function renderMerged(out: string, headline: string, runs: NamedSavedRun[], problems: string[]): Promise<void> {
  // Before the folder is opened, so that a refusal leaves the previous report.
  const page = mergedHtmlReport(headline, runs, problems);
  await filling(await OutputFolder.open(out), async (folder) => {
    for (const saved of runs) await writeWhole(folder, posix.join(RUNS_FOLDER, saved.name), saved);
    await folder.write(REPORT_FILES.junit, mergedJunitXml(runs, problems));
    await folder.write(REPORT_FILES.html, page);
  });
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
  for (const [path, source] of saved.files) {
    // Streamed, since copyFile would carry over the source's mode.
    const target = await folder.claim(posix.join(under, path));
    await pipeline(createReadStream(source), createWriteStream(target));
  }
  await writePages(folder, under, saved);
}

async function writePages(folder: OutputFolder, under: string, { run, files }: SavedRun): Promise<void> {
  await folder.write(posix.join(under, REPORT_FILES.junit), junitXml(run));
  const drawings = await drawingsOf(run, (path) => files.get(path));
  const page = htmlReport(run, (path) => files.has(path), drawings);
  await folder.write(posix.join(under, REPORT_FILES.html), page);
}
