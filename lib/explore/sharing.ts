import { DEVICE_COUNT } from '../node/plugins.ts';
import { NODE_FAULTS, type NodeFault } from '../scenarios/node-faults.ts';
import { nodeFaultOf, type Scenario } from '../scenarios/scenario.ts';

/** More would start pods faster than two cores can. */
export const PODS_PER_NODE = 20;
/** Each asks for CPU, of which a node may have one core. */
const RESIZED_PER_NODE = 8;

/** Whether one node can play this scenario beside those. */
export function canJoin(batch: Scenario[], scenario: Scenario): boolean {
  const name = nodeFaultOf(scenario);
  const fault: NodeFault | undefined = name && NODE_FAULTS[name];
  const all = [...batch, scenario];
  const count = (part: string): number =>
    all.filter(({ shape, script }) => [...shape, ...script].some((each) => each === part)).length;
  return (
    batch.every((each) => nodeFaultOf(each) === name) &&
    all.length <= (fault?.pods ?? PODS_PER_NODE) &&
    count('device') <= DEVICE_COUNT &&
    count('resize') <= RESIZED_PER_NODE &&
    // The kubelet pulls one image at a time, so a held pull would hold up the others.
    count('pulled-image') <= 1
  );
}
