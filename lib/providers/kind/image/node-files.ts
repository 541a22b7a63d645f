import { readdir, readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import type { PackageName } from '../../../agent/programs/types.ts';
import { shippedPath, shippedText } from '../../shipped.ts';
import { type Entry, file, folder, link, program } from './entries.ts';

/** Where stock images have them. */
const PLACES: [PackageName, folder: string, programs: string[]][] = [
  ['kubernetes', 'usr/bin', ['kubelet', 'kubeadm']],
  ['containerd', 'usr/local/bin', ['containerd', 'containerd-shim-runc-v2', 'ctr']],
  ['runc', 'usr/local/sbin', ['runc']],
  ['cni-plugins', 'opt/cni/bin', ['ptp', 'host-local', 'loopback', 'portmap']],
];

const FOLDERS = ['etc/cni/net.d', 'etc/containerd', 'etc/kubernetes/manifests'];

export interface NodePrograms {
  kubernetes: string;
  binDir: (name: PackageName) => string;
  kubectl: string;
}

/** What goes on top of Debian's files. */
export async function* nodeFiles({ kubernetes, binDir, kubectl }: NodePrograms): AsyncGenerator<Entry> {
  yield* FOLDERS.map(folder);
  const root = shippedPath('node-image/root');
  for (const found of await readdir(root, { recursive: true, withFileTypes: true })) {
    if (!found.isFile()) continue;
    const path = join(found.parentPath, found.name);
    const text = await readFile(path, 'utf8');
    // A checkout's own modes depend on its umask and its filesystem.
    yield (text.startsWith('#!') ? program : file)(relative(root, path), text);
  }
  const links = z.record(z.string(), z.string()).parse(parse(await shippedText('node-image/links.yaml')));
  yield* Object.entries(links).map(([name, target]) => link(name, target));
  yield file('kind/bin/private-sysctls.sh', await shippedText('private-sysctls.sh'));
  yield file('kind/version', `v${kubernetes}`);

  for (const [name, place, programs] of PLACES) {
    for (const each of programs) yield program(`${place}/${each}`, await readFile(join(binDir(name), each)));
  }
  yield program('usr/bin/kubectl', await readFile(kubectl));
}
