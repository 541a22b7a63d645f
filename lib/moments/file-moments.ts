import type { FileState } from '../recording/entry.ts';
import type { Moment } from '../recording/moment.ts';
import { inventoryShows } from './node-moments.ts';
import { worded } from './wording.ts';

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
