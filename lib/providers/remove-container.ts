import { messageOf } from '../errors.ts';
import { untilSetUp } from '../node/set-up.ts';
import type { Outpost } from './outpost/connect.ts';

const REMOVAL_MS = 30_000;

/** What a runtime answers when the kubelet has begun to remove the same container, or has nearly done so. */
const RACED = /already in removing state|already in progress|failed with NotFound/;

/** A removal by the kubelet serves as well, so long as the container does go. */
export async function removeContainer(
  outpost: Pick<Outpost, 'removeContainer' | 'inventory'>,
  id: string,
  signal: AbortSignal,
): Promise<void> {
  await outpost.removeContainer(id).catch(async (error: unknown) => {
    if (!RACED.test(messageOf(error))) throw error;
    await untilSetUp('a container to be removed', REMOVAL_MS, signal, async () => {
      if ((await outpost.inventory()).containers.some((container) => container.id === id)) throw error;
    });
  });
}
