// Finds out what a machine has. Nothing here changes it.
import { quote } from 'shlex';
import type { NodeConfig } from '../../agent/agent.ts';
import { versionAnswered } from '../../agent/versions.ts';
import { UsageError } from '../../errors.ts';
import type { Architecture } from '../../agent/programs/types.ts';
import { commandLineOf, endpointIn, flagsOf } from '../inspect/programs.ts';
import { sourceOver } from '../inspect/shell-source.ts';
import type { Program } from '../inspect/source.ts';
import { hasJournal } from './connection.ts';
import { readOwnConfig } from './own-config.ts';
import { inspectContainerd } from './own-containerd.ts';
import { inspectCriO } from './own-cri-o.ts';
import type { OwnProgram, OwnRuntime } from './own-runtime.ts';
import type { RootShell } from './root-shell.ts';
import { call } from './scripts.ts';

const ARCHITECTURES: Record<string, Architecture | undefined> = { x86_64: 'amd64', aarch64: 'arm64' };
/** Those of clusters/pod-network.json, of every sandbox, and of the fault `fail-cni`. */
const PLUGINS = ['ptp', 'host-local', 'loopback', 'portmap'];
/** podproof's programs, with room to spare. */
const DISK_MIB = 600;

export interface Survey {
  hostname: string;
  architecture: Architecture;
  kubelet: OwnProgram;
  runtime: OwnRuntime;
  config: NodeConfig;
  /** The CNI plugins that podproof must bring. */
  lacksPlugins: string[];
}

export async function surveyMachine(shell: RootShell): Promise<Survey> {
  const text = async (script: string): Promise<string> => (await shell.run(script)).toString().trim();
  if (await hasJournal(shell))
    throw new UsageError(
      'An earlier run left its changes on the machine. Run podproof clean, with the same --ssh, --exec or --local.',
    );
  await requireNoPods(shell);
  const [hostname = '', cpu = ''] = (await text('uname -n; uname -m')).split('\n');
  const architecture = ARCHITECTURES[cpu];
  if (!architecture) throw new UsageError(`podproof has programs for amd64 and arm64, and the machine is ${cpu}.`);
  const [blockSize = 0, blocks = 0] = (await text("stat --file-system --format='%S %a' /var/lib")).split(' ').map(Number);
  if (blockSize * blocks < DISK_MIB * 2 ** 20)
    throw new UsageError(`podproof needs ${DISK_MIB} MiB free in the machine's /var/lib.`);

  const source = sourceOver((script) => shell.run(script));
  const programOf = async (name: Program): Promise<OwnProgram> => {
    if ((await text(call('systemctl', 'show', '--property=LoadState', '--value', name))) !== 'loaded')
      throw new UsageError(
        `The machine has no ${name}.service. podproof judges a kubelet and a containerd or a crio that have units of those names.`,
      );
    const program = await commandLineOf(source, name);
    const version = versionAnswered(await source.versionAnswer(program.path));
    if (!version?.match(/^[1-9]/)) throw new UsageError(`The machine's ${program.path} does not tell its version.`);
    return { ...program, version, sha256: (await text(`sha256sum < ${quote(program.path)}`)).slice(0, 64) };
  };
  const kubelet = await programOf('kubelet');
  const flags = flagsOf(kubelet);
  const ofKubelet = await readOwnConfig(source, flags);
  const endpoint = endpointIn(flags, [ofKubelet.kubelet, ...Object.values(ofKubelet.dropIns ?? {})]);
  const runtime = endpoint.endsWith('/crio.sock')
    ? await inspectCriO(shell, await programOf('crio'))
    : await inspectContainerd(shell, source, await programOf('containerd'));
  await requireOneRuntime(shell, endpoint, runtime);
  await requireNoContainers(shell, runtime);
  const config = await readOwnConfig(source, flags, runtime.file);

  const lacksPlugins: string[] = [];
  for (const name of PLUGINS) {
    const isThere = runtime.pluginFolders.map((folder) => call('test', '-x', `${folder}/${name}`)).join(' || ');
    if (!(await shell.define(isThere))) lacksPlugins.push(name);
  }
  return { hostname, architecture, kubelet, runtime, config, lacksPlugins };
}

/** By their cgroups, which are there whatever the runtime, and whether or not it answers. */
export async function requireNoPods(shell: RootShell): Promise<void> {
  const names = (await shell.run('for tree in $(pod_cgroups); do find "$tree" -type d 2> /dev/null || :; done')).toString();
  const { size } = new Set(names.match(/pod[0-9a-f]{8}/g));
  if (size > 0)
    throw new UsageError(
      `The machine runs ${size === 1 ? 'a pod' : `${size} pods`} of another cluster, and podproof will not touch it. ` +
        'Boot a new one from the same image, or use --provider existing.',
    );
}

export async function requireNoContainers(shell: RootShell, { name, listingContainers }: OwnRuntime): Promise<void> {
  if ((await shell.run(listingContainers)).length > 0)
    throw new UsageError(`The machine's ${name} has containers running, which the specs would end. Stop them first.`);
}

/** With podproof's proxy in between, the kubelet would work with a runtime that it never uses. */
async function requireOneRuntime(shell: RootShell, endpoint: string, { name, tools }: OwnRuntime): Promise<void> {
  const [theirs, its] = (await shell.run(call('realpath', '-m', '--', endpoint, tools.criSocket))).toString().split('\n');
  if (theirs !== its)
    throw new UsageError(`The machine's kubelet uses the runtime at ${endpoint}, and its ${name} listens at ${tools.criSocket}.`);
}
