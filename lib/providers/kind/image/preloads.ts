import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Architecture, PackageName } from '../../../agent/programs/types.ts';
import { digestOf } from '../../../node/images/image.ts';
import { imageMaker, splitImageName } from '../../../node/images/node-images.ts';
import { shippedText } from '../../shipped.ts';
import { contentOf, type Entry, file, link, pack, program } from './entries.ts';

const SERVERS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'] as const;
const ROLES = ['pause', 'etcd', ...SERVERS] as const;

export type ImageNames = Record<(typeof ROLES)[number], string>;

/** The images that a cluster without kube-proxy and CoreDNS runs, from the output of `kubeadm config images list`. */
export function imageNames(listing: string): ImageNames {
  const listed = listing.split('\n').filter((line) => /^\S+:\S+$/.test(line));
  const nameOf = (role: string): string => {
    const name = listed.find((candidate) => splitImageName(candidate).repository.split('/').at(-1) === role);
    if (!name) throw new Error(`kubeadm lists no ${role} image:\n${listing}`);
    return name;
  };
  return Object.fromEntries(ROLES.map((role) => [role, nameOf(role)])) as ImageNames;
}

/** Whether this file of the node is a part of glibc that Debian's etcd or conda-forge's servers load. */
export function isLoadedByServers({ name }: Entry): boolean {
  return /^usr\/lib(64|\/[^/]+-linux-gnu)?\/(ld-linux[\w-]*|libc|libdl|libpthread|libresolv)\.so\.\d$/.test(name);
}

export interface PreloadOptions {
  names: ImageNames;
  architecture: Architecture;
  binDir: (name: PackageName) => string;
  glibc: Entry[];
}

/** The members of one archive in the format of `docker save`, with all five images. */
export async function* preloads({ names, architecture, binDir, glibc }: PreloadOptions): AsyncGenerator<Entry> {
  const pause = await imageMaker(join(binDir('busybox'), 'busybox'), architecture)('pause');
  const fileOf = (digest: string): string => digest.replace(':', '-');
  const index = [{ Config: fileOf(pause.id), RepoTags: [names.pause], Layers: pause.layers.map(fileOf) }];
  yield* Object.entries(pause.blobs).map(([digest, blob]) => file(fileOf(digest), blob));

  function* store(blob: Buffer): Generator<Entry, string> {
    const digest = digestOf(blob);
    yield { name: fileOf(digest), content: blob };
    return digest;
  }
  const libraries = yield* store(await contentOf(pack([...glibc, link('lib', 'usr/lib'), link('lib64', 'usr/lib64')])));

  async function* image(name: string, programs: Entry[]): AsyncGenerator<Entry> {
    const layers = [...pause.layers, libraries, yield* store(await contentOf(pack(programs)))];
    const config = {
      architecture,
      os: 'linux',
      config: { Env: ['PATH=/usr/local/bin:/bin'] },
      rootfs: { type: 'layers', diff_ids: layers },
    };
    const id = yield* store(Buffer.from(JSON.stringify(config)));
    index.push({ Config: fileOf(id), RepoTags: [name], Layers: layers.map(fileOf) });
  }
  yield* image(names.etcd, [
    program('usr/local/bin/etcd', await shippedText('node-image/etcd.sh')),
    program('usr/local/bin/etcd-3.5', await readFile(join(binDir('etcd'), 'etcd'))),
  ]);
  for (const server of SERVERS) {
    yield* image(names[server], [program(`usr/local/bin/${server}`, await readFile(join(binDir('kubernetes'), server)))]);
  }
  yield file('manifest.json', JSON.stringify(index));
}
