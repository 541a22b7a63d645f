import { UsageError } from '../errors.ts';
import type { LiveNode } from '../providers/existing/cluster.ts';
import { LiveApi } from '../providers/existing/live-api.ts';
import { distinctNodes } from '../providers/existing/nodes.ts';
import { MAX_RUNS } from '../report/store/grid.ts';
import type { Environment } from '../runner/environment.ts';
import type { RunOptions } from '../runner/options.ts';
import type { Spec } from '../spec/spec.ts';
import { playGrid, prepareColumn, type ReadyColumn } from './columns.ts';

/** `run --node SELECTOR`: a grid with one node of each kind. */
export async function runOnNodes(
  environment: Environment,
  options: RunOptions,
  selection: LiveNode,
  { specs, required }: { specs: Spec[]; required: string[] },
): Promise<number> {
  const nodes = await distinctNodes(new LiveApi(selection), selection.node);
  if (nodes.length > MAX_RUNS)
    throw new UsageError(`--node matches ${nodes.length} kinds of node. Narrow it to ${MAX_RUNS} or fewer.`);
  environment.progress.line(environment.choice);
  const columns: ReadyColumn[] = [];
  for (const { name, alike } of nodes) {
    const column = { title: name, options: { ...options, node: name }, required };
    const prepared = await prepareColumn(environment, column);
    environment.progress.line(`Agent: ${prepared.agent.label}${alike > 0 ? `, for itself and ${alike} more like it` : ''}`);
    columns.push({ ...column, prepared, number: columns.length + 1 });
  }
  return playGrid(environment, options, specs, columns);
}
