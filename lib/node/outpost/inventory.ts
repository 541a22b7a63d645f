import { type Dirent, readdirSync, readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { basename, join } from 'node:path';
import type { CriClient } from '../cri/client.ts';
import type { Inventory } from '../../recording/entry.ts';

/** Where the host-local plugin keeps a file for each address in use. It makes the folder for the first pod. */
export const ADDRESS_STORE = '/var/lib/cni/networks';

/** A container's or sandbox's id, or a pod's UID, whose dashes systemd turns into underscores. */
const POD_OWNED = /[0-9a-f]{32}|[0-9a-f]{8}([-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}/;

const SHIM = /^[^\0]*containerd-shim[^\0]*\0-namespace\0k8s\.io\0(?:.*\0)?-id\0([0-9a-f]{64})\0/;

/**
 * Rejects if any part cannot be read, since an empty part would pass for a clean node. `root` is the node's filesystem. Its files
 * are read in one go, since a trip through the thread pool for each would cost more than the reading.
 */
export async function takeInventory(cri: CriClient, root = '/'): Promise<Inventory> {
  const [sandboxes, containers, images] = await Promise.all([cri.sandboxes(), cri.containers(), cri.images()]);
  return {
    sandboxes,
    containers,
    images,
    addresses: addressesUnder(join(root, ADDRESS_STORE)),
    mounts: mountPoints(join(root, 'proc/self/mounts')).filter((path) => POD_OWNED.test(path)),
    cgroups: cgroupsUnder(join(root, 'sys/fs/cgroup')).filter((path) => POD_OWNED.test(basename(path))),
    shims: shimsIn(join(root, 'proc')),
  };
}

/** Files, folders and processes vanish while they are read: that is the clean-up that is being watched. Any other error stands. */
export function unlessVanished(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT' && error.code !== 'ESRCH') throw error;
}

function ifThere<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    return unlessVanished(error as NodeJS.ErrnoException);
  }
}

function childrenOf(folder: string): Dirent[] {
  return readdirSync(folder, { withFileTypes: true });
}

/** A folder at a time, since a recursive readdir fails as a whole when one folder in it vanishes. */
function addressesUnder(folder: string): Inventory['addresses'] {
  return (ifThere(() => childrenOf(folder)) ?? []).flatMap((child) => {
    const path = join(folder, child.name);
    if (!isIP(child.name)) return child.isDirectory() ? addressesUnder(path) : [];
    const owner = ifThere(() => readFileSync(path, 'utf8'));
    return owner === undefined ? [] : [{ ip: child.name, sandboxId: owner.split(/\s/)[0]! }];
  });
}

export function shimsIn(proc: string): NonNullable<Inventory['shims']> {
  return readdirSync(proc)
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const sandboxId = SHIM.exec(ifThere(() => readFileSync(join(proc, pid, 'cmdline'), 'latin1')) ?? '')?.[1];
      return sandboxId ? [{ pid: Number(pid), sandboxId }] : [];
    });
}

function mountPoints(table: string): string[] {
  return readFileSync(table, 'utf8')
    .split('\n')
    .map((line) => line.split(' ')[1] ?? '');
}

/** Stops at a pod's cgroup, since those of its containers go before it. Only what lies below `parent` may vanish. */
function cgroupsUnder(parent: string): string[] {
  const folders = childrenOf(parent)
    .filter((child) => child.isDirectory())
    .map((child) => join(parent, child.name));
  const deeper = folders.filter((path) => !POD_OWNED.test(basename(path)));
  return [...folders, ...deeper.flatMap((path) => ifThere(() => cgroupsUnder(path)) ?? [])];
}
