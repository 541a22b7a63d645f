import { copyFile, mkdir, readdir, readFile, realpath, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node';
import { apiGet } from '../../node/api.ts';
import { imageName } from '../../node/images.ts';
import type { Ability } from '../../node/node.ts';
import type { Cluster, ClusterAccess, Setup } from '../../node/provider.ts';
import { untilSetUp } from '../../node/set-up.ts';
import type { Service } from '../../recording/entry.ts';
import type { Recording } from '../../recording/recording.ts';
import type { ImageMaker } from '../node-images.ts';
import { ADMIN_KUBECONFIG, furnishNode, IMAGE_STORE_SIZE, STATIC_PODS } from '../outpost-node.ts';
import { outpostBundle } from '../outpost/bundle.ts';
import { launchOutpost, type OutpostProcess } from '../outpost/connect.ts';
import { containerdTools } from '../runtimes/containerd.ts';
import { dockerTools } from '../runtimes/docker.ts';
import { StateFolder } from '../state.ts';
import { cgroupLayout, createCgroups, removeCgroups } from './cgroups.ts';
import { kubeConfigFor, makeCredentials } from './credentials.ts';
import { inNamespaces, SYSTEM_PATH } from './namespaces.ts';
import type { NativeAgent } from './native-agent.ts';
import { API_PORT, configFiles, NODE_ADDRESS, NODE_NAME, serviceCommands } from './services.ts';

const API_START_MS = 90_000;

/** All in memory, so that no cluster can fill the host's disk. */
const EMPTY_FOLDERS = {
  [containerdTools.imageStore]: IMAGE_STORE_SIZE,
  [dockerTools.imageStore]: IMAGE_STORE_SIZE,
  '/var/lib/kubelet': '512m',
  '/var/lib/dockershim': '16m',
  '/var/lib/cni': '16m',
  '/var/log/pods': '128m',
  '/var/log/containers': '16m',
  '/etc/cni/net.d': '1m',
  '/etc/containerd': '1m',
  [STATIC_PODS]: '16m',
};

export interface NativeSite {
  agent: NativeAgent;
  abilities: ReadonlySet<Ability>;
  images: ImageMaker;
}

/** etcd, the API server, the runtime and the kubelet, in namespaces of their own. */
export class NativeCluster implements Cluster {
  private state?: StateFolder;
  private process?: OutpostProcess;

  constructor(
    private readonly site: NativeSite,
    private readonly setup: Setup,
    private readonly recording: Recording,
  ) {}

  async start(): Promise<ClusterAccess> {
    const { site, setup, recording } = this;
    const { agent, abilities, images } = site;
    const state = (this.state = await StateFolder.create('native'));
    const [launched, credentials] = await Promise.all([this.launch(state), makeCredentials(['127.0.0.1', NODE_ADDRESS])]);
    const { outpost } = launched;

    const files = Object.entries(await configFiles(agent, setup, credentials));
    await Promise.all(files.map(([path, text]) => outpost.writeFile(path, text, text.startsWith('#!') ? 0o700 : 0o600)));
    const commands = Object.entries(serviceCommands(agent)) as [Service, string[]][];
    await Promise.all(
      commands.map(([service, command]) =>
        outpost.supervise(service, { command, log: join(state.dir, 'logs', `${service}.log`) }),
      ),
    );
    await outpost.start('etcd');
    await outpost.start('apiserver');

    const kubeConfig = kubeConfigFor(
      await launched.forward('127.0.0.1', API_PORT),
      credentials.certificate,
      credentials.adminToken,
    );
    const tools = agent.runtime.name === 'docker' ? dockerTools : containerdTools;
    const sandboxImage = { name: imageName('pause'), load: agent.sandboxImageLoad };
    const apiServer = { host: '127.0.0.1', port: API_PORT };
    const [node] = await Promise.all([
      furnishNode({ name: NODE_NAME, abilities, sandboxImage, apiServer, outpost, tools, images, recording }, setup),
      this.apiServed(kubeConfig),
    ]);
    await node.start('kubelet');
    return { node, kubeConfig, namespace: 'default' };
  }

  private async launch(state: StateFolder): Promise<OutpostProcess> {
    const { agent } = this.site;
    const cgroups = await cgroupLayout();
    const bundle = join(state.dir, 'outpost.cjs');
    await mkdir(join(state.dir, 'logs'));
    await writeFile(bundle, await outpostBundle());
    await createCgroups(cgroups, state);
    const files = [agent.kubelet.path, agent.runtime.path, process.execPath];
    const programs = [...files, ...(await Promise.all(files.map((path) => realpath(path))))].flatMap((path) => [
      dirname(path),
      path,
    ]);
    const visible = [...[...agent.binDirs, agent.cniPlugins].flatMap((binDir) => [dirname(binDir), binDir]), ...programs];
    const { command, env } = inNamespaces('native/node.sh', [process.execPath, bundle], {
      state,
      cgroups,
      visible,
      empty: EMPTY_FOLDERS,
    });
    this.process = launchOutpost(command, { ...env, ...nodeEnvironment(agent) }, this.recording);
    await this.process.ready();
    return this.process;
  }

  private async apiServed(kubeConfig: KubeConfig): Promise<void> {
    const { signal } = this.recording;
    await untilSetUp('the API server', API_START_MS, signal, async () => {
      for (const path of ['/readyz', '/api/v1/namespaces/default']) await apiGet(kubeConfig, path, signal);
    });
  }

  async saveLogs(place: (name: string) => Promise<string>): Promise<void> {
    if (!this.process || !this.state) return;
    const logs = join(this.state.dir, 'logs');
    for (const name of await readdir(logs)) await copyFile(join(logs, name), await place(name));
  }

  async keep(): Promise<string> {
    await this.process!.release();
    await this.state!.note({ kept: true, entrance: await entranceTo(this.process!.pid!, this.site.agent) });
    return this.state!.name;
  }

  async remove(): Promise<void> {
    await this.process?.end();
    if (this.state) await removeNative(this.state);
  }
}

/** Joins the namespaces of the node's init, the only child of `unshare`. */
async function entranceTo(unshare: number, agent: NativeAgent): Promise<string[]> {
  const init = (await readFile(`/proc/${unshare}/task/${unshare}/children`, 'utf8')).trim();
  const variables = Object.entries(nodeEnvironment(agent)).map(([name, value]) => `${name}=${value}`);
  return ['nsenter', '--all', `--target=${init}`, 'env', ...variables];
}

export async function removeNative(state: StateFolder): Promise<void> {
  await removeCgroups(state);
  await state.remove();
}

/** Of the user's own environment, with its proxies and credentials, only PATH reaches the node, for their wrappers' sake. */
function nodeEnvironment({ binDirs, busybox, cniPlugins }: NativeAgent): Record<string, string> {
  return {
    PATH: [...binDirs, ...SYSTEM_PATH, '/run/podproof/applets', process.env.PATH].filter(Boolean).join(':'),
    HOME: '/run/podproof',
    KUBECONFIG: ADMIN_KUBECONFIG,
    BUSYBOX: busybox,
    CNI_PLUGINS: cniPlugins,
    NODE_NAME,
    NODE_ADDRESS,
    // Old kubelets look for a cloud's metadata service as they start.
    AWS_EC2_METADATA_DISABLED: 'true',
    // Keeps Docker from loading an AppArmor profile into the host's kernel.
    container: 'podproof',
  };
}
