import type { Budget } from '../../judge/checks/latency.ts';
import { UsageError } from '../../errors.ts';
import type { Fault } from '../../faults/fault.ts';
import { figuresOf, playLatency, withFigures } from './rounds.ts';
import { latencyRound, type Load } from './spec.ts';
import type { Workload } from './workloads.ts';
import { skipReason } from '../../spec/needs.ts';
import { emptyResult } from '../../judge/verdict/account.ts';
import type { Played } from '../../judge/verdict/inputs.ts';
import { judgeLatency, type TimedRound } from '../../judge/verdict/latency.ts';
import type { LatencyReport } from '../../report/formats/latency.ts';
import { SCHEMA_VERSION } from '../../judge/results.ts';
import type { AgentPair } from '../agent-pair.ts';
import { agentsOf, referenceUse, type Reported } from '../run-plan.ts';
import { type Job, type RunPlan, UNFINISHED } from '../session.ts';

export interface LatencyTerms {
  pods: number;
  rounds: number;
  workload: Workload;
  concurrency?: number;
  budget?: Budget[];
}

/** The rounds of one comparison, and the report of those that have been played. `fault` tries the gate itself. */
export function planLatency(
  pair: AgentPair,
  options: LatencyTerms,
  fault?: Fault,
): { runPlan: RunPlan; report: () => LatencyReport } {
  const { provider } = pair;
  const { workload, pods, concurrency = pods, budget: budgets = [] } = options;
  const load: Load = { workload, pods, concurrency };
  const { spec } = latencyRound(load);
  for (const prepared of [pair.agent, pair.reference]) {
    const skip = prepared && skipReason(spec, prepared, provider);
    if (skip) throw new UsageError(`The workload ${workload} cannot run on ${prepared.agent.label}. ${skip}`);
  }

  const flags = [
    ...Object.entries({ ...load, rounds: options.rounds }).flatMap(([name, value]) => [`--${name}`, String(value)]),
    ...budgets.flatMap(({ measure, percentile, ms }) => ['--budget', `${measure}.${percentile}=${ms}ms`]),
  ];
  const reproduce = pair.commandFor(['latency', ...flags]);
  const use = referenceUse(spec, pair);
  const reported: Reported = {};
  let played: Played<TimedRound> = { use, agent: [], reference: [] };
  let result = emptyResult(spec, reproduce, 'inconclusive', UNFINISHED);

  const run: Job['run'] = async (play) => {
    played = await playLatency(options.rounds, use, async (side, number) => {
      const round = latencyRound(load, side === 'agent' ? fault : undefined);
      const outcome = await play({ spec: round.spec, side, prepared: pair[side]!, path: `${side}-${number}` });
      if (outcome.agent.kubelet.version !== undefined) reported[side] = outcome.agent;
      return { ...outcome, number, timings: round.timings() };
    });
    return (result = withFigures(judgeLatency(spec, reproduce, played, budgets), played));
  };
  const agents: RunPlan['agents'] = () => agentsOf(pair, reported);
  return {
    runPlan: { command: 'latency', jobs: [{ placeholder: result, seconds: 0, run }], agents },
    report: () => ({
      schemaVersion: SCHEMA_VERSION,
      provider,
      ...agents(),
      ...load,
      budgets,
      ...figuresOf(result, played, workload),
    }),
  };
}
