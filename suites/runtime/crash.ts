import {
  entriesOf,
  type Fault,
  type Inventory,
  killed,
  type Pod,
  politePod,
  type SpecContext,
  STALL,
  type Traces,
} from '../../lib/index.ts';

/** Kills the runtime while a stall holds up a new pod's sandbox. Gives the pod once it runs, and the time. */
export async function crashDuring(
  stall: Fault,
  { pods, faults, given }: Pick<SpecContext, 'pods' | 'faults' | 'given'>,
): Promise<{ pod: Pod; ranAt: number }> {
  const stalled = await faults.apply(stall);
  const pod = await pods.create(politePod('app'));
  await stalled.landed();
  const crash = await faults.inject(killed('runtime'));
  await stalled.undo();
  return { pod, ranAt: await given(pod.running(await crash.undo())) };
}

/** Of what the last inventory after a crash of the runtime shows, the parts whose sandbox no RunPodSandbox ever gave. */
export function leftByCrash<Part extends { sandboxId: string }>(
  { entries }: Traces,
  partsOf: (inventory: Inventory) => Part[] | undefined,
): Part[] {
  const made = entriesOf(entries, 'cri').flatMap(({ call }) => (call.method === 'RunPodSandbox' && call.sandboxId) || []);
  const crash = entriesOf(entries, 'exit').find(({ service }) => service === 'runtime');
  const last = entriesOf(entries, 'inventory').findLast(({ t }) => t > (crash?.t ?? Infinity) + STALL);
  return ((last && partsOf(last.inventory)) ?? []).filter(({ sandboxId }) => !made.includes(sandboxId));
}
