import type { EntryOf, FileState, Inventory } from '../entry.ts';
import type { Moment } from './moment.ts';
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

/** `holds` gets what is at this path of the node, if anything is. Only a look taken at or after `since` counts. */
export function fileShows(path: string, what: string, since: number, holds: (found: FileState | undefined) => boolean): Moment {
  return {
    what,
    since,
    track: () => (entry) => (entry.kind === 'file' && entry.path === path ? entry.t >= since && holds(entry.found) : undefined),
    looksAt: path,
  };
}

/** `name` stands for the path in a report, such as `The pod's folder`. */
export function fileExists(path: string, since: number, name = `The file ${path}`): Moment {
  return worded(fileShows(path, `${path} exists`, since, Boolean), `${name} was there`, `${name} was missing`);
}

export function fileGone(path: string, since: number, name = `The file ${path}`): Moment {
  const gone = fileShows(path, `${path} is gone`, since, (found) => !found);
  return worded(gone, `${name} was gone`, `${name} was still there`);
}

/** Of the mounts that belong to pods, as a volume's does. */
export function nothingMountedIn(folder: string, since: number): Moment {
  const what = `nothing is mounted in ${folder}`;
  const unmounted = inventoryShows(what, since, ({ mounts }) => mounts.every((path) => !`${path}/`.startsWith(`${folder}/`)));
  return worded(unmounted, `Nothing was mounted in ${folder}`, `Something was still mounted in ${folder}`);
}
