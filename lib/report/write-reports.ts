import type { Run } from '../results/schema.ts';
import { allureReport } from './allure-report.ts';
import { REPORT_FILES } from './files.ts';
import { htmlReport } from './html/page.ts';
import { junitXml } from './junit.ts';
import type { RunFolder } from './run-folder.ts';

/** Quick enough to call after every spec. Calls may overlap: each queues its files at once, so the last call's run stays. */
export async function writeResults(folder: RunFolder, run: Run, hasAllure = true): Promise<void> {
  await Promise.all([
    folder.write(REPORT_FILES.results, `${JSON.stringify(run, null, 2)}\n`),
    folder.write(REPORT_FILES.junit, junitXml(run)),
    folder.write(
      REPORT_FILES.html,
      htmlReport(run, (path) => hasAllure || path !== REPORT_FILES.allure),
    ),
  ]);
}

/** `allureResultsDir` is the scratch folder that `runAsMochaTests` filled. It belongs outside `folder`, and its caller removes it. */
export async function writeAllure(folder: RunFolder, allureResultsDir: string): Promise<void> {
  await folder.write(REPORT_FILES.allure, await allureReport(allureResultsDir));
}
