import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { archiveOf } from '../../lib/node/images/build.ts';
import { HOST_ARCHITECTURE as architecture } from '../../lib/agent/programs/catalogue.ts';
import { openPrograms } from '../../lib/agent/programs/index.ts';
import { containerdConfig } from '../../lib/providers/kind/image/containerd-config.ts';
import { debianRoot, readRoot } from '../../lib/providers/kind/image/debian-root.ts';
import { file, folder, link, pack, program } from '../../lib/providers/kind/image/entries.ts';
import { nodeFiles } from '../../lib/providers/kind/image/node-files.ts';
import { installAll } from '../../lib/providers/kind/image/packages.ts';
import { imageMaker } from '../../lib/node/images/node-images.ts';

const OWN_FILES = fileURLToPath(new URL('root', import.meta.url));
export const PAUSE = 'registry.example/pause:3.10';

/** A machine's filesystem as a tar stream: a node with sshd and a boot script, and no Node.js. Its keys are made in `keys`. */
export async function machineRoot(keys: string) {
  const programs = openPrograms();
  const { version: kubernetes } = await programs.resolve({ name: 'kubernetes' });
  const names = ['kubernetes', 'containerd', 'runc', 'cni-plugins', 'busybox'] as const;
  const [binDir, debian] = await Promise.all([
    installAll(
      programs,
      names.map((name) => ({ name })),
    ),
    debianRoot({
      ...{ cacheDir: programs.cacheDir, architecture, morePackages: ['openssh-server'] },
      ...{ signal: new AbortController().signal, onStage() {} },
    }),
    ...['host', 'user'].map((name) => execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(keys, name)])),
  ]);
  const busybox = join(binDir('busybox'), 'busybox');
  const own = [
    ...readdirSync(OWN_FILES, { recursive: true, withFileTypes: true })
      .filter((found) => found.isFile())
      .map((found) => join(found.parentPath, found.name))
      .map((path) => (path.includes('/bin/') ? program : file)(relative(OWN_FILES, path), readFileSync(path))),
    ...['sshd', 'load-pause'].map((unit) =>
      link(`etc/systemd/system/multi-user.target.wants/${unit}.service`, `../${unit}.service`),
    ),
    file('etc/ssh/host_key', readFileSync(join(keys, 'host')), 0o600),
    file('etc/ssh/authorized_keys', readFileSync(join(keys, 'user.pub'))),
    file('etc/containerd/config.toml', await containerdConfig(2, kubernetes, PAUSE)),
    file('etc/pin-pause', ''),
    file('opt/pause.tar', await archiveOf(await imageMaker(busybox, architecture)('pause'), 'localhost/preloaded:1')),
    program('usr/local/bin/busybox', readFileSync(busybox)),
    ...['etc/kubernetes/manifests', 'dev', 'proc', 'sys', 'run'].map(folder),
  ];
  // Without portmap, podproof has to bring a plugin.
  const leftOut = [...own.map(({ name }) => name), 'opt/cni/bin/portmap', 'usr/bin/kubectl', 'usr/bin/kubeadm'];

  async function* entries() {
    for (const part of [readRoot(debian), nodeFiles({ kubernetes, binDir, kubectl: busybox })])
      for await (const entry of part) if (!leftOut.includes(entry.name)) yield entry;
    yield* own;
  }
  return pack(entries());
}
