// The parts of a user's node that podproof does not have. It goes without one that can bear on pods only when it is told to.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { stringify } from 'yaml';
import type { Agent, NodeConfig } from '../../agent/agent.ts';
import { flagValue } from '../../agent/node-files.ts';
import { folderOfPattern, KUBEADMS_CONFIG, USUAL_CONTAINERD_CONFIG } from '../../agent/root-config.ts';
import { DANGLING, PROGRAM_FOLDERS } from '../../agent/root.ts';
import { UsageError } from '../../errors.ts';
import { containerdSettings } from './containerd-config.ts';
import { kubeletSettings } from './kubelet-config.ts';
import { isAmong } from './paths.ts';
import { networksOf } from './pod-network.ts';

/** The files of these settings are for registries, name servers, certificates, volume drivers and devices that no spec's pod uses. */
const NO_BEARING = new RegExp(
  [
    'resolvConf|--resolv-conf|volumePluginDir|--volume-plugin-dir|--experimental-mounter-path|--image-credential-provider-[\\w-]+',
    '--azure-container-registry-config|--(boot|machine)-id-file|--container-hints|--docker-[\\w-]+|--cni-cache-dir',
    'tls_\\w+|tcp_tls_\\w+|config_path|cdi_spec_dirs|conf_template|socket_dir',
  ]
    .map((names) => `[. ](${names})$`)
    .join('|'),
);
/** containerd looks in these whether or not they are named, and `containerd config dump` names them all. */
const DEFAULT_FOLDERS = [
  '/opt/cni/bin',
  '/usr/lib/cni',
  '/etc/cni/net.d',
  '/opt/nri/plugins',
  '/etc/nri/conf.d',
  '/opt/containerd/image-verifier/bin',
];
const PROGRAMS = ['kubelet', 'containerd', 'ctr', 'containerd-shim-runc-v2', 'runc'];

interface Part {
  /** As `leaveOut` takes it. */
  name: string;
  why: string;
}

/** Throws a UsageError, of one line, unless the profile has each such part or says what to do without it. */
export function requireWholeNode<Asked extends Agent>(agent: Asked): Asked {
  const { config } = agent;
  if (!config) return agent;
  const withheld = (config.withheld ?? []).filter((name) => !config.leaveOut?.includes(name));
  if (withheld.length > 0) {
    throw new UsageError(
      `${config.profile} lacks what podproof capture withheld, since it may hold a credential: ${withheld.join(', ')}. ` +
        `Capture the node again with --take for each that holds none, or go without them, with ${leaveOut(withheld)}.`,
    );
  }
  const parts = [...namedFiles(config), ...danglingLinks(config), ...units(config)].filter(
    ({ name }) => ![config.leaveOut, config.absent].some((listed) => isAmong(listed, name) || listed?.includes(bare(name))),
  );
  if (parts.length === 0) return agent;
  const unique = [...new Map(parts.map((part) => [part.name, part])).values()];
  throw new UsageError(
    `${config.profile} lacks files that can bear on how pods run: ${unique.map(({ name, why }) => `${name} (${why})`).join(', ')}. ` +
      `Put each in the profile's root, list it under absent if your node lacks it too, or go without them, with ` +
      `${leaveOut(unique.map(({ name }) => name))}.`,
  );
}

function leaveOut(names: string[]): string {
  return `leaveOut: ${stringify(names, { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 }).trim()}`;
}

/** `absent` may have a program by its name alone. */
function bare(name: string): string {
  return name.replace(/^\.\//, '');
}

function namedFiles(config: NodeConfig): Part[] {
  const overrides = [
    ...kubeletSettings({}, config, {}).overrides,
    ...containerdSettings({ version: 2n }, config.containerd, '2.0.0', {}, config).overrides,
  ];
  return overrides
    .filter(({ setting }) => !NO_BEARING.test(setting))
    .flatMap(({ setting, missing = [] }) =>
      missing
        .filter((path) => !isAmong(DEFAULT_FOLDERS, path))
        .map((path) => ({ name: path.includes('/') ? path : `./${path}`, why: setting.split(/[. ]/).at(-1)! })),
    );
}

/** Where a program or a file is looked for, podproof's own would be found in the place of a link that leads nowhere. */
function danglingLinks(config: NodeConfig): Part[] {
  const links = Object.entries(config.root?.leftOut ?? {}).flatMap(([path, reason]) => (reason === DANGLING ? [path] : []));
  const files = [USUAL_CONTAINERD_CONFIG, KUBEADMS_CONFIG];
  const folders = [
    flagValue(config.flags, 'config-dir') ?? [],
    networksOf(config),
    config.importPatterns?.map(folderOfPattern) ?? [],
  ].flat();
  const bears = (link: string): boolean =>
    (PROGRAM_FOLDERS.includes(posix.dirname(link)) && PROGRAMS.includes(posix.basename(link))) ||
    [...files, ...folders].some((path) => `${path}/`.startsWith(`${link}/`)) ||
    folders.some((folder) => link.startsWith(posix.join(folder, '/')));
  return links.filter(bears).map((name) => ({ name, why: 'a link to something that the root lacks' }));
}

/** podproof starts the kubelet by a unit of its own, so the flags in the user's must be in the profile. */
function units({ root, flags }: NodeConfig): Part[] {
  if (!root || flags) return [];
  const paths = Object.keys(root.leftOut).flatMap((folder) =>
    ['kubelet.service', 'kubelet.service.d'].map((name) => `${folder}/system/${name}`),
  );
  return paths
    .filter((path) => existsSync(join(root.dir, path)))
    .map((name) => ({ name, why: 'a unit, which is not read: give its flags as kubelet.flags' }));
}
