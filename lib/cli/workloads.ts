import { UsageError } from '../errors.ts';
import type { PreparedAgent } from '../node/provider.ts';
import type { AgentPair } from '../runner/agent-pair.ts';
import { type Manifests, readManifests } from '../spec/manifests/read.ts';
import { secretsIn } from '../spec/manifests/real-images.ts';
import type { WorkloadOptions } from './options.ts';

export async function manifestsFrom({ workload, realImages }: WorkloadOptions): Promise<Manifests | undefined> {
  if (realImages && !workload) throw new UsageError('--real-images is for the pods of --workload. Name those.');
  return workload && readManifests(workload);
}

/** With real images the manifests' Secrets reach the node, so recordings and logs are cleared of them. */
export function concealing<Agent extends PreparedAgent | undefined>(
  agent: Agent,
  manifests: Manifests | undefined,
  { realImages }: WorkloadOptions,
): Agent {
  return agent && manifests && realImages ? { ...agent, secrets: [...(agent.secrets ?? []), ...secretsIn(manifests)] } : agent;
}

export function concealingBoth(pair: AgentPair, manifests: Manifests | undefined, options: WorkloadOptions): AgentPair {
  return {
    ...pair,
    agent: concealing(pair.agent, manifests, options),
    reference: concealing(pair.reference, manifests, options),
  };
}
