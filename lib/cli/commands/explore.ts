import { resolve } from 'node:path';
import { readBaseline } from '../../report/store/baseline-file.ts';
import { UsageError } from '../../errors.ts';
import { runSearch, type SearchOptions } from '../../runner/search/run-search.ts';
import { readProgress } from '../../runner/search/saved.ts';
import { appendSummary } from '../../report/formats/summary.ts';
import { printVerdicts } from '../../report/formats/terminal.ts';
import { REPORT_FILES } from '../../report/store/files.ts';
import { planAgents, preparePair, withEnvironment, withUpgrade } from '../environment.ts';
import { type AgentOptions, agentsFrom, type WorkloadOptions } from '../options.ts';
import { exitCodeOf } from '../../judge/verdict/policy.ts';
import { manifestsFrom } from '../workloads.ts';
import { shapeOf } from '../../spec/manifests/traits.ts';

type ExploreOptions = AgentOptions & SearchOptions & WorkloadOptions & { resume?: boolean; baseline?: string; summary?: string };

export async function explore(options: ExploreOptions): Promise<number> {
  const accepting = options.baseline === undefined ? undefined : readBaseline(options.baseline);
  const earlier = options.resume ? await readProgress(options.out) : undefined;
  if (earlier && (options.seed ?? earlier.seed) !== earlier.seed)
    throw new UsageError(
      `The search in ${options.out} has the seed ${earlier.seed}. Leave out --seed, or give --out another folder.`,
    );
  if (earlier && options.shard && JSON.stringify(options.shard) !== JSON.stringify(earlier.shard))
    throw new UsageError(`The search in ${options.out} is of another shard. Leave out --shard, or give --out another folder.`);
  const shapes = (await manifestsFrom(options))?.workloads.map(({ spec }) => shapeOf(spec));
  const asked = agentsFrom(options);
  return withEnvironment(options, { agents: asked, rounds: Infinity }, async (environment) => {
    const { provider } = environment;
    const plans = await planAgents(environment, asked);
    const pair = await withUpgrade(provider, plans, await preparePair(provider, plans, { ...options, workload: undefined }));
    const run = await runSearch(environment, pair, { ...options, earlier, accepting, shapes }, printVerdicts);
    console.log(`Report: ${resolve(options.out, REPORT_FILES.html)}`);
    if (options.summary !== undefined) await appendSummary(options.summary, [run]);
    return exitCodeOf(run);
  });
}
