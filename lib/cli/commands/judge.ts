import { resolve, sep } from 'node:path';
import { readBaseline } from '../../report/store/baseline-file.ts';
import { UsageError } from '../../errors.ts';
import { appendSummary } from '../../report/formats/summary.ts';
import { printVerdicts } from '../../report/formats/terminal.ts';
import { printableLine } from '../../report/printable.ts';
import { renderCopy } from '../../report/render-saved.ts';
import { ALLURE_FOLDER, jsonOf, REPORT_FILES } from '../../report/store/files.ts';
import { realPlace } from '../../report/store/saved-files.ts';
import { exitCodeOf, isRelative, type Policy } from '../../judge/verdict/policy.ts';
import { isSameRun, judgeAgain } from '../../judge/verdict/saved.ts';
import { readOneRun, underInvariants } from './saved.ts';

export interface JudgeOptions extends Policy {
  baseline?: string;
  reference?: string;
  out: string;
  summary?: string;
}

/** Judges a saved run on other terms, with no cluster. The run's own folder stays as it is. */
export async function judge(dirs: string[], options: JudgeOptions): Promise<number> {
  const { strict, failOn, out, summary } = options;
  const target = await realPlace(out);
  for (const dir of [...dirs, ...(options.reference === undefined ? [] : [options.reference])]) {
    if (`${await realPlace(dir)}${sep}`.startsWith(`${target}${sep}`))
      throw new UsageError(`Writing the report to ${out} would replace ${dir}. Give --out another folder.`);
  }
  const saved = await readOneRun(dirs);
  const judged = await underInvariants(saved);
  const reference = options.reference === undefined ? undefined : await underInvariants(await readOneRun([options.reference]));
  if (reference && isSameRun(judged, reference))
    throw new UsageError(
      `${options.reference} holds the very run that is judged, and would explain each failure. Name another run.`,
    );
  if (isRelative(failOn) && !reference && !saved.run.reference)
    throw new UsageError(`--fail-on ${failOn} compares with a reference. Name a saved run with --reference.`);
  const baseline = options.baseline === undefined ? undefined : readBaseline(options.baseline);
  const run = judgeAgain(judged, { strict, failOn, baseline, reference });

  printVerdicts(run);
  // Allure's report is made as the specs run, and would show the verdicts of then.
  const files = new Map(
    [...saved.files].filter(([path]) => path !== REPORT_FILES.allure && !path.startsWith(`${ALLURE_FOLDER}/`)),
  );
  const undrawn = await renderCopy(out, { ...saved, run, files, json: jsonOf(run) });
  for (const problem of undrawn) console.error(`podproof: ${printableLine(problem)}`);
  console.log(`Report: ${printableLine(resolve(out, REPORT_FILES.html))}`);
  if (summary !== undefined) await appendSummary(summary, [run]);
  return exitCodeOf(run);
}
