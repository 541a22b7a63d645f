import { posix } from 'node:path';
import { quote } from 'shlex';
import type { NodeConfig } from '../../agent/agent.ts';
import { flagValue } from '../../agent/node-files.ts';
import { parseToml, toToml } from '../../agent/toml.ts';
import { UsageError } from '../../errors.ts';
import type { Setup } from '../../node/provider.ts';
import { abilitiesWithShim, containerdTools } from '../../node/runtimes/containerd.ts';
import { Adaptation, leavesOf, type Table, valueAt } from '../config/adaptation.ts';
import { containerdsDriver } from '../config/cgroup-driver.ts';
import { applySetup, dropRegistries, pluginFoldersOf, redirectRegistries } from '../config/containerd-config.ts';
import { sandboxImageIn, shimIn } from '../config/containerd-layout.ts';
import { compareWithDump } from '../config/in-effect.ts';
import { networksOf } from '../config/pod-network.ts';
import { configFileOf, flagsOf, whichOn } from '../inspect/programs.ts';
import type { Source } from '../inspect/source.ts';
import { fullImageName } from '../../node/images/node-images.ts';
import { IMAGE_STORE_SIZE } from '../outpost-node.ts';
import { SYSTEM_PATH } from '../../host/private-files.ts';
import type { OwnProgram, OwnRuntime, RuntimeFiles } from './own-runtime.ts';
import { call, shadowing } from './scripts.ts';
import type { RootShell } from './root-shell.ts';

/** Its shims and runc keep their sockets and state here, wherever containerd has its own. */
const USUAL_STATE = '/run/containerd';
/** Within the store. They are nearly all of its size, and never change once they are written. */
const LAYERS = ['./io.containerd.content.v1.content/blobs/*/*', './io.containerd.snapshotter.v1.*/snapshots/*'];

/** Asks containerd what it makes of its files. */
export async function inspectContainerd(shell: RootShell, source: Source, program: OwnProgram): Promise<OwnRuntime> {
  const ask = async (what: string): Promise<Table> =>
    parseToml((await shell.run(call(program.path, ...program.args, 'config', what))).toString());
  const [dump, defaults] = [await ask('dump'), await ask('default')];
  requireOneStore(dump);
  const ctr = await whichOn(source, 'ctr', [posix.dirname(program.path)]);
  if (!ctr) throw new UsageError("The machine has no ctr, with which podproof loads its images. Install containerd's own.");
  const named = sandboxImageIn(dump);
  if (!named) throw new UsageError("The machine's containerd names no pause image. Is its CRI plugin turned off?");

  const flags = flagsOf(program);
  const textAt = (...path: string[]): string | undefined => (valueAt(dump, path) as string | undefined) || undefined;
  const address = textAt('plugins', 'io.containerd.server.v1.grpc', 'address') ?? textAt('grpc', 'address');
  const criSocket = flagValue(flags, 'address') ?? flagValue(flags, 'a') ?? address ?? containerdTools.criSocket;
  const imageStore = flagValue(flags, 'root') ?? textAt('root') ?? containerdTools.imageStore;
  const state = flagValue(flags, 'state') ?? textAt('state') ?? USUAL_STATE;
  const known = { file: configFileOf(program), sandboxImage: fullImageName(named) };
  return {
    ...program,
    ...known,
    name: 'containerd',
    unit: 'containerd',
    tools: {
      ...containerdTools,
      criSocket,
      imageStore,
      volatile: [...containerdTools.volatile!, state],
      abilities: abilitiesWithShim(shimIn(dump)),
    },
    variables: [`PATH=${posix.dirname(ctr)}:${SYSTEM_PATH}`, `CONTAINERD_ADDRESS=${criSocket}`],
    cgroupDriver: containerdsDriver(dump),
    networks: networksOf({ containerd: dump }),
    pluginFolders: pluginFoldersOf([dump]),
    listingContainers: `ls -d ${quote(state)}/io.containerd.runtime.v*/*/* 2> /dev/null || :`,
    shadowing: [
      ...shadowing(imageStore, IMAGE_STORE_SIZE, { link: LAYERS }),
      ...[...new Set([USUAL_STATE, state, '/run/nri'])].map((folder) => call('scratch', folder, '64m')),
      ...['bin', 'lib'].map((name) => call('expect_folder', `/opt/containerd/${name}`)),
    ],
    configure: (config, setup) => containerdFiles({ ...known, dump, defaults }, program.version, config, setup),
  };
}

/** A spec's garbage collection would delete the real layers of any snapshotter that keeps them elsewhere. */
export function requireOneStore(dump: Table): void {
  for (const [path, value] of leavesOf(dump)) {
    const isOther = path.at(-1) === 'snapshotter' && !['', 'overlayfs', 'native'].includes(value as string);
    const isMoved = path.at(-1) === 'root_path' && /\.(overlayfs|native)$/.test(path[1] ?? '') && value !== '';
    if (isOther || isMoved)
      throw new UsageError(
        `The machine's containerd has ${path.slice(-2).join('.')} = "${String(value)}". podproof can shield the machine's ` +
          "images from the specs only with the overlayfs or the native snapshotter, within containerd's root.",
      );
  }
}

export function containerdFiles(
  { file, sandboxImage, dump, defaults }: { file: string; sandboxImage: string; dump: Table; defaults: Table },
  version: string,
  { containerd = { version: 2n }, imports }: NodeConfig,
  setup: Setup,
): RuntimeFiles {
  const given = Object.entries({ [file]: containerd, ...imports });
  const adaptations = given.map(([, config]) => new Adaptation('containerd', config));
  adaptations.forEach(dropRegistries);
  const theirs = adaptations.flatMap((adaptation) => adaptation.kept());
  const overrides = adaptations.flatMap((adaptation) => adaptation.overrides());
  const configs = adaptations.map(({ config }) => config);
  redirectRegistries(configs, version, sandboxImage);
  applySetup(configs, setup);
  return {
    files: Object.fromEntries(given.map(([path], index) => [path, toToml(configs[index]!)])),
    overrides,
    effects: compareWithDump(theirs, dump, defaults),
  };
}
