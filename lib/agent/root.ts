// A profile's `root`: a folder that mirrors the node's filesystem.
import { lstatSync, opendirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { withoutLinks } from './links.ts';
import { MAX_FILE_BYTES } from './user-files.ts';

const MIB = 1024 * 1024;
export const ROOT_LIMITS = { entries: 5000, depth: 32, smallBytes: 32 * MIB, largeFiles: 200, bytes: 4096 * MIB };

/** Where a service finds its programs, in systemd's order. */
export const PROGRAM_FOLDERS = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin'];

const NOT_LAID: [reason: string, paths: RegExp][] = [
  ["They are the kernel's, or podproof's", /^\/(dev|proc|sys|((var\/)?run|opt|var\/log)\/podproof|(var\/)?run\/containerd)$/],
  [
    "The node joins podproof's cluster, with that cluster's credentials",
    /^\/(etc\/kubernetes\/(pki|kubelet\.conf)|var\/lib\/kubelet\/pki)$/,
  ],
  [
    "A node's state is not its configuration",
    /^\/var\/(lib\/(containerd|cni|kubelet\/(pods|\w+_state))|log\/(pods|containers))$/,
  ],
  ["Your static pods' images cannot be pulled here", /^\/etc\/kubernetes\/manifests$/],
  [
    'podproof starts the programs with units of its own',
    /^(\/etc\/systemd|(\/usr)?\/lib\/systemd|(\/var)?\/run\/systemd\/(?!resolve$)[^/]+)$/,
  ],
];

export const DANGLING = 'They are links to something that the root lacks';

export type RootEntry = { kind: 'folder' } | { kind: 'file'; size: number; mode: number } | { kind: 'link'; target: string };

export interface NodeRoot {
  /** On this machine. */
  dir: string;
  /** By their paths on the node, parents first. A link's target is another of these. */
  entries: Record<string, RootEntry>;
  /** What is in the folder and stays off the node, each with the reason. */
  leftOut: Record<string, string>;
}

/** Lists the folder. It opens no file, and follows no link. */
export function readRoot(folder: string): NodeRoot {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Error('It is not a folder.');
  const root: NodeRoot = { dir: realpathSync(folder), entries: {}, leftOut: {} };
  const used = { entries: 0, smallBytes: 0, largeFiles: 0, bytes: 0 };
  const spend = (limit: keyof typeof used, amount: number, words: string): void => {
    if ((used[limit] += amount) > ROOT_LIMITS[limit])
      throw new Error(`It is over the limit of ${words}. From a whole image, podproof capture --root takes what is needed.`);
  };

  const add = (path: string): void => {
    const stats = lstatSync(join(root.dir, path));
    const reason = NOT_LAID.find(([, paths]) => paths.test(path))?.[0];
    if (reason) root.leftOut[path] = reason;
    else if (stats.isSymbolicLink()) root.entries[path] = { kind: 'link', target: readlinkSync(join(root.dir, path)) };
    else if (stats.isDirectory()) {
      root.entries[path] = { kind: 'folder' };
      addChildren(path);
    } else if (stats.isFile()) {
      if (isSmall(stats)) spend('smallBytes', stats.size, `${ROOT_LIMITS.smallBytes / MIB} MiB in small files`);
      else spend('largeFiles', 1, `${ROOT_LIMITS.largeFiles} files above ${MAX_FILE_BYTES / 1024} KiB`);
      spend('bytes', stats.size, `${ROOT_LIMITS.bytes / MIB} MiB`);
      root.entries[path] = { kind: 'file', size: stats.size, mode: stats.mode & 0o777 };
    } else root.leftOut[path] = 'They are devices, pipes or sockets';
  };
  const addChildren = (parent: string): void => {
    if (parent.split('/').length > ROOT_LIMITS.depth)
      throw new Error(`It nests deeper than the limit of ${ROOT_LIMITS.depth} folders.`);
    // One at a time, so that a huge folder is refused before it has all been read.
    const listing = opendirSync(join(root.dir, parent));
    const names: string[] = [];
    try {
      for (let child = listing.readSync(); child; child = listing.readSync()) {
        spend('entries', 1, `${ROOT_LIMITS.entries} files and folders`);
        names.push(child.name);
      }
    } finally {
      listing.closeSync();
    }
    for (const name of names.sort()) add(posix.join(parent, name));
  };
  addChildren('/');
  return withSoundLinks(root);
}

/** On the node, a link to something that the root lacks would lead to this machine's own file of that name. */
function withSoundLinks(root: NodeRoot): NodeRoot {
  const sound: NodeRoot = { ...root, entries: {}, leftOut: { ...root.leftOut } };
  for (const [path, entry] of Object.entries(root.entries)) {
    const target = entry.kind === 'link' ? findIn(root, path) : path;
    if (target === undefined) sound.leftOut[path] = DANGLING;
    else sound.entries[path] = entry.kind === 'link' ? { kind: 'link', target } : entry;
  }
  return sound;
}

export function isSmall({ size }: { size: number }): boolean {
  return size <= MAX_FILE_BYTES;
}

/** The entry that a path of the node leads to, by its own path, if the root has it. */
export function findIn(root: NodeRoot | undefined, path: string): string | undefined {
  const found = withoutLinks(path, (each) => {
    const entry = root?.entries[each];
    return entry?.kind === 'link' ? entry.target : undefined;
  });
  return found !== undefined && root?.entries[found] ? found : undefined;
}

/** Where a file of the node lies on this machine, if the root has it. */
export function fileIn(root: NodeRoot | undefined, path: string): string | undefined {
  const found = findIn(root, path);
  return found !== undefined && root!.entries[found]!.kind === 'file' ? join(root!.dir, found) : undefined;
}

/** The node's paths of the files in a folder and below it, in the order of a walk by name. */
export function filesUnder(root: NodeRoot | undefined, folder: string): string[] {
  const found = findIn(root, folder);
  if (found === undefined) return [];
  const below = Object.keys(root!.entries).filter((path) => path.startsWith(`${found}/`) && fileIn(root, path));
  return below.map((path) => posix.join(folder, path.slice(found.length)));
}

/** The node's path of a program that is named without its folder. */
export function programIn(root: NodeRoot | undefined, name: string): string | undefined {
  return PROGRAM_FOLDERS.map((folder) => `${folder}/${name}`).find((path) => fileIn(root, path));
}
