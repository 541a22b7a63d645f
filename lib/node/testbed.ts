import { setTimeout as sleep } from 'node:timers/promises';
import type { Node } from './node.ts';
import type { FileState, Inventory } from '../recording/entry.ts';
import type { Moment } from '../recording/moments/moment.ts';
import type { Recording } from '../recording/recording.ts';

const LOOK_EVERY_MS = 500;

/** A node, and the recording of what happens on it. */
export interface Testbed {
  readonly node: Node;
  readonly recording: Recording;
}

const parts = new WeakMap<Recording, Map<string, unknown>>();

/** One inventory is mostly like the last, and a busy node's would be half of its recording's memory. */
function sharingParts(inventory: Inventory, recording: Recording): Inventory {
  const known = parts.get(recording) ?? parts.set(recording, new Map()).get(recording)!;
  const shared = (part: unknown): unknown => {
    const key = typeof part === 'string' ? part : JSON.stringify(part);
    return known.get(key) ?? known.set(key, part).get(key);
  };
  const lists = Object.entries(inventory as unknown as Record<string, unknown[] | undefined>);
  return Object.fromEntries(lists.map(([name, list]) => [name, list?.map(shared)])) as unknown as Inventory;
}

export async function recordInventory({ node, recording }: Testbed): Promise<Inventory> {
  const askedAt = recording.now();
  const inventory = sharingParts(await node.runtime.inventory(), recording);
  recording.add({ kind: 'inventory', inventory, tookMs: Math.ceil(recording.now() - askedAt) });
  return inventory;
}

export async function recordFile({ node, recording }: Testbed, path: string): Promise<FileState | undefined> {
  const found = await node.look(path);
  recording.add({ kind: 'file', path, found });
  return found;
}

/** When the moment came, or undefined if it has not come `patienceMs` after its `since`. */
export async function awaitMoment(testbed: Testbed, moment: Moment, patienceMs: number): Promise<number | undefined> {
  const { recording } = testbed;
  const { needsInventory, looksAt } = moment;
  if (!needsInventory && !looksAt) return recording.until(moment, patienceMs);
  const look = (): Promise<unknown> => (looksAt ? recordFile(testbed, looksAt) : recordInventory(testbed));
  await look();
  const coming = recording.until(moment, patienceMs);
  const settled = coming.then(() => true);
  while (!(await Promise.race([settled, sleep(LOOK_EVERY_MS, false)]))) await look();
  return coming;
}
