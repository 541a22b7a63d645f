import Table from 'cli-table3';
import { stringify } from 'csv-stringify/sync';
import { type Budget, MEASURES, type Measure, PERCENTILES, timeText } from '../../judge/checks/latency.ts';
import type { Percentiles, Round, Run, SpecResult } from '../../judge/results.ts';
import type { RunFolder } from '../store/output-folder.ts';
import { PLAIN_TABLE } from './terminal.ts';

const SAMPLE_COLUMNS = ['side', 'round', 'pod', 'workload', 'startMs', 'deletionMs', 'unfinished'] as const;

/** One pod in one round. */
export interface LatencySample {
  side: Round['side'];
  round: number;
  pod: string;
  workload: string;
  startMs: number;
  /** Null if the round ended before its deletion was asked for. */
  deletionMs: number | null;
  /** What never came. Its time is how long podproof watched. */
  unfinished: Measure | null;
}

/** `latency.json`. */
export interface LatencyReport
  extends Pick<Run, 'schemaVersion' | 'provider' | 'agent' | 'reference'>, Pick<SpecResult, 'verdict' | 'comparison'> {
  workload: string;
  pods: number;
  concurrency: number;
  budgets: Budget[];
  percentiles: Percentiles;
  samples: LatencySample[];
}

export async function writeLatency(folder: RunFolder, report: LatencyReport): Promise<void> {
  await Promise.all([
    folder.write('latency.json', `${JSON.stringify(report, null, 2)}\n`),
    folder.write('latency.csv', latencyCsv(report.samples)),
  ]);
}

export function latencyCsv(samples: LatencySample[]): string {
  return stringify(samples, { header: true, columns: SAMPLE_COLUMNS, escape_formulas: true });
}

export function latencyTable({ percentiles }: LatencyReport): string {
  const head = ['MEASURE', 'SIDE', ...PERCENTILES.map((name) => name.toUpperCase()), 'N'];
  const table = new Table({ ...PLAIN_TABLE, head, colAligns: head.map((_, column) => (column < 2 ? 'left' : 'right')) });
  for (const measure of MEASURES) {
    for (const [side, { [measure]: distribution }] of Object.entries(percentiles)) {
      if (distribution) table.push([measure, side, ...PERCENTILES.map((name) => timeText(distribution[name])), distribution.n]);
    }
  }
  return table.toString();
}
