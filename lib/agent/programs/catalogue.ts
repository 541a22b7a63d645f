import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import type { Architecture, PackageName } from './types.ts';

/** The executables that are kept of each package. Whatever else its archives hold is dropped. */
export const CONTENTS: Record<PackageName, { required: string[]; optional?: string[] }> = {
  kubernetes: {
    required: ['kubelet', 'kubeadm', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kube-proxy'],
    optional: ['kubectl'],
  },
  containerd: {
    required: ['containerd', 'ctr', 'containerd-shim-runc-v2'],
    optional: ['containerd-shim', 'containerd-shim-runc-v1'],
  },
  docker: { required: ['dockerd', 'docker'], optional: ['docker-init', 'docker-proxy'] },
  etcd: { required: ['etcd'] },
  runc: { required: ['runc'] },
  'cni-plugins': {
    required: ['ptp', 'host-local', 'loopback', 'bridge', 'portmap'],
    optional: 'bandwidth dhcp dummy firewall host-device ipvlan macvlan sbr static tap tuning vlan vrf'.split(' '),
  },
  busybox: { required: ['busybox'] },
  iptables: { required: ['iptables', 'ip6tables'].flatMap((name) => [name, `${name}-save`, `${name}-restore`]) },
  kind: { required: ['kind'] },
  node: { required: ['node'] },
  actionlint: { required: ['actionlint'] },
};

export const PACKAGE_NAMES = Object.keys(CONTENTS) as PackageName[];

const pinSchema = z.strictObject({
  version: z.string(),
  newestKnown: z.string().optional(),
  debian: z.record(z.string(), z.string()).default({}),
  image: z.strictObject({ version: z.string(), reference: z.string() }).optional(),
});

export const PINS = z
  .record(z.enum(PACKAGE_NAMES), pinSchema)
  .parse(parse(readFileSync(new URL('../../../clusters/programs.yaml', import.meta.url), 'utf8')));

export function executablesOf(name: PackageName): string[] {
  return [...CONTENTS[name].required, ...(CONTENTS[name].optional ?? [])];
}

/** In Go's words, as release files are named: `linux-amd64`, `darwin-arm64`. */
export type Platform = `${string}-${string}`;

export const HOST_ARCHITECTURE = (process.arch === 'x64' ? 'amd64' : process.arch) as Architecture;
export const HOST_PLATFORM: Platform = `${process.platform}-${HOST_ARCHITECTURE}`;

/** kind drives the container engine from outside, and actionlint reads this checkout. All else runs on the node. */
export function platformOf(name: PackageName, architecture: Architecture): Platform {
  return name === 'kind' || name === 'actionlint' ? HOST_PLATFORM : `linux-${architecture}`;
}
