import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, readdir, readFile, realpath, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Service } from '../../recording/entry.ts';
import type { Recording } from '../../recording/recording.ts';
import { ROOTS_PROGRAMS } from '../config/lay-root.ts';
import { ADMIN_KUBECONFIG, KUBELET_ENVIRONMENT } from '../outpost-node.ts';
import { outpostBundle } from '../../node/outpost/bundle.ts';
import { launchOutpost, type OutpostProcess } from '../../node/outpost/connect.ts';
import type { ServiceDefinition } from '../../node/outpost/supervisor.ts';
import { StateFolder } from '../state.ts';
import { SYSTEM_PATH } from '../../host/private-files.ts';
import { cgroupLayout, createCgroups, removeCgroups } from './cgroups.ts';
import { inNamespaces } from './namespaces.ts';
import type { NativeAgent } from './native-agent.ts';
import { type Contents, NODE_ADDRESS, NODE_NAME } from '../own-control-plane.ts';
import { defineUnits } from './systemd.ts';

export interface Layout {
  /** Folders that start empty, each with the size of its filesystem. */
  empty?: Record<string, string>;
  /** Folders of this machine that it may write to. Nothing that it writes elsewhere reaches this machine. */
  shared?: string[];
  /** The folder of a profile's root. */
  root?: string;
  /** The path of the systemd that is its init, if it is to have one. */
  systemd?: string;
}

/** How much of each log there is, by its name. */
export type LogMarks = Record<string, number>;

/** Namespaces and cgroups with an outpost in them: a node, or a control plane. Its other methods also work when `start` failed. */
export class IsolatedHost {
  private process?: OutpostProcess;
  private systemd?: string;

  private constructor(
    readonly state: StateFolder,
    private readonly agent: NativeAgent,
    private readonly name: string,
  ) {}

  static async reserve(agent: NativeAgent, name = NODE_NAME): Promise<IsolatedHost> {
    const host = new IsolatedHost(await StateFolder.create('native'), agent, name);
    await mkdir(host.logs);
    return host;
  }

  private get logs(): string {
    return join(this.state.dir, 'logs');
  }

  /** Its services can then be defined. */
  async start({ empty = {}, shared = [], root, systemd }: Layout, recording: Recording): Promise<OutpostProcess> {
    const { state, agent } = this;
    const cgroups = await cgroupLayout();
    const bundle = join(state.dir, 'outpost.cjs');
    await writeFile(bundle, await outpostBundle());
    await createCgroups(cgroups, state);
    const { command, env } = inNamespaces('native/node.sh', [process.execPath, bundle], {
      state,
      cgroups,
      visible: [...(await programPaths(agent)), ...(root ? [root] : [])],
      empty,
      shared,
    });
    this.systemd = systemd;
    const variables = { ...env, ...environment(agent, this.name), ...(systemd && { SYSTEMD: systemd }) };
    this.process = launchOutpost(command, variables, recording);
    await this.process.ready();
    return this.process;
  }

  /** The services are then ready to be started. */
  async define({ files, services }: Contents, signal: AbortSignal): Promise<void> {
    const { outpost } = this.process!;
    await Promise.all(
      Object.entries(files).map(([path, text]) => outpost.writeFile(path, text, text.startsWith('#!') ? 0o700 : 0o600)),
    );
    const definitions = Object.entries(services).map(([service, command]): [Service, ServiceDefinition] => [
      service as Service,
      { command, log: join(this.logs, `${service}.log`) },
    ]);
    if (this.systemd) await defineUnits(outpost, definitions, this.variables, signal);
    else await Promise.all(definitions.map((definition) => outpost.supervise(...definition)));
  }

  private get variables(): string[] {
    return Object.entries(environment(this.agent, this.name)).map(([name, value]) => `${name}=${value}`);
  }

  async markLogs(): Promise<LogMarks> {
    const names = await readdir(this.logs);
    return Object.fromEntries(
      await Promise.all(names.map(async (name) => [name, (await stat(join(this.logs, name))).size] as const)),
    );
  }

  async saveLogs(place: (name: string) => Promise<string>, from: LogMarks = {}): Promise<void> {
    for (const name of await readdir(this.logs))
      await pipeline(createReadStream(join(this.logs, name), { start: from[name] }), createWriteStream(await place(name)));
  }

  /** Lets it outlive this process. */
  async keep(): Promise<void> {
    await this.process!.release();
    await this.state.note({ kept: true });
  }

  /** The words that run a command within it. They join the namespaces of its init, which is the only child of an `unshare`. */
  async entrance(): Promise<string[]> {
    const childOf = async (pid: string): Promise<string> => (await readFile(`/proc/${pid}/task/${pid}/children`, 'utf8')).trim();
    const first = await childOf(String(this.process!.pid));
    const init = this.systemd ? await childOf(await childOf(first)) : first;
    return ['nsenter', '--all', `--target=${init}`, 'env', ...this.variables];
  }

  async remove(): Promise<void> {
    await this.process?.end();
    await removeNative(this.state);
  }
}

export async function removeNative(state: StateFolder): Promise<void> {
  await removeCgroups(state);
  await state.remove();
}

async function programPaths(agent: NativeAgent): Promise<string[]> {
  const files = [agent.kubelet.path, agent.runtime.path, process.execPath];
  const paths = [...agent.binDirs, agent.cniPlugins, ...files, ...(await Promise.all(files.map((path) => realpath(path))))];
  return [...paths.flatMap((path) => [dirname(path), path]), ...(agent.next ? await programPaths(agent.next) : [])];
}

/** Of the user's own environment, with its proxies and credentials, only PATH reaches the node, for their wrappers' sake. */
function environment({ binDirs, busybox, cniPlugins }: NativeAgent, name: string): Record<string, string> {
  return {
    PATH: [ROOTS_PROGRAMS, ...binDirs, SYSTEM_PATH, '/run/podproof/applets', process.env.PATH].filter(Boolean).join(':'),
    // The kubelet's log gives no zone, and the report reads its times.
    TZ: 'UTC',
    HOME: '/run/podproof',
    KUBECONFIG: ADMIN_KUBECONFIG,
    BUSYBOX: busybox,
    CNI_PLUGINS: cniPlugins,
    NODE_NAME: name,
    NODE_ADDRESS,
    ...KUBELET_ENVIRONMENT,
    // Keeps Docker from loading an AppArmor profile into the host's kernel.
    container: 'podproof',
  };
}
