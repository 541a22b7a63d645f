// containerd's side of a node: its files, the programs beside it, and the pod network.
import { posix } from 'node:path';
import { minimatch } from 'minimatch';
import { containerdShape, defaultHandlers } from '../../agent/known/containerd.ts';
import { NETWORK_SHAPE } from '../../agent/known/json-files.ts';
import { isFileName, sift } from '../../agent/known/sift.ts';
import { folderOfPattern, importsOf } from '../../agent/root-config.ts';
import { CONTENTS } from '../../agent/programs/catalogue.ts';
import type { Table } from '../config/adaptation.ts';
import { pluginFoldersOf } from '../config/containerd-config.ts';
import { shimIn } from '../config/containerd-layout.ts';
import { shimOf } from '../config/containerd-limits.ts';
import { networkIn, networksIn, pluginsOf } from '../config/pod-network.ts';
import { whichOn } from '../inspect/programs.ts';
import { JSON_FILE, TOML } from './formats.ts';
import type { Taker } from './taker.ts';

const RUNC_SHIM = 'containerd-shim-runc-v2';
/** These work by themselves. Any other plugin is the front of an agent that runs in the real cluster. */
const STANDALONE_PLUGINS = [...CONTENTS['cni-plugins'].required, ...CONTENTS['cni-plugins'].optional!];

/** The main file and its imports, as the node has them. With no file, containerd runs on its defaults. */
export async function readContainerdFiles(taker: Taker, main: string): Promise<Map<string, Table>> {
  const files = new Map([[main, ((await taker.read(main, TOML)) as Table | undefined) ?? { version: 2n }]]);
  for (const [file, config] of files) {
    for (const given of importsOf(config).filter(
      (each) => isFileName(each) || taker.choices.take.includes('containerd.imports'),
    )) {
      for (const path of await importedBy(taker, posix.resolve(posix.dirname(file), given)))
        if (!files.has(path)) files.set(path, (await taker.read(path, TOML)) as Table);
    }
  }
  return files;
}

async function importedBy({ source, copier, missing }: Taker, pattern: string): Promise<string[]> {
  const place = folderOfPattern(pattern);
  const found = await source.look(place);
  if (!found) missing.add(place);
  if (found?.kind !== 'folder') return found ? [place] : [];
  await copier.makeFolder(place);
  return (await copier.filesUnder(place)).filter((path) => minimatch(path, pattern, { dot: true, noglobstar: true }));
}

/** Gives whole sentences on what it did not take. */
export async function takeContainerd(taker: Taker, files: Map<string, Table>, program: string): Promise<string[]> {
  const { source, choices } = taker;
  const configs = [...files.values()];
  const shape = containerdShape(defaultHandlers(configs));
  for (const [path, config] of files) await taker.rewrite(path, config, TOML, shape, 'containerd');

  const kept = configs.map((config) => sift(config, shape, '').kept as Table);
  for (const type of kept.flatMap((config) => shimIn(config) ?? []))
    if (shimOf(type) !== RUNC_SHIM) await taker.follow({ kind: 'program', path: shimOf(type) });
  // containerd looks in these though no setting names them.
  for (const [kind, path] of [
    ['programs', '/opt/nri/plugins'],
    ['opaque', '/etc/nri/conf.d'],
  ] as const)
    if (await source.look(path)) await taker.follow({ kind, path });

  const folder = posix.dirname(program);
  for (const name of choices.binaries ? ['runc', 'ctr', RUNC_SHIM] : []) {
    const path = await whichOn(source, name, [folder]);
    // podproof looks for the other two beside containerd.
    if (path) await taker.program(name === 'runc' ? path : `${folder}/${name}`, path);
  }
  return takeNetwork(taker, kept);
}

async function takeNetwork(taker: Taker, configs: Table[]): Promise<string[]> {
  const { source, choices } = taker;
  const folder = networksIn(configs);
  const names = (await source.look(folder))?.kind === 'folder' ? await source.list(folder) : [];
  const first = names.sort().find((name) => /\.(conflist|conf|json)$/.test(name));
  if (first === undefined) return ["The node has no pod network yet, so a run uses podproof's."];

  const path = `${folder}/${first}`;
  const given = await taker.read(path, JSON_FILE);
  const network = networkIn(given);
  const plugins = network ? pluginsOf(network) : [];
  if (plugins.some((name) => !STANDALONE_PLUGINS.includes(name)))
    return [`Left behind: the pod network ${path}, which has a plugin that needs its own cluster. A run uses podproof's.`];
  const { kept, unknown } = sift(given, NETWORK_SHAPE, '');
  if (choices.take.includes(path)) await taker.copier.copy(path, path, { onlyCompiled: false });
  else if (network && unknown.length === 0) await taker.copier.write(path, JSON_FILE.write(kept));
  else {
    taker.withheld.add(path);
    return [];
  }

  for (const name of plugins) {
    const places = pluginFoldersOf(configs).map((each) => `${each}/${name}`);
    const found = await Promise.all(places.map((place) => source.look(place)));
    const place = places.find((_place, index) => found[index]);
    if (place === undefined) for (const each of places) taker.missing.add(each);
    else if (choices.binaries) await taker.program(place);
  }
  return [];
}
