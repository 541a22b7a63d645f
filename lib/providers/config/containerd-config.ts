import { setProperty } from 'dot-prop';
import semver from 'semver';
import type { NodeConfig } from '../../agent/agent.ts';
import { findIn, programIn } from '../../agent/root.ts';
import { toToml, withIntegers } from '../../agent/toml.ts';
import { imageName, REGISTRY_PORT } from '../../node/names.ts';
import type { Setup } from '../../node/provider.ts';
import type { Override } from '../../judge/results.ts';
import { containerdTools, REGISTRY_HOSTS } from '../../node/runtimes/containerd.ts';
import { fullImageName, splitImageName } from '../../node/images/node-images.ts';
import { isTable } from '../../agent/known/sift.ts';
import { Adaptation, isLeftOut, type Table, valueAt } from './adaptation.ts';
import { CRI, hasSplitTables, optionOf, placesIn, sandboxImageIn } from './containerd-layout.ts';
import { canRead } from './containerd-limits.ts';
import { IS_A_PATH, NOT_IN_ROOT, OUTSIDE } from './reasons.ts';

export const CONTAINERD_CONFIG = '/run/podproof/containerd.toml';

const REGISTRY = `http://127.0.0.1:${REGISTRY_PORT}`;
const USUAL_PLUGINS = '/opt/cni/bin';

/** What a node in a sandbox cannot do without. Those that the provider's configuration has are forced on the user's. */
const SANDBOX_SETTINGS = ['restrict_oom_score_adj', 'disable_hugetlb_controller', 'disable_apparmor'];
const SANDBOX = "The node lacks the privilege, or would use it on the machine's own processes";
const UNREACHABLE = [['proxy_plugins'], ['stream_processors'], ['plugins', 'io.containerd.tracing.processor.v1.otlp']];
const ADDRESSES = [
  ['metrics', 'address'],
  ['grpc', 'tcp_address'],
  ['plugins', 'io.containerd.server.v1.metrics', 'address'],
  ['plugins', 'io.containerd.server.v1.grpc-tcp', 'address'],
  ['plugins', 'io.containerd.internal.v1.opt', 'path'],
  [...CRI, 'stream_server_address'],
];

export interface ContainerdSettings {
  files: Record<string, string>;
  /** The configuration's name for the pause image, in full. */
  sandboxImage: string;
  /** Where containerd will look for network plugins, where it does on the real node, and where the provider has its own. */
  plugins: { folders: string[]; named: string[]; providers: string };
  /** The user's settings that stayed, in the order of reading. */
  theirs: [string[], unknown][];
  overrides: Override[];
}

/**
 * The provider's `base` configuration or else the user's, with the pause image's registry led to the loopback one. containerd
 * merges the files itself. As containerd 1 replaces a plugin's whole table with an import's, each file that has a table gets
 * podproof's settings for it.
 */
export function containerdSettings(
  base: Table,
  main: Table | undefined,
  runtimeVersion: string,
  setup: Setup,
  user: Partial<NodeConfig> = {},
): ContainerdSettings {
  const given = Object.entries(main ? { [CONTAINERD_CONFIG]: main, ...user.imports } : {});
  const adaptations = given.map(([, config]) => adapted(config, base, user));
  const configs = main ? adaptations.map(({ config }) => config) : [readableBy(runtimeVersion, base)];

  const named = (main ? configs : [base]).map(sandboxImageIn).findLast(Boolean);
  const sandboxImage = named ?? imageName('pause');
  const plugins = pluginFolders(
    base,
    given.map(([, config]) => config),
    user,
  );
  redirectRegistries(configs, runtimeVersion, sandboxImage);
  for (const [index, config] of configs.entries()) {
    const { runtime, sandboxImage: imagesPlace } = placesIn(config);
    if (!named || !main) setIn(configs, config, imagesPlace, sandboxImage);
    const listed = hasSplitTables(config) && semver.gte(semver.coerce(runtimeVersion)!, '2.1.0');
    const network = { ...(valueAt(config, [...runtime, 'cni']) as Table), bin_dir: undefined, bin_dirs: undefined };
    setIn(configs, config, [...runtime, 'cni'], {
      ...network,
      ...(listed ? { bin_dirs: plugins.folders } : { bin_dir: plugins.folders[0] }),
    });
    for (const key of SANDBOX_SETTINGS) {
      const value = valueAt(base, [...placesIn(base).runtime, key]);
      if (value !== undefined && (index === 0 || valueAt(config, runtime)))
        adaptations[index]?.override([...runtime, key], SANDBOX, value);
    }
  }
  configs[0]!.root = containerdTools.imageStore;

  const overrides = adaptations.flatMap((adaptation) => adaptation.overrides());
  applySetup(configs, setup);
  const paths = [CONTAINERD_CONFIG, ...given.slice(1).map(([path]) => path)];
  return {
    sandboxImage: fullImageName(sandboxImage),
    plugins,
    theirs: adaptations.flatMap((adaptation) => adaptation.kept()),
    overrides,
    files: { ...Object.fromEntries(paths.map((path, index) => [path, toToml(configs[index]!)])), ...hostFiles(sandboxImage) },
  };
}

/** `configs` are the main file and its imports. */
function setIn(configs: Table[], config: Table, path: string[], value: unknown): void {
  if (config === configs[0] || isTable(valueAt(config, path.slice(0, 2)))) setProperty(config, path, value);
}

