import { quote } from 'shlex';
import { flagValue } from '../../agent/node-files.ts';
import { parseToml } from '../../agent/toml.ts';
import { UsageError } from '../../errors.ts';
import { CRI_O_DROP_INS, criORegistries, criOTools } from '../../node/runtimes/cri-o.ts';
import { BEHIND_PROXY } from '../../node/runtimes/tools.ts';
import { hostsFor } from '../config/containerd-config.ts';
import { overrideOf } from '../config/reasons.ts';
import { flagsOf } from '../inspect/programs.ts';
import { fullImageName } from '../../node/images/node-images.ts';
import { IMAGE_STORE_SIZE } from '../outpost-node.ts';
import { SYSTEM_PATH } from '../../host/private-files.ts';
import type { OwnProgram, OwnRuntime } from './own-runtime.ts';
import type { RootShell } from './root-shell.ts';
import { call, shadowing } from './scripts.ts';

/** Besides the store's own: its sockets and exit files, the OCI runtimes' state, the pods' namespaces, and caches. */
const STATE = [
  ...['crio', 'runc', 'crun', 'nri', 'utsns', 'ipcns', 'userns'].map((name) => `/run/${name}`),
  ...['/var/log/crio', '/var/lib/containers/cache'],
];

/** From the answer of `crio config`, in which a setting that has its default is a comment. */
export function settingIn(config: string, key: string): string[] {
  const assignment = (lead: string): RegExp => new RegExp(`^${lead}${key} = (".*"|\\[[^\\]]*\\])`, 'm');
  const value = (assignment('').exec(config) ?? assignment('# ').exec(config))?.[1];
  return value === undefined ? [] : ([parseToml(`value = ${value.replace(/^# ?/gm, '')}`).value].flat() as string[]);
}

export async function inspectCriO(shell: RootShell, program: OwnProgram): Promise<OwnRuntime> {
  const config = (await shell.run(call(program.path, ...program.args, 'config'))).toString();
  const required = (key: string): string => {
    const [value] = settingIn(config, key);
    if (!value) throw new UsageError(`The machine's CRI-O does not tell its ${key}.`);
    return value;
  };
  const [driver] = settingIn(config, 'storage_driver');
  if ((driver && driver !== 'overlay') || settingIn(config, 'imagestore').some(Boolean))
    throw new UsageError(
      "podproof can shield the machine's images from the specs only with CRI-O's overlay driver, and no imagestore.",
    );
  if ((flagValue(flagsOf(program), 'config-dir') ?? CRI_O_DROP_INS) !== CRI_O_DROP_INS)
    throw new UsageError(`The machine's CRI-O has a --config-dir of its own, and podproof knows only ${CRI_O_DROP_INS}.`);

  const imageStore = required('root');
  const sandboxImage = fullImageName(required('pause_image'));
  const hosts = hostsFor(sandboxImage);
  return {
    ...program,
    name: 'cri-o',
    unit: 'crio',
    // A reboot has been tried only natively.
    tools: { ...criOTools, abilities: BEHIND_PROXY, criSocket: required('listen'), imageStore },
    variables: [`PATH=${SYSTEM_PATH}`],
    sandboxImage,
    cgroupDriver: required('cgroup_manager'),
    networks: required('network_dir').replace(/\/$/, ''),
    pluginFolders: settingIn(config, 'plugin_dirs'),
    // Podman's containers are in the same store.
    listingContainers: `findmnt --list --types overlay --output TARGET | grep -F ${quote(`${imageStore}/`)} || :`,
    shadowing: [
      ...shadowing(imageStore, IMAGE_STORE_SIZE, { link: ['./overlay/*/diff'] }),
      ...['/var/lib/crio', CRI_O_DROP_INS].flatMap((folder) => shadowing(folder, '16m')),
      ...[...STATE, required('runroot')].map((folder) => call('scratch', folder, '64m')),
    ],
    configure: () => ({
      files: criORegistries(hosts),
      overrides: [overrideOf(`the registry ${hosts[0]}`, "Images come from podproof's own registry")],
      effects: { confirmed: 0, notInEffect: [] },
    }),
  };
}
