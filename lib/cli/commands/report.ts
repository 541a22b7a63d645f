import { join, resolve, sep } from 'node:path';
import { UsageError } from '../../errors.ts';
import { REPORT_FILES, RUNS_FOLDER, SPECS_FOLDER } from '../../report/store/files.ts';
import { MAX_RUNS } from '../../report/store/grid.ts';
import { printable, printableLine } from '../../report/printable.ts';
import { renderCopy, renderGridInPlace, renderInPlace, renderMerged } from '../../report/render-saved.ts';
import { realPlace } from '../../report/store/saved-files.ts';
import { type Inputs, readInputs } from '../../report/store/saved-inputs.ts';
import { joinShards } from '../../report/store/shards.ts';
import { appendSummary } from '../../report/formats/summary.ts';
import { bisectionSentence, titleOf } from '../../report/wording.ts';
import { exitCodeOfAll } from '../../judge/verdict/policy.ts';
import { headlineOf, headlineOfAll } from '../../report/headline.ts';

export const DEFAULT_OUT = 'reports/merged';
const UNREADABLE = 2;

/** Renders one saved run or grid again, or merges several, and gives the exit code. */
export async function report(dirs: string[], options: { out?: string; summary?: string }): Promise<number> {
  const { out = DEFAULT_OUT, summary } = options;
  if (dirs.length === 0 || dirs.includes('')) throw new UsageError("Name each run's folder, such as reports/latest.");
  if (dirs.length > MAX_RUNS)
    throw new UsageError(`${dirs.length} folders are too many for one report. Merge up to ${MAX_RUNS}.`);
  if (out === '') throw new UsageError(`--out is empty. Give it a folder, such as ${DEFAULT_OUT}.`);

  // By real path, so that a folder named twice counts once.
  const folders = new Map(await Promise.all(dirs.map(async (dir) => [await realPlace(dir), dir] as const)));
  const target = await realPlace(out);
  const inPlace = folders.size === 1 && folders.has(target);
  const read = await readInputs([...folders.values()]);
  if (!inPlace) refuseOverlap(folders, read, target);

  const { saved, remarks } = inPlace ? { saved: read.saved, remarks: [] } : joinShards(read.saved);
  const inputs = { ...read, saved };
  const { unread } = inputs;
  const problems = [...inputs.problems];
  const runs = saved.map(({ run }) => run);
  warn([...problems, ...remarks]);

  if (saved[0]) {
    const headline = headlineOfInputs(inputs);
    const isGrid = inputs.grids.length > 0 || runs.length + unread.length > 1;
    const undrawn = isGrid
      ? await (inPlace ? renderGridInPlace : renderMerged)(out, headline, inputs)
      : await (inPlace ? renderInPlace : renderCopy)(out, saved[0]);
    warn(undrawn);
    problems.push(...undrawn);
    for (const [index, run] of runs.entries()) console.log(printableLine(`${index + 1}. ${titleOf(run)}: ${headlineOf(run)}`));
    console.log(`${printableLine(headline)}\nReport: ${printableLine(resolve(out, REPORT_FILES.html))}`);
  }
  if (summary !== undefined) await appendSummary(summary, runs, { problems, runs: unread.length });
  return problems.length > 0 ? UNREADABLE : exitCodeOfAll(runs);
}

function warn(messages: string[]): void {
  for (const line of messages.flatMap((message) => printable(message).split('\n'))) console.error(`podproof: ${line}`);
}

/** A bisect keeps its finding. */
function headlineOfInputs({ saved, unread, onlyGrid }: Inputs): string {
  const runs = saved.map(({ run }) => run);
  const spec = runs[0]?.results[0]?.spec;
  return onlyGrid?.bisect && spec ? bisectionSentence(spec, onlyGrid.bisect) : headlineOfAll(runs, unread.length);
}

/** Writing a report starts by removing the previous one, which must not be what it is made of. */
function refuseOverlap(folders: Map<string, string>, { grids }: Inputs, target: string): void {
  const within = grids.flatMap(({ dir, root, names }) =>
    names.map((name) => [join(root, RUNS_FOLDER, name), join(dir, RUNS_FOLDER, name)] as const),
  );
  for (const [place, dir] of [...folders, ...within]) {
    if (place === target || [RUNS_FOLDER, SPECS_FOLDER].some((name) => place.startsWith(join(target, name, sep)))) {
      throw new UsageError(
        `Writing the report to ${target} would replace ${dir}, which it is made from. Give --out another folder.`,
      );
    }
  }
}
