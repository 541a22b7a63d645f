import type { Agent } from '../../lib/agent/agent.ts';
import { chooseProvider } from '../../lib/cli/choose-provider.ts';
import { prepareAll } from '../../lib/cli/environment.ts';
import { type Pod, Pods } from '../../lib/spec/pods.ts';
import { OwnCluster } from '../../lib/runner/round-cluster.ts';
import { politePod } from '../../lib/spec/workloads.ts';
import type { PreparedAgent } from '../../lib/node/provider.ts';
import type { Testbed } from '../../lib/node/testbed.ts';
import type { Bench } from './measure.ts';

/** The provider is new, and so has no cluster to reuse. Programs are fetched and images built before `work` begins. */
export async function onAgents<T>(
  bench: Bench,
  name: 'native' | 'kind',
  agents: Agent[],
  work: (...preparedAgents: PreparedAgent[]) => Promise<T>,
): Promise<T> {
  const { provider } = await chooseProvider(bench, { provider: name, privateEngine: true }, { agents });
  try {
    return await work(...(await prepareAll(await Promise.all(agents.map((agent) => provider.plan(agent))))));
  } finally {
    await provider.close();
  }
}

/** Brings a cluster up as a round does, and starts polite pods on it. */
export async function withPods<T>(
  { signal }: Bench,
  prepared: PreparedAgent,
  count: number,
  work: (testbed: Testbed, pods: Pod[]) => Promise<T>,
): Promise<T> {
  const cluster = new OwnCluster(prepared, {}, signal);
  try {
    const { access, recording } = await cluster.open(() => Promise.resolve());
    const testbed = { node: access.node, recording };
    const pods = new Pods(testbed, access);
    return await work(
      testbed,
      await Promise.all(Array.from({ length: count }, (_, index) => pods.start(politePod(`pod-${index}`)))),
    );
  } finally {
    await cluster.leave();
  }
}
