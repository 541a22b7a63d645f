import { withSlack } from '../../judge/checks/load.ts';
import { straysIn, UNTIL_CLEAN } from '../../judge/invariants/nothing-left-behind.ts';
import type { Tools } from '../tools.ts';
import { SharedNodeFault } from './shared-node-fault.ts';
import { NODE_FAULTS } from './node-faults.ts';
import { Observer, PAST_DEADLINE_MS } from './observer.ts';
import { actionsOf, nodeFaultOf, type Scenario } from './scenario.ts';
import { type Played, ScenarioPlayer } from './scenario-player.ts';
import { ScenarioPod } from './scenario-pod.ts';

/** Between the creation of one pod and the next. */
const STAGGER_MS = 400;

export function podsFor(tools: Tools, scenarios: Scenario[]): ScenarioPod[] {
  return scenarios.map((scenario, index) => {
    const limits = Object.fromEntries(actionsOf(scenario).flatMap((action) => Object.entries(action.limits ?? {})));
    return new ScenarioPod(tools, scenarios.length === 1 ? 'subject' : `p${index + 1}`, scenario.shape, limits);
  });
}

/** Plays scenarios side by side on one node. They all have the same fault of the node, or none. */
export async function playScenarios(
  tools: Tools,
  scenarios: Scenario[],
  scenarioPods = podsFor(tools, scenarios),
): Promise<Played[]> {
  const uses = (feature: 'csi-volume' | 'device'): boolean => scenarios.some(({ shape }) => shape.includes(feature));
  const [driver] = await Promise.all([
    uses('csi-volume') ? tools.plugins.startCsiDriver() : undefined,
    uses('device') && tools.plugins.startDevicePlugin(),
  ]);
  const name = nodeFaultOf(scenarios[0]!);
  const nodeFault = name && new SharedNodeFault(tools, NODE_FAULTS[name], scenarioPods);
  const observer = new Observer(tools);
  const played = await Promise.all(
    scenarios.map(async (scenario, index) => {
      await tools.letPass(index * STAGGER_MS);
      return new ScenarioPlayer(scenario, scenarioPods[index]!, observer, nodeFault).play(driver);
    }),
  );
  await nodeFault?.done.catch(() => {});
  const giveUpAt = tools.now() + withSlack(UNTIL_CLEAN.ms) + PAST_DEADLINE_MS;
  await observer.until(
    ({ history, inventory }) => history.end > giveUpAt || (!!inventory && straysIn(inventory.inventory, history).length === 0),
  );
  return played;
}
