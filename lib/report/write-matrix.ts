import { failedIds } from '../judge/result-queries.ts';
import { outcomeOf, VERDICTS_WORST_FIRST } from '../judge/verdict/policy.ts';
import { SCHEMA_VERSION, type SpecResult, type Verdict } from '../judge/results.ts';
import { MATRIX_FILE, REPORT_FILES, RUNS_FOLDER } from './store/files.ts';
import { gridOf, type NamedRun } from './store/grid.ts';
import { mergedHtmlReport } from './html/merged-page.ts';
import { mergedJunitXml } from './formats/junit.ts';
import type { RunFolder } from './store/output-folder.ts';

interface Cell {
  verdict: Verdict;
  failed: string[];
  durationMs: number;
}

export interface Matrix {
  schemaVersion: typeof SCHEMA_VERSION;
  columns: { folder: string; provider: string; agent: NamedRun['run']['agent'] }[];
  /** A cell for each column. Only a merged report has null ones, where a run lacks the spec. */
  rows: { spec: string; cells: (Cell | null)[] }[];
}

export function matrixOf(named: NamedRun[]): Matrix {
  return {
    schemaVersion: SCHEMA_VERSION,
    columns: named.map(({ name, run: { provider, agent } }) => ({ folder: `${RUNS_FOLDER}/${name}`, provider, agent })),
    rows: gridOf(named.map(({ run }) => run)).map(({ spec, cells }) => ({ spec, cells: cells.map(cellOf) })),
  };
}

/** `more` adds fields. */
export function matrixJson(named: NamedRun[], more: object): string {
  return `${JSON.stringify({ ...matrixOf(named), ...more }, null, 2)}\n`;
}

/** The grid of runs of the same specs that lie under `runs/`. `more` adds fields to its JSON. */
export async function writeMatrix(folder: RunFolder, headline: string, named: NamedRun[], more: object = {}): Promise<void> {
  await folder.write(MATRIX_FILE, matrixJson(named, more));
  await folder.write(REPORT_FILES.junit, mergedJunitXml(named, []));
  await folder.write(REPORT_FILES.html, mergedHtmlReport(headline, named, [], [REPORT_FILES.allure, MATRIX_FILE]));
}

/** The sides of a proof make one cell, which says whether it holds. */
function cellOf(results: SpecResult[]): Cell | null {
  const verdicts = results.map((result) => (result.proof ? outcomeOf(result) : result.verdict));
  const verdict = VERDICTS_WORST_FIRST.find((each) => verdicts.includes(each));
  const durationMs = results.reduce((sum, result) => sum + result.durationMs, 0);
  return verdict ? { verdict, failed: failedIds(results.flatMap(({ checks }) => checks)), durationMs } : null;
}
