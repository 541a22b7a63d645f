import { availableParallelism } from 'node:os';
import type { V1Node } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import { seconds } from '../recording/explain.ts';
import { nodeCondition } from '../recording/moments/node-moments.ts';
import { Inconclusive } from '../errors.ts';
import { apiGet } from '../node/api.ts';
import type { Cluster, ClusterAccess } from '../node/provider.ts';
import type { Service } from '../recording/entry.ts';
import { recordNamespace, recordNode } from '../node/record-api.ts';
import type { Recording } from '../recording/recording.ts';
import type { AgentReport } from '../judge/results.ts';
import { scaled } from '../time-scale.ts';
import { runCanary } from './canary.ts';
import type { SpecDefinition } from '../spec/spec.ts';

export type ClusterTerms = Pick<SpecDefinition, 'setup' | 'judgesRuntimeExit'>;

const NODE_READY_MS = 60_000;
/** A kubelet may lose a race with what it needs once or twice; its supervisor is there for that. */
const KUBELET_ATTEMPTS = 3;

/** The end of this service's log belongs to the reason. */
export class ServiceTrouble extends Inconclusive {
  constructor(
    readonly service: Service,
    message: string,
  ) {
    super(message);
  }
}

/** An API server takes a whole core while it starts. More at once would only slow the specs that are being timed. */
const booting = pLimit(availableParallelism());

export function inBootTurn<T>(boot: () => Promise<T>): Promise<T> {
  return booting(boot);
}

/** Starts the cluster, and records it from then on. */
export async function startCluster(cluster: Cluster, recording: Recording, terms: ClusterTerms): Promise<ClusterAccess> {
  endOnTrouble(recording, terms);
  const access = await cluster.start();
  await Promise.all([recordNode(access, recording), recordNamespace(access, recording)]);
  void runCanary(access, recording);
  return access;
}

export async function untilNodeReady(recording: Recording): Promise<void> {
  const at = await recording.until(nodeCondition('Ready', 'True', recording.now()), scaled(NODE_READY_MS));
  if (at === undefined)
    throw new ServiceTrouble(
      'kubelet',
      `The kubelet did not come up: the node was not Ready within ${seconds(scaled(NODE_READY_MS))}.`,
    );
}

/** Only a kubelet that has been up is judged for its exits. Without any other service, there is no cluster to judge on. */
function endOnTrouble(recording: Recording, { judgesRuntimeExit }: ClusterTerms): void {
  let beenReady = false;
  let failedStarts = 0;
  recording.subscribe((entry) => {
    if (entry.kind === 'node' && entry.conditions.Ready === 'True') beenReady = true;
    if (entry.kind !== 'exit' || entry.asked) return;
    const { service, status } = entry;
    if (service === 'runtime' && beenReady && judgesRuntimeExit) return;
    if (service !== 'kubelet') recording.end(new ServiceTrouble(service, `The cluster's ${service} ended unasked (${status}).`));
    else if (!beenReady && ++failedStarts >= KUBELET_ATTEMPTS) {
      recording.end(new ServiceTrouble(service, `The kubelet did not come up: it ended ${failedStarts} times (${status}).`));
    }
  });
}

/** The agent with the versions that its running programs report. */
export async function reportedAgent(
  { kubeConfig, node, configuration }: ClusterAccess,
  agent: AgentReport,
  signal: AbortSignal,
): Promise<AgentReport> {
  const info = (JSON.parse(await apiGet(kubeConfig, `/api/v1/nodes/${node.name}`, signal)) as V1Node).status?.nodeInfo;
  return {
    ...agent,
    ...(configuration && { configuration: await configuration() }),
    kubelet: { ...agent.kubelet, version: info?.kubeletVersion.replace(/^v/, '') },
    runtime: { ...agent.runtime, version: info?.containerRuntimeVersion.replace(/^[\w-]+:\/\/v?/, '') },
  };
}
