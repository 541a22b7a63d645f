import type { EntryOf, Inventory } from '../recording/entry.ts';
import type { Moment } from '../recording/moment.ts';
import { worded } from './wording.ts';

export function nodeShows(what: string, since: number, holds: (state: EntryOf<'node'>) => boolean): Moment {
  return { what, since, track: () => (entry) => (entry.kind === 'node' ? holds(entry) : undefined) };
}

export function nodeCondition(type: string, status: 'True' | 'False', since: number): Moment {
  const condition = nodeShows(
    `the node's ${type} condition is ${status}`,
    since,
    ({ conditions }) => conditions[type] === status,
  );
  return worded(condition, `The node's ${type} condition was ${status}`, `The node's ${type} condition was not ${status}`);
}

/** Only an inventory taken at or after `since` counts, since an earlier one may be stale. */
export function inventoryShows(what: string, since: number, holds: (inventory: Inventory) => boolean): Moment {
  return {
    what,
    since,
    track: () => (entry) => entry.kind === 'inventory' && entry.t >= since && holds(entry.inventory),
    needsInventory: true,
  };
}
