// Finds the programs' configuration in a profile's root, by the way that each program itself takes.
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { minimatch } from 'minimatch';
import { messageOf } from '../errors.ts';
import type { NodeConfig } from './agent.ts';
import { flagValue, readContainerdConfig, readKubeletConfig, readKubeletDropIn } from './node-files.ts';
import { fileIn, filesUnder, findIn, isSmall, type NodeRoot } from './root.ts';
import { secretsOfFile } from './secrets.ts';
import { readToml } from './user-files.ts';

export const USUAL_CONTAINERD_CONFIG = '/etc/containerd/config.toml';
/** kubeadm passes it in the kubelet's unit, and so not among the flags that users copy. */
export const KUBEADMS_CONFIG = '/var/lib/kubelet/config.yaml';
const MAX_SECRETS = 1000;

type Table = Record<string, unknown>;
type Found = Pick<NodeConfig, 'root' | 'kubelet' | 'dropIns' | 'containerd' | 'imports' | 'importPatterns' | 'secrets'>;

/** A main file that the profile names by itself stands for the root's. `containerdFile` is a path on the node. */
export function configIn(root: NodeRoot, named: Partial<NodeConfig>, containerdFile = USUAL_CONTAINERD_CONFIG): Found {
  const read = <Value>(path: string | undefined, reader: (file: string) => Value): Value | undefined => {
    const file = path && fileIn(root, path);
    try {
      return file ? reader(file) : undefined;
    } catch (cause) {
      throw new Error(`${path}: ${messageOf(cause)}`, { cause });
    }
  };
  const folder = flagValue(named.flags, 'config-dir');
  const dropIns = folder?.startsWith('/') ? filesUnder(root, folder).filter((path) => path.endsWith('.conf')) : [];

  const imports: Record<string, Table> = {};
  const main = named.containerd ?? read(containerdFile, readContainerdConfig);
  const importPatterns: string[] = [];
  const listed = (file: string, config: Table): Table => {
    importPatterns.push(
      ...importsOf(config).flatMap((given) => (given.includes('*') ? posix.resolve(posix.dirname(file), given) : [])),
    );
    return withImportsListed(root, file, config, containerdFile);
  };
  const containerd = main && listed(containerdFile, main);
  // containerd reads them breadth first, and each once.
  const pending = importsOf(containerd);
  for (const path of pending) {
    const config = Object.hasOwn(imports, path) ? undefined : read(path, readToml);
    if (config) pending.push(...importsOf((imports[path] = listed(path, config))));
  }
  return {
    root,
    kubelet: named.kubelet ?? read(flagValue(named.flags, 'config') ?? KUBEADMS_CONFIG, readKubeletConfig),
    dropIns: Object.fromEntries(dropIns.map((path) => [path, read(path, readKubeletDropIn)!])),
    containerd,
    imports,
    importPatterns,
    secrets: secretsOf(root),
  };
}

export function importsOf(config: Table | undefined): string[] {
  return [config?.imports ?? []].flat().map(String);
}

/** Each import by its full path, and a pattern as the files that it matches in the root, lest it match this machine's own. */
function withImportsListed(root: NodeRoot, file: string, config: Table, mainFile: string): Table {
  const listed = importsOf(config).flatMap((given) => {
    const path = posix.resolve(posix.dirname(file), given);
    const folder = folderOfPattern(path);
    if (!path.includes('*') || !findIn(root, folder)) return [path];
    return filesUnder(root, folder).filter((each) => minimatch(each, path, { dot: true, noglobstar: true }));
  });
  // containerd passes over an import of the main file, which on podproof's node has another name.
  return config.imports === undefined ? config : { ...config, imports: listed.filter((path) => path !== mainFile) };
}

/** `/etc/conf.d` of `/etc/conf.d/*.toml`. A path that is no pattern stays as it is. */
export function folderOfPattern(path: string): string {
  return path.replace(/\/[^/]*\*.*/s, '') || '/';
}

function secretsOf({ dir, entries }: NodeRoot): string[] {
  const secrets = new Set<string>();
  for (const [path, entry] of Object.entries(entries)) {
    const text = entry.kind === 'file' && isSmall(entry) ? readFileSync(join(dir, path), 'utf8') : '';
    if (!text.includes('\0')) for (const secret of secretsOfFile(path, text)) secrets.add(secret);
    if (secrets.size > MAX_SECRETS)
      throw new Error(`It is over the limit of ${MAX_SECRETS} credentials. podproof needs none of them.`);
  }
  return [...secrets];
}
