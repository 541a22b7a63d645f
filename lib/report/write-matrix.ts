import { failedIds } from '../results/failed-checks.ts';
import { SCHEMA_VERSION, type Verdict } from '../results/schema.ts';
import { MATRIX_FILE, REPORT_FILES, RUNS_FOLDER } from './files.ts';
import { gridOf, type NamedRun } from './grid.ts';
import { mergedHtmlReport } from './html/merged-page.ts';
import { mergedJunitXml } from './junit.ts';
import type { RunFolder } from './run-folder.ts';

export interface Matrix {
  schemaVersion: typeof SCHEMA_VERSION;
  columns: { folder: string; provider: string; agent: NamedRun['run']['agent'] }[];
  /** A cell for each column. */
  rows: { spec: string; cells: { verdict: Verdict; failed: string[]; durationMs: number }[] }[];
}

export function matrixOf(named: NamedRun[]): Matrix {
  return {
    schemaVersion: SCHEMA_VERSION,
    columns: named.map(({ name, run: { provider, agent } }) => ({ folder: `${RUNS_FOLDER}/${name}`, provider, agent })),
    rows: gridOf(named.map(({ run }) => run)).map(({ spec, cells }) => ({
      spec,
      cells: cells.flat().map(({ verdict, checks, durationMs }) => ({
        verdict,
        failed: failedIds(checks),
        durationMs,
      })),
    })),
  };
}

/** The grid of runs of the same specs that lie under `runs/`. `more` adds fields to its JSON. */
export async function writeMatrix(folder: RunFolder, headline: string, named: NamedRun[], more: object = {}): Promise<void> {
  await folder.write(MATRIX_FILE, `${JSON.stringify({ ...matrixOf(named), ...more }, null, 2)}\n`);
  await folder.write(REPORT_FILES.junit, mergedJunitXml(named, []));
  await folder.write(REPORT_FILES.html, mergedHtmlReport(headline, named, [], [REPORT_FILES.allure, MATRIX_FILE]));
}
