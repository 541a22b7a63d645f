import semver from 'semver';
import { parse, stringify, type TomlTable } from 'smol-toml';
import { minorOf } from '../../../agent/versions.ts';
import { UsageError } from '../../../errors.ts';
import { shippedText } from '../../shipped.ts';

export type ConfigVersion = 2 | 3;

export function checkConfigVersion(configVersion: ConfigVersion, containerd: string): void {
  if (configVersion === 3 && semver.major(containerd) < 2) {
    throw new UsageError(`containerd ${containerd} cannot read a version 3 config. Choose containerd 2, or version 2.`);
  }
}

/** The node's `/etc/containerd/config.toml`. */
export async function containerdConfig(configVersion: ConfigVersion, kubernetes: string, sandboxImage: string): Promise<string> {
  const config = parse(await shippedText(`node-image/containerd-${configVersion}.toml`));
  const table = (...path: string[]): TomlTable => path.reduce((parent, key) => (parent[key] ??= {}) as TomlTable, config);
  const runtime = configVersion === 2 ? 'io.containerd.grpc.v1.cri' : 'io.containerd.cri.v1.runtime';
  // kind gives the kubelet the systemd driver from 1.24, and the two have to agree.
  table('plugins', runtime, 'containerd', 'runtimes', 'runc', 'options').SystemdCgroup = minorOf(kubernetes) >= 24;
  if (configVersion === 2) table('plugins', runtime).sandbox_image = sandboxImage;
  else table('plugins', 'io.containerd.cri.v1.images', 'pinned_images').sandbox = sandboxImage;
  return `${stringify(config)}\n`;
}
