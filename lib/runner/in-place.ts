import semver from 'semver';
import { failedIds } from '../judge/result-queries.ts';
import type { SpecResult } from '../judge/results.ts';
import { emptyResult } from '../judge/verdict/account.ts';
import type { PreparedAgent } from '../node/provider.ts';
import { featureMinorOf } from '../spec/needs.ts';
import type { Spec } from '../spec/spec.ts';
import type { AgentPair } from './agent-pair.ts';
import { jobFor } from './run-plan.ts';
import { type Job, settledJob } from './session.ts';

const DRAIN =
  'Kubernetes asks that a node is drained before its minor version changes, so this does not count against the upgrade.';

/** `node` begins as the old side, and can become the new one. It is a sentence if there is no such node. */
export function inPlaceJobs(specs: Spec[], node: PreparedAgent | string, pair: AgentPair): Job[] {
  if (typeof node === 'string') return specs.map((spec) => settledJob(emptyResult(spec, '', 'skipped', node)));
  const isPatch = featureMinorOf(pair.agent) === featureMinorOf(pair.reference!);
  const asUpgrade = (result: SpecResult): SpecResult => {
    if (result.verdict === 'known') return { ...result, regressions: [] };
    if (result.verdict !== 'fail') return result;
    return isPatch
      ? { ...result, regressions: failedIds(result.checks) }
      : { ...result, regressions: [], notes: [DRAIN, ...result.notes] };
  };
  return specs.map((spec) => {
    const job = jobFor(spec, { ...pair, agent: node, reference: undefined });
    return { ...job, run: async (play) => asUpgrade(await job.run(play)) };
  });
}

/** Whether the agent has other programs than the reference, to which a node may change with its pods on it. */
export function isPatchUpgrade({ agent, reference }: Pick<AgentPair, 'agent' | 'reference'>): boolean {
  if (!reference || featureMinorOf(agent) !== featureMinorOf(reference)) return false;
  const [old, next] = [reference.agent, agent.agent];
  const [from, to] = [old, next].map(({ runtime }) => semver.valid(runtime.asked));
  const isOlder = from && to && semver.lt(to, from);
  return !isOlder && (old.kubelet.sha256 !== next.kubelet.sha256 || old.runtime.sha256 !== next.runtime.sha256);
}

/** The agent, with nodes that begin as `old` where a setup asks for that. */
export function upgradableFrom(old: PreparedAgent, agent: PreparedAgent): PreparedAgent {
  return {
    ...agent,
    abilities: new Set([...agent.abilities, 'upgrade']),
    secrets: [...(agent.secrets ?? []), ...(old.secrets ?? [])],
    cluster: (setup, recording) => (setup.fromReference ? old : agent).cluster(setup, recording),
  };
}
