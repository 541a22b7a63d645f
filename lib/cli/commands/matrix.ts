import { basename } from 'node:path';
import { openPrograms } from '../../agent/programs/index.ts';
import { UsageError } from '../../errors.ts';
import { loadSelection } from '../../spec/catalogue/catalogue.ts';
import { MAX_RUNS } from '../../report/store/grid.ts';
import { orRefusal } from '../choose-provider.ts';
import { type Column, playGrid, type ReadyColumn, prepareColumn } from './columns.ts';
import { agentFrom, type MatrixOptions } from '../options.ts';
import { withEnvironment } from '../environment.ts';

export async function matrix(names: string[], options: MatrixOptions): Promise<number> {
  const { specs } = await loadSelection(names, options.skip);
  const everyRelease = options.kubelet.join() === 'all';
  const columns = columnsOf(everyRelease ? await openPrograms().versions('kubernetes') : options.kubelet, options);
  const agents = columns.map((column) => agentFrom(column.options));

  return withEnvironment(options, { agents, skipsRefused: everyRelease, rounds: specs.length }, async (environment) => {
    const { progress, provider } = environment;
    // A misspelt release is refused before the others are fetched.
    if (!everyRelease) await Promise.all(agents.map((agent) => provider.plan(agent)));
    const ready: ReadyColumn[] = [];
    for (const column of columns) {
      const pair = await (everyRelease ? orRefusal(prepareColumn(environment, column)) : prepareColumn(environment, column));
      if (typeof pair === 'string') progress.line(`Left out ${column.title}: ${pair}`);
      else ready.push({ ...column, pair, number: ready.length + 1 });
    }
    if (ready.length === 0) throw new UsageError('No release can run here.');
    return playGrid(environment, options, specs, ready);
  });
}

/** Each kubelet on each runtime. */
function columnsOf(kubelets: string[], options: MatrixOptions): Column[] {
  const runtimes = options.runtime ?? [undefined];
  if (kubelets.length * runtimes.length > MAX_RUNS)
    throw new UsageError(`${kubelets.length * runtimes.length} agents are too many for one matrix. Name up to ${MAX_RUNS}.`);
  return kubelets.flatMap((kubelet) =>
    runtimes.map((runtime) => ({
      title: [kubelet, runtime].flatMap((text) => (text ? [basename(text)] : [])).join('-'),
      options: { ...options, kubelet, runtime },
    })),
  );
}
