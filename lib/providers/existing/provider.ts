import type { Plan, Provider, PreparedAgent } from '../../node/provider.ts';
import { LiveApi } from './live-api.ts';
import { isSelector, requireFitNode } from './nodes.ts';
import { requireRights } from './preflight.ts';
import { type LiveNode, ExistingCluster } from './cluster.ts';

/** The nodes of a cluster that is in use. An agent is whatever runs on one. */
export function existingProvider(asked: LiveNode): Provider {
  const api = new LiveApi(asked);
  return {
    name: 'existing',
    // A node that has other work gets one spec's pods at a time.
    defaultJobs: 1,
    async checkMachine() {
      await api.version();
      await requireRights(api, isSelector(asked.node) ? undefined : asked.node);
    },

    async plan({ node = asked.node }): Promise<Plan> {
      const target = { ...asked, node };
      const { kubeletVersion, containerRuntimeVersion } = (await requireFitNode(api, target.node)).status!.nodeInfo!;
      const kubelet = kubeletVersion.replace(/^v/, '');
      const [runtime = '', runtimeVersion = ''] = containerRuntimeVersion.split(/:\/\/v?/);
      const prepared: PreparedAgent = {
        agent: {
          label: `kubelet ${kubelet} on ${runtime} ${runtimeVersion}, on the node ${target.node}`,
          kubelet: { name: 'kubelet', asked: kubelet },
          runtime: { name: runtime, asked: runtimeVersion },
          controlPlane: await api.version(),
        },
        identity: target.node,
        abilities: new Set(),
        inUse: true,
        kubelet: { version: kubelet },
        cluster: (_, recording) => new ExistingCluster(api, target, recording),
      };
      return { label: prepared.agent.label, releases: [], prepare: () => Promise.resolve(prepared) };
    },

    close: () => Promise.resolve(),
  };
}
