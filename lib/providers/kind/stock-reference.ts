import type { Agent } from '../../agent/agent.ts';
import { referenceAgent } from '../../agent/profile.ts';
import { UsageError } from '../../errors.ts';
import type { Plan } from '../../node/provider.ts';
import { isNewerThanKnown } from '../../agent/programs/known.ts';
import { lineOf } from '../../agent/programs/versions.ts';
import type { KindHost } from './choose-image.ts';
import { planAgent } from './kind-agent.ts';
import { stockImages } from './stock-images.ts';

type Planner = (agent: Agent) => Promise<Plan>;

/** The reference for an agent that was given none: the stock image of its own minor, so that the two differ in little else. */
export async function planStockReference(host: KindHost, plan: Planner, agent: Agent): Promise<Plan> {
  const { version } = (await planAgent(host, agent)).image;
  if (version !== undefined) return planOfMinor(plan, version);
  // A named image tells its version only once it is at hand.
  const prepare: Plan['prepare'] = async () => {
    const { controlPlane } = (await (await plan(agent)).prepare()).agent;
    return (await planOfMinor(plan, controlPlane!)).prepare();
  };
  return { label: "the stock image of the agent's minor version", releases: [], prepare };
}

async function planOfMinor(plan: Planner, kubernetes: string): Promise<Plan> {
  const { version: pinned } = referenceAgent().kubelet as { version: string };
  if (kubernetes === pinned) return plan({});
  const line = lineOf(isNewerThanKnown('kubernetes', kubernetes) ? stockImages().at(-1)!.version : kubernetes);
  let stock: Plan;
  try {
    stock = await plan({ kubelet: { version: line } });
  } catch (error) {
    // No image of that minor can be had, or run on this engine.
    if (error instanceof UsageError) return plan({});
    throw error;
  }
  const prepare: Plan['prepare'] = async () => {
    const prepared = await stock.prepare();
    return { ...prepared, matchesAgent: prepared.agent.controlPlane !== pinned };
  };
  return { ...stock, prepare };
}
