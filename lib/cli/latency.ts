import { UsageError } from '../errors.ts';
import type { Fault } from '../faults/fault.ts';
import { latencyResult, playLatency } from '../harness/latency-judge.ts';
import { percentilesOf, samplesOf, type TimedRound } from '../harness/latency-rounds.ts';
import { latencyRound, type Load } from '../harness/latency-spec.ts';
import { skipReason } from '../harness/needs.ts';
import { emptyResult } from '../harness/result.ts';
import type { Site } from '../node/provider.ts';
import { type LatencyReport, latencyTable, writeLatency } from '../report/latency.ts';
import { printVerdicts } from '../report/terminal.ts';
import { exitCodeOfAll } from '../results/outcome.ts';
import { SCHEMA_VERSION } from '../results/schema.ts';
import { agentsOf, type Contest, referenceUse, type Reported } from './contest.ts';
import { agentsFrom, commandLine, type LatencyOptions } from './options.ts';
import { type Campaign, inSession, type Job, UNFINISHED } from './session.ts';
import { onWorkbench, planContest, prepareAll } from './workbench.ts';

export interface LatencyContest extends Contest {
  options: LatencyOptions;
  /** Applied to the agent's deletions, to try the gate itself. */
  fault?: Fault;
}

export async function latency(options: LatencyOptions): Promise<number> {
  if ((options.concurrency ?? 0) > options.pods)
    throw new UsageError(
      `--concurrency ${options.concurrency} is more than the ${options.pods} pods. Raise --pods, or lower it.`,
    );
  const asked = agentsFrom(options);

  return onWorkbench(options, { agents: asked }, async (bench) => {
    const { provider } = bench;
    const plans = await planContest(bench, asked);
    const [agent, reference] = (await prepareAll(plans)) as [Site, Site?];
    const { campaign, report } = latencyCampaign({ agent, reference, provider: provider.name, options });

    return inSession(bench, options, async (session) => {
      // A file of the user's that is in the way is refused here, before any cluster starts.
      await writeLatency(session.folder, report());
      const run = await session.conclude(session.play(campaign), async (ended) => {
        const measured = report();
        if (measured.samples.length > 0) console.log(`\n${latencyTable(measured)}`);
        printVerdicts(ended);
        await writeLatency(session.folder, measured);
      });
      return exitCodeOfAll([run]);
    });
  });
}

/** The rounds of one comparison, and the report of those that have been played. */
export function latencyCampaign(contest: LatencyContest): { campaign: Campaign; report: () => LatencyReport } {
  const { provider, options, fault } = contest;
  const { workload, pods, concurrency = pods, budget: budgets = [] } = options;
  const load: Load = { workload, pods, concurrency };
  const { spec } = latencyRound(load);
  for (const site of [contest.agent, contest.reference]) {
    const skip = site && skipReason(spec, site, provider);
    if (skip) throw new UsageError(`The workload ${workload} cannot run on ${site.agent.label}. ${skip}`);
  }

  const flags = [
    ...Object.entries({ ...load, rounds: options.rounds }).flatMap(([name, value]) => [`--${name}`, String(value)]),
    ...budgets.flatMap(({ measure, percentile, ms }) => ['--budget', `${measure}.${percentile}=${ms}ms`]),
  ];
  const reproduce = commandLine(['latency', ...flags], provider, options);
  const use = referenceUse(spec, contest);
  const reported: Reported = {};
  let rounds: TimedRound[] = [];
  let result = emptyResult(spec, reproduce, 'inconclusive', UNFINISHED);

  const run: Job['run'] = async (play) => {
    rounds = await playLatency(options.rounds, use, async (side, number) => {
      const round = latencyRound(load, side === 'agent' ? fault : undefined);
      const outcome = await play({ spec: round.spec, side, site: contest[side]!, path: `${side}-${number}` });
      if (outcome.agent.kubelet.version !== undefined) reported[side] = outcome.agent;
      return { ...outcome, number, timings: round.timings() };
    });
    return (result = latencyResult(spec, reproduce, use, budgets, rounds));
  };
  const agents: Campaign['agents'] = () => agentsOf(contest, reported);
  return {
    campaign: { command: 'latency', jobs: [{ placeholder: result, seconds: 0, run }], agents },
    report: () => ({
      schemaVersion: SCHEMA_VERSION,
      provider,
      ...agents(),
      ...load,
      budgets,
      verdict: result.verdict,
      comparison: result.comparison,
      percentiles: percentilesOf(rounds),
      samples: rounds.flatMap((round) => samplesOf(round, workload)),
    }),
  };
}
