import { realpath } from 'node:fs/promises';
import { basename, join, resolve, sep } from 'node:path';
import { messageOf, UsageError } from '../errors.ts';
import { REPORT_FILES, runFolderName, RUNS_FOLDER, SPECS_FOLDER } from '../report/files.ts';
import { MAX_RUNS } from '../report/grid.ts';
import { printable, printableLine } from '../report/printable.ts';
import { type NamedSavedRun, renderCopy, renderInPlace, renderMerged } from '../report/render-saved.ts';
import { readSavedRun } from '../report/saved-run.ts';
import { joinShards } from '../report/shards.ts';
import { appendSummary } from '../report/summary.ts';
import { titleOf } from '../report/wording.ts';
import { exitCodeOfAll, headlineOf, headlineOfAll } from '../results/outcome.ts';

export { appendSummary };

export const DEFAULT_OUT = 'reports/merged';
const UNREADABLE = 2;

/** Renders one saved run again, or merges several, and gives the exit code. */
export async function report(dirs: string[], options: { out?: string; summary?: string }): Promise<number> {
  const { out = DEFAULT_OUT, summary } = options;
  if (dirs.length === 0 || dirs.includes('')) throw new UsageError("Name each run's folder, such as reports/latest.");
  if (dirs.length > MAX_RUNS)
    throw new UsageError(`${dirs.length} folders are too many for one report. Merge up to ${MAX_RUNS}.`);
  if (out === '') throw new UsageError(`--out is empty. Give it a folder, such as ${DEFAULT_OUT}.`);

  // By real path, so that a folder named twice counts once.
  const inputs = new Map(await Promise.all(dirs.map(async (dir) => [await realPlace(dir), dir] as const)));
  const target = await realPlace(out);
  const inPlace = inputs.size === 1 && inputs.has(target);
  if (!inPlace) refuseOverlap(inputs, target);

  const { saved: read, problems } = await readAll([...inputs.values()]);
  const { saved, remarks } = inPlace ? { saved: read, remarks: [] } : joinShards(read);
  const runs = saved.map(({ run }) => run);
  const unread = { problems, runs: inputs.size - read.length };
  for (const line of [...problems, ...remarks].flatMap((problem) => printable(problem).split('\n')))
    console.error(`podproof: ${line}`);

  if (saved[0]) {
    const headline = headlineOfAll(runs, unread.runs);
    if (runs.length + unread.runs > 1) await renderMerged(out, headline, saved, problems);
    else await (inPlace ? renderInPlace : renderCopy)(out, saved[0]);
    for (const [index, run] of runs.entries()) console.log(printableLine(`${index + 1}. ${titleOf(run)}: ${headlineOf(run)}`));
    console.log(`${headline}\nReport: ${printableLine(resolve(out, REPORT_FILES.html))}`);
  }
  if (summary !== undefined) await appendSummary(summary, runs, unread);
  return problems.length > 0 ? UNREADABLE : exitCodeOfAll(runs);
}

function realPlace(dir: string): Promise<string> {
  return realpath(dir).catch(() => resolve(dir));
}

/** Writing a report starts by removing the previous one, which must not be what it is made of. */
function refuseOverlap(inputs: Map<string, string>, target: string): void {
  for (const [place, dir] of inputs) {
    if (place === target || [RUNS_FOLDER, SPECS_FOLDER].some((name) => place.startsWith(join(target, name, sep)))) {
      throw new UsageError(
        `Writing the report to ${target} would replace ${dir}, which it is made from. Give --out another folder.`,
      );
    }
  }
}

async function readAll(dirs: string[]): Promise<{ saved: NamedSavedRun[]; problems: string[] }> {
  const saved: NamedSavedRun[] = [];
  const problems: string[] = [];
  for (const dir of dirs) {
    try {
      const run = await readSavedRun(dir);
      saved.push({ ...run, name: runFolderName(saved.length + 1, basename(resolve(dir))) });
      if (run.problem) problems.push(run.problem);
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  return { saved, problems };
}