/** Replaces the files' registry settings, so that containerd reads the `hostFiles`. */
export function redirectRegistries(configs: Table[], runtimeVersion: string, sandboxImage: string): void {
  const mirrors = Object.fromEntries(hostsFor(sandboxImage).map((host) => [host, { endpoint: [REGISTRY] }]));
  const registry = semver.lt(semver.coerce(runtimeVersion)!, '1.5.0') ? { mirrors } : { config_path: REGISTRY_HOSTS };
  for (const config of configs) setIn(configs, config, [...placesIn(config).images, 'registry'], { ...registry });
}

export function applySetup(configs: Table[], setup: Setup): void {
  for (const [plugin, settings] of Object.entries(withIntegers(setup.containerd ?? {})))
    for (const [key, value] of Object.entries(settings))
      for (const config of configs) setIn(configs, config, ['plugins', plugin, key], value);
}

/** containerd logs its whole configuration as it starts, with any credential in it. */
export function dropRegistries(adaptation: Adaptation): void {
  for (const images of [CRI, placesIn(adaptation.config).images])
    adaptation.override([...images, 'registry'], "Images come from podproof's own registry");
}

/** The registries of podproof's images. */
export function hostsFor(sandboxImage: string): string[] {
  return [...new Set([sandboxImage, imageName('workload')].map((name) => splitImageName(name).host))];
}

/** They lead the registries of podproof's images to the one on the node's loopback. */
export function hostFiles(sandboxImage: string): Record<string, string> {
  const text = toToml({ server: REGISTRY, host: { [REGISTRY]: {} } });
  return Object.fromEntries(hostsFor(sandboxImage).map((host) => [`${REGISTRY_HOSTS}/${host}/hosts.toml`, text]));
}

/** A node image's configuration, for another containerd than its own. */
function readableBy(runtimeVersion: string, base: Table): Table {
  const config = structuredClone(base);
  if (canRead(runtimeVersion, Number(config.version))) return config;
  if (canRead(runtimeVersion, 3)) return { ...config, version: 3n };
  // Version 3's table for the runtime has the keys that version 2 has for all of the CRI.
  return setProperty({ version: 2n }, CRI, valueAt(config, placesIn(config).runtime) ?? {});
}

function pluginFoldersIn(config: Table): string[] {
  const network = valueAt(config, [...placesIn(config).runtime, 'cni']) as { bin_dir?: string; bin_dirs?: string[] } | undefined;
  return network?.bin_dir ? [network.bin_dir] : [network?.bin_dirs ?? []].flat();
}

export function pluginFoldersOf(files: Table[]): string[] {
  return files.map(pluginFoldersIn).findLast((folders) => folders.length > 0) ?? [USUAL_PLUGINS];
}

/** A stock image leaves the folder to containerd's default, which is another in Debian's builds. */
function pluginFolders(base: Table, files: Table[], { root }: Partial<NodeConfig>): ContainerdSettings['plugins'] {
  const providers = pluginFoldersIn(base)[0] ?? USUAL_PLUGINS;
  const inRoot = pluginFoldersOf(files).filter((folder) => findIn(root, folder));
  return { providers, named: pluginFoldersOf(files), folders: inRoot.length > 0 ? inRoot : [providers] };
}

function adapted(given: Table, base: Table, user: Partial<NodeConfig>): Adaptation {
  const adaptation = new Adaptation('containerd', given);
  const { config } = adaptation;
  const [theirs, ours] = [placesIn(given), placesIn(base)];
  adaptation.dropWhatCannotStay(user);
  for (const path of UNREACHABLE) adaptation.override(path, OUTSIDE);
  for (const path of ADDRESSES) adaptation.override(path, IS_A_PATH);
  dropRegistries(adaptation);
  adaptation.override(['oom_score'], SANDBOX);

  // A node has no network until a DaemonSet brings one, so podproof's stands in even where the real node lacks these too.
  for (const key of ['bin_dir', 'bin_dirs', 'conf_dir']) {
    const path = [...theirs.runtime, 'cni', key];
    const named = (valueAt(given, path) || []) as string | string[];
    const missing = [named].flat().filter((folder) => !findIn(user.root, String(folder)));
    if (isLeftOut(user, ['containerd', ...path].join('.'))) continue;
    if (missing.length > 0) adaptation.override(path, NOT_IN_ROOT, undefined, missing);
    else if (key === 'conf_dir') adaptation.override(path, IS_A_PATH);
  }

  const handlers = theirs.handler.slice(0, -1);
  for (const name of Object.keys(valueAt(given, handlers) ?? {})) {
    const path = optionOf(given, [...handlers, name], 'BinaryName');
    const program = valueAt(config, path);
    const isByName = typeof program === 'string' && !['', 'runc'].includes(program) && !program.startsWith('/');
    if (isByName && !programIn(user.root, program) && !user.absent?.includes(program))
      adaptation.override(path, NOT_IN_ROOT, undefined, [program]);
  }
  const spec = valueAt(base, [...ours.handler, 'base_runtime_spec']);
  const specsPlace = [...theirs.handler, 'base_runtime_spec'];
  const isNamedElsewhere = Object.keys(user.imports ?? {}).length > 0 && !valueAt(given, specsPlace);
  if (spec && isTable(valueAt(given, theirs.handler)) && !valueAt(config, specsPlace) && !isNamedElsewhere)
    setProperty(config, specsPlace, spec);

  const image = sandboxImageIn(given);
  if (image?.includes('@'))
    adaptation.override(theirs.sandboxImage, "The pause image is podproof's, which has another digest", fullImageName(image));
  return adaptation;
}
