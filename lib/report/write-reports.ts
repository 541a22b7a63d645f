import type { Run } from '../results/schema.ts';
import { allureReport } from './allure-report.ts';
import { REPORT_FILES } from './files.ts';
import { htmlReport } from './html/page.ts';
import { junitXml } from './junit.ts';
import type { OutputFolder } from './output-folder.ts';

/** Quick enough to call after every spec. Calls may overlap: each queues its files at once, so the last call's run stays. */
export async function writeResults(folder: OutputFolder, run: Run): Promise<void> {
  await Promise.all([
    folder.write(REPORT_FILES.results, `${JSON.stringify(run, null, 2)}\n`),
    folder.write(REPORT_FILES.junit, junitXml(run)),
    folder.write(REPORT_FILES.html, htmlReport(run)),
  ]);
}

/** `allureResultsDir` is the scratch folder that `runAsMochaTests` filled. It belongs outside `folder`, and its caller removes it. */
export async function writeAllure(folder: OutputFolder, allureResultsDir: string): Promise<void> {
  await folder.write(REPORT_FILES.allure, await allureReport(allureResultsDir));
}
