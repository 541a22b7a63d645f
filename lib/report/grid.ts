import { UsageError } from '../errors.ts';
import { bySpec } from '../results/outcome.ts';
import type { Run, SpecResult } from '../results/schema.ts';

/** A hundred runs of a thousand specs. */
const MAX_CELLS = 100_000;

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
