import { UsageError } from '../../errors.ts';
import { bySpec } from '../../judge/result-queries.ts';
import type { AgentReport, Run, SpecResult } from '../../judge/results.ts';

export const MAX_RUNS = 100;
/** A hundred runs of a thousand specs. */
export const MAX_CELLS = 100_000;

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

/** The grid as people read it. */
export interface FoldedGrid {
  titles: string[];
  /** A cell has the index of the run that its results are from, and is undefined if no run of its column has the spec. */
  rows: { spec: string; cells: ({ index: number; results: SpecResult[] } | undefined)[] }[];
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

/** Runs of one agent that have no spec in common share a column, as when matrices of different specs are merged. */
export function foldedGridOf(runs: Run[]): FoldedGrid {
  const rows = gridOf(runs);
  const identities = runs.map((run) => JSON.stringify([identityOf(run), run.agent?.label]));
  const fit = (a: number, b: number): boolean =>
    identities[a] === identities[b] && !rows.some(({ cells }) => cells[a]!.length > 0 && cells[b]!.length > 0);
  const columns: number[][] = [];
  for (const index of runs.keys()) {
    const column = columns.find((members) => members.every((member) => fit(member, index)));
    if (column) column.push(index);
    else columns.push([index]);
  }
  return {
    titles: columnTitles(
      columns.map(([first]) => runs[first!]!),
      columns.map((members) => members.map((index) => index + 1)),
    ),
    rows: rows.map(({ spec, cells }) => ({
      spec,
      cells: columns.map((members) =>
        members.map((index) => ({ index, results: cells[index]! })).find(({ results }) => results.length > 0),
      ),
    })),
  };
}

/** Runs that agree in this ran the same programs, with the same profile or on the same node, by the same rules. */
export function identityOf({ command, provider, agent, reference, strict, failOn }: Run): string {
  return JSON.stringify([command, provider, [agent, reference].map((each) => each && agentIdentity(each)), strict, failOn]);
}

/** Only the label names a profile or a node. The programs' paths in it may differ from one machine to the next. */
function agentIdentity({ label, kubelet, runtime }: AgentReport): unknown[] {
  return [kubelet.sha256, runtime.sha256, label.replace(kubelet.asked, '').replace(runtime.asked, '')];
}

/** The fewest words that tell each column from the others: the kubelet, then the runtime, the provider and its runs' numbers. */
export function columnTitles(runs: Run[], numbers: number[][] = runs.map((_, index) => [index + 1])): string[] {
  const kubeletOf = ({ agent }: Run): string => agent?.kubelet.asked ?? 'proofs';
  const details = [({ agent }: Run) => agent && `on ${agent.runtime.asked}`, ({ provider }: Run) => `(${provider})`];
  const titles = runs.map((run) => {
    const peers = runs.filter((other) => kubeletOf(other) === kubeletOf(run));
    const telling = details.filter((detail) => peers.some((peer) => detail(peer) !== detail(run)));
    return [kubeletOf(run), ...telling.flatMap((detail) => detail(run) ?? [])].join(' ');
  });
  return titles.map((title, index) =>
    titles.indexOf(title) === titles.lastIndexOf(title) ? title : `${title} (run ${numbers[index]!.join('+')})`,
  );
}
