import { UsageError } from '../errors.ts';
import { bySpec } from '../results/outcome.ts';
import type { Run, SpecResult } from '../results/schema.ts';
import { titleOf } from './wording.ts';

export const MAX_RUNS = 100;
/** A hundred runs of a thousand specs. */
const MAX_CELLS = 100_000;

export interface NamedRun {
  /** Of its folder under `runs/`. */
  name: string;
  run: Run;
}

export interface GridRow {
  spec: string;
  /** One for each run. It is empty if the run lacks the spec, and holds each side of a proof. */
  cells: SpecResult[][];
}

/** Specs against runs, in the order that they first appear. */
export function gridOf(runs: Run[]): GridRow[] {
  const columns = runs.map(({ results }) => bySpec(results));
  const specs = [...new Set(columns.flatMap((column) => [...column.keys()]))];
  if (specs.length * runs.length > MAX_CELLS) {
    throw new UsageError(`${specs.length} specs in ${runs.length} runs make over ${MAX_CELLS} cells. Merge fewer runs at once.`);
  }
  return specs.map((spec) => ({ spec, cells: columns.map((column) => column.get(spec) ?? []) }));
}

/** The fewest words that tell the runs apart: the kubelet, then the runtime, then a number and all else. */
export function columnTitles(runs: Run[]): string[] {
  const ways = [
    runs.map(({ agent }) => agent?.kubelet.asked),
    runs.map(({ agent }) => agent && `${agent.kubelet.asked} on ${agent.runtime.asked}`),
  ];
  const distinct = ways.find((titles): titles is string[] => titles.every(Boolean) && new Set(titles).size === runs.length);
  return distinct ?? runs.map((run, index) => `${index + 1}. ${titleOf(run)}`);
}
