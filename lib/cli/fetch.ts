import { checkRoom } from '../agent/programs/index.ts';
import { loadCatalogue, selectSpecs } from '../harness/catalogue.ts';
import { proofSides } from '../harness/prove.ts';
import { type AgentOptions, agentFrom, referenceFrom } from './options.ts';
import { planOrRefusal } from './prove.ts';
import { onWorkbench } from './workbench.ts';

/** It starts no cluster, so it needs no privilege. */
export async function fetchPrograms(names: string[], options: AgentOptions): Promise<void> {
  const sides = names.length === 0 ? [] : selectSpecs(await loadCatalogue(), names).specs.flatMap(proofSides);
  const agents = [agentFrom(options), referenceFrom(options)].filter((agent) => agent !== undefined);

  await onWorkbench(async ({ provider, programs, progress }) => {
    const plans = await Promise.all([...agents.map((agent) => provider.plan(agent)), ...sides.map((side) => planOrRefusal(provider, side))]);
    for (const refusal of new Set(plans.filter((plan) => typeof plan === 'string'))) progress.line(`Left out of a proof: ${refusal}`);
    const needed = plans.flatMap((plan) => (typeof plan === 'string' ? [] : plan.releases));
    const releases = new Map(needed.map((release) => [`${release.name} ${release.version}`, release]));
    await checkRoom(programs, needed);
    await Promise.all([...releases.values()].map((release) => programs.install(release)));
    progress.close();
    console.log(`In ${programs.cacheDir}: ${[...releases.keys()].sort().join(', ')}.`);
  });
}
