import { join } from 'node:path';
import type { Run } from '../judge/results.ts';
import { allureReport } from './formats/allure-report.ts';
import { jsonOf, REPORT_FILES } from './store/files.ts';
import { type Drawings, drawingsOf, htmlReport } from './html/page.ts';
import { junitXml } from './formats/junit.ts';
import { packClean } from './store/packing.ts';
import type { RunFolder } from './store/output-folder.ts';

/** It draws nothing. Calls may overlap: each queues its files at once, so the last call's run stays. */
export async function writeResults(folder: RunFolder, run: Run, hasAllure = true): Promise<void> {
  await Promise.all([writeData(folder, run), writePage(folder, run, hasAllure)]);
}

/** The same, with the timelines and plots on the page. If they cannot be drawn, the page is written without them. */
export async function writeFinalResults(folder: RunFolder, plain: Run, hasAllure: boolean): Promise<void> {
  await writeData(folder, plain);
  const run = await packClean(folder, plain);
  let drawings: Drawings | undefined;
  try {
    drawings = await drawingsOf(
      run,
      (path) => join(folder.dir, path),
      (path, page) => folder.write(path, page),
    );
  } finally {
    await writePage(folder, run, hasAllure, drawings);
  }
}

async function writeData(folder: RunFolder, run: Run): Promise<void> {
  await Promise.all([folder.write(REPORT_FILES.results, jsonOf(run)), folder.write(REPORT_FILES.junit, junitXml(run))]);
}

function writePage(folder: RunFolder, run: Run, hasAllure: boolean, drawings?: Drawings): Promise<void> {
  const has = (path: string): boolean => hasAllure || path !== REPORT_FILES.allure;
  return folder.write(REPORT_FILES.html, htmlReport(run, has, drawings));
}

/** `allureResultsDir` is the scratch folder that `runAsMochaTests` filled. It belongs outside `folder`, and its caller removes it. */
export async function writeAllure(folder: RunFolder, allureResultsDir: string): Promise<void> {
  await folder.write(REPORT_FILES.allure, await allureReport(allureResultsDir));
}
