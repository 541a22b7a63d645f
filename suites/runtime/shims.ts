import { entriesOf, type Inventory, type PodTrace, STALL, type Traces } from '../../lib/index.ts';

export function hasShim({ shims = [] }: Inventory, id: string | undefined): boolean {
  return shims.some(({ sandboxId }) => sandboxId === id);
}

export function shimOutlivedStop(pod: PodTrace, { entries }: Traces, sandboxId: string | undefined): boolean {
  const stop = pod.answers('StopPodSandbox').find(({ call, outcome }) => call.sandboxId === sandboxId && outcome.code === 'OK');
  return entriesOf(entries, 'inventory').some(
    ({ t, inventory }) => t > (stop?.t ?? Infinity) + STALL && hasShim(inventory, sandboxId),
  );
}
