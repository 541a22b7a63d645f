import { skipReason } from '../spec/needs.ts';
import { emptyResult } from '../judge/verdict/account.ts';
import type { Played, ReferenceUse, RoundOutcome, SpecTerms } from '../judge/verdict/inputs.ts';
import { isSurprise, judgeSpec } from '../judge/verdict/spec.ts';
import { expectedSeconds } from './shards.ts';
import type { Spec } from '../spec/spec.ts';
import type { AgentPair } from './agent-pair.ts';
import type { AgentReport, Round } from '../judge/results.ts';
import { type RunPlan, type Job, settledJob, UNFINISHED } from './session.ts';
import { MAX_ROUNDS } from '../judge/checks/comparison.ts';
import { roundVerdict } from '../judge/verdict/round.ts';
import { compareTimes } from '../judge/verdict/times.ts';
import { Comparison } from './comparison.ts';
import { comparisonJob } from './comparison-job.ts';
import { workloadReport } from './workload-report.ts';
import type { Policy } from '../judge/verdict/policy.ts';

/** Each side as its running programs described themselves. */
export type Reported = Partial<Record<Round['side'], AgentReport>>;

/** The specs on an agent, judged against the reference if there is one. */
export function planRun(specs: Spec[], pair: AgentPair, failOn?: Policy['failOn']): RunPlan {
  const reported: Reported = {};
  const comparison = new Comparison();
  const compared = specs.filter(
    (spec) => referenceUse(spec, pair).kind === 'other' && !skipReason(spec, pair.agent, pair.provider),
  );
  const isGate = failOn === 'change';
  return {
    command: 'run',
    jobs: specs.map((spec) => jobFor(spec, pair, reported, comparison)),
    ...((isGate || compared.length > 0) && {
      last: comparisonJob(comparison, pair, { isGate, isTimed: compared.some((spec) => spec.case) }),
    }),
    agents: () => agentsOf(pair, reported),
  };
}

export function agentsOf({ agent, reference }: AgentPair, reported: Reported): ReturnType<RunPlan['agents']> {
  const ours = reported.agent ?? agent.agent;
  return {
    agent: ours,
    reference: reference?.identity === agent.identity ? ours : (reported.reference ?? reference?.agent ?? null),
  };
}

export function jobFor(spec: Spec, pair: AgentPair, reported: Reported = {}, comparison?: Comparison): Job {
  const { agent, provider, commandFor } = pair;
  const reproduce = commandFor(['run', spec.file ?? spec.id]);
  const skip = skipReason(spec, agent, provider);
  if (skip !== undefined) return settledJob(emptyResult(spec, reproduce, 'skipped', skip));
  return {
    placeholder: emptyResult(spec, reproduce, 'inconclusive', UNFINISHED),
    // A node of cases outlasts any spec.
    seconds: spec.case ? Number.MAX_SAFE_INTEGER : expectedSeconds(spec.id),
    run: async (play) => {
      const use = referenceUse(spec, pair);
      const played = await playSpec(spec, use, async (side, number) => {
        const accounts = number === 1 && (use.kind === 'other' || spec.workload !== undefined);
        const outcome = await play({ spec, side, prepared: pair[side]!, path: `${side}-${number}`, accounts });
        if (outcome.agent.kubelet.version !== undefined) reported[side] = outcome.agent;
        return outcome;
      });
      comparison?.add(spec, played);
      return {
        ...judgeSpec(spec, reproduce, played),
        ...(spec.workload && { workload: workloadReport(spec.workload, played) }),
      };
    },
  };
}

export function referenceUse(spec: Spec, { agent, reference, provider, trusted = false }: AgentPair): ReferenceUse {
  if (!reference) return { kind: 'none' };
  const skip = skipReason(spec, reference, provider);
  if (skip !== undefined) return { kind: 'none', note: `The reference did not run this spec. ${skip}` };
  const kind = reference.identity === agent.identity ? 'identical' : 'other';
  if (reference.matchesAgent) return { kind, trusted: false, stock: true };
  return { kind, trusted };
}

export type PlayRound = (side: Round['side'], number: number) => Promise<RoundOutcome>;

/** Plays a spec on the agent, and on the reference for as many rounds as the comparison of their times needs. */
export async function playSpec(spec: SpecTerms, use: ReferenceUse, play: PlayRound): Promise<Played> {
  if (use.kind !== 'other') return { use, agent: [await play('agent', 1)], reference: [] };

  const agent: RoundOutcome[] = [];
  const reference: RoundOutcome[] = [];
  const spoilt = (): boolean =>
    [...agent, ...reference].some((outcome) => roundVerdict(spec, outcome) === 'inconclusive') ||
    (use.trusted && reference.some((outcome) => isSurprise(spec, outcome)));
  do {
    // Side by side, so that both meet the same load.
    const number = agent.length + 1;
    const [ours, theirs] = await Promise.all([play('agent', number), play('reference', number)]);
    agent.push(ours);
    reference.push(theirs);
  } while (agent.length < MAX_ROUNDS && !spoilt() && !compareTimes(agent, reference).settled);
  return { use, agent, reference };
}
