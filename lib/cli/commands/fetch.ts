import { openPrograms } from '../../agent/programs/index.ts';
import { loadSelection } from '../../spec/catalogue/catalogue.ts';
import { proofSides } from '../../runner/proof-sides.ts';
import { orRefusal } from '../choose-provider.ts';
import { type AgentOptions, agentsFrom } from '../options.ts';
import { withEnvironment, planPair, prepareAll } from '../environment.ts';

export async function fetchPrograms(names: string[], options: AgentOptions): Promise<void> {
  const sides = names.length === 0 ? [] : (await loadSelection(names)).specs.flatMap(proofSides);
  const agents = agentsFrom(options);

  await withEnvironment(options, { agents, startsNothing: true }, async ({ provider, progress }) => {
    const [pair, outcomes] = await Promise.all([
      planPair(provider, agents),
      Promise.all(sides.map(({ agent }) => orRefusal(provider.plan(agent)))),
    ]);
    for (const refusal of new Set(outcomes.filter((plan) => typeof plan === 'string')))
      progress.line(`Left out of a proof: ${refusal}`);
    const plans = [...pair, ...outcomes.filter((plan) => typeof plan !== 'string')];
    await prepareAll(plans);
    progress.close();
    const releases = new Set(plans.flatMap((plan) => plan.releases.map(({ name, version }) => `${name} ${version}`)));
    console.log(`In ${openPrograms().cacheDir}: ${[...releases].sort().join(', ')}.`);
  });
}
