import { readdir, readFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { basename, join } from 'node:path';
import type { CriClient } from '../../cri/client.ts';
import type { Inventory } from '../../recording/entry.ts';

/** Where the host-local plugin keeps a file for each address in use. */
const ADDRESS_STORE = '/var/lib/cni/networks';

/** A container's or sandbox's id, or a pod's UID, whose dashes systemd turns into underscores. */
const POD_OWNED = /[0-9a-f]{32}|[0-9a-f]{8}([-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}/;

export async function takeInventory(cri: CriClient): Promise<Inventory> {
  const [sandboxes, containers, images, addresses, mounts, cgroups] = await Promise.all([
    cri.sandboxes(),
    cri.containers(),
    cri.images(),
    addressesInUse(),
    mountPoints(),
    foldersUnder('/sys/fs/cgroup'),
  ]);
  return {
    sandboxes,
    containers,
    images,
    addresses,
    mounts: mounts.filter((path) => POD_OWNED.test(path)),
    cgroups: cgroups.filter((path) => POD_OWNED.test(basename(path))),
  };
}

/** Files and folders vanish while they are read: that is the clean-up that is being watched. */
const vanished =
  <T>(nothing: T) =>
  (): T =>
    nothing;

async function addressesInUse(): Promise<Inventory['addresses']> {
  const files = (await readdir(ADDRESS_STORE, { recursive: true }).catch(vanished([]))).filter((file) => isIP(basename(file)));
  return Promise.all(
    files.map(async (file) => {
      const owner = await readFile(join(ADDRESS_STORE, file), 'utf8').catch(vanished(''));
      return { ip: basename(file), sandboxId: owner.split(/\s/)[0]! };
    }),
  );
}

async function mountPoints(): Promise<string[]> {
  return (await readFile('/proc/self/mounts', 'utf8')).split('\n').map((line) => line.split(' ')[1] ?? '');
}

/** Stops at a pod's folder, since those of its containers go before it. */
async function foldersUnder(parent: string): Promise<string[]> {
  const children = await readdir(parent, { withFileTypes: true }).catch(vanished([]));
  const folders = children.filter((child) => child.isDirectory()).map((child) => join(parent, child.name));
  const deeper = await Promise.all(folders.filter((path) => !POD_OWNED.test(basename(path))).map(foldersUnder));
  return [...folders, ...deeper.flat()];
}
