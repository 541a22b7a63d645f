import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { identityOf } from '../../agent/agent.ts';
import { parseToml } from '../../agent/toml.ts';
import { Inconclusive, messageOf } from '../../errors.ts';
import type { Ability, Node } from '../../node/node.ts';
import type { Cluster, ClusterAccess, Setup } from '../../node/provider.ts';
import type { Recording } from '../../recording/recording.ts';
import { resetApi } from '../api-reset.ts';
import type { ClusterPool, Slot } from '../cluster-pool.ts';
import { configurationReport } from '../config/configz.ts';
import { CONTAINERD_CONFIG } from '../config/containerd-config.ts';
import { type Configured, configureNode } from '../config/configure.ts';
import { ROOTS_PROGRAMS } from '../config/lay-root.ts';
import { ScriptFailure } from '../config/setup-script.ts';
import type { ImageMaker } from '../../node/images/node-images.ts';
import { ADMIN_KUBECONFIG, setUpNode, IMAGE_STORE_SIZE, KUBELET_ENVIRONMENT, KUBELET_KUBECONFIG } from '../outpost-node.ts';
import { launchOutpost, type Outpost, type OutpostProcess } from '../../node/outpost/connect.ts';
import { containerdTools } from '../../node/runtimes/containerd.ts';
import { shippedText } from '../shipped.ts';
import { SYSTEM_PATH } from '../../host/private-files.ts';
import { unitDropIns } from '../units.ts';
import type { Engine } from './engine.ts';
import { type KindAgent, NODE_JS } from './kind-agent.ts';
import { KindCluster, OUTPOST } from './kind-cluster.ts';
import type { KindWorker } from './kind-worker.ts';
import { kubeConfigThrough, kubeletKubeconfig, workersFlags, workersKubelet } from './worker-config.ts';

const API_PORT = 6443;
const LOGS = { 'kubelet.log': '/var/log/podproof/kubelet.log', 'runtime.log': '/var/log/podproof/containerd.log' };

export interface KindResources {
  engine: Engine;
  kind: string;
  clusters: ClusterPool<KindCluster>;
  /** Why an image gave no cluster, as every other spec would only wait to learn the same. Null once it has given one. */
  failures: Map<string, Error | null>;
  agent: KindAgent;
  abilities: ReadonlySet<Ability>;
  images: ImageMaker;
  /** Called when a cluster is left up, which then needs its engine. */
  onKeep(): Promise<void>;
}

/** One round on a worker of a kind cluster. If a reset does not leave a used worker clean, the round gets a new cluster. */
export class KindRoundCluster implements Cluster {
  private slot?: Slot<KindCluster>;
  private process?: OutpostProcess;
  private stage: 'creating' | 'resetting' | 'preparing' | 'started' = 'creating';

  constructor(
    private readonly resources: KindResources,
    private readonly setup: Setup,
    private readonly recording: Recording,
  ) {}

  async start(): Promise<ClusterAccess> {
    const { engine, clusters, agent } = this.resources;
    const earlier = this.resources.failures.get(agent.image);
    if (earlier) throw earlier;
    const { featureGates } = this.setup;
    const shape = { allowsCgroupV1: agent.allowsCgroupV1, featureGates, workers: clusters.nodesEach };
    // No reset undoes what a profile's root, its script or its `absent` did to a worker's files.
    const { root, script, absent } = agent.config ?? {};
    const key = identityOf([agent.image, root, script, absent, featureGates]);
    const slot = (this.slot = await clusters.take(key, () => KindCluster.reserve(engine, agent.image, shape)));
    await this.create(slot.cluster);
    try {
      return await this.startWorker(slot.cluster, this.worker);
    } catch (error) {
      this.recording.signal.throwIfAborted();
      if (!slot.reused || error instanceof ScriptFailure) throw error;
      await this.remove();
      return this.start();
    }
  }

  private get worker(): KindWorker {
    return this.slot!.cluster.workers[this.slot!.index]!;
  }

  private async create(cluster: KindCluster): Promise<void> {
    const { failures, kind } = this.resources;
    const { signal } = this.recording;
    this.stage = 'creating';
    await cluster.create(kind, signal).catch((error: unknown) => {
      if (!signal.aborted && !failures.has(cluster.image)) failures.set(cluster.image, new Inconclusive(messageOf(error)));
      throw error;
    });
    failures.set(cluster.image, null);
  }

  private async startWorker(cluster: KindCluster, worker: KindWorker): Promise<ClusterAccess> {
    const { resources, setup, recording } = this;
    const { agent, abilities, images, engine } = resources;
    const { name } = worker;
    this.stage = 'resetting';
    await worker.install(agent.files);
    await worker.restart(recording.signal);
    const scripts = await Promise.all(['kind/wipe-worker.sh', 'private-sysctls.sh'].map(shippedText));
    await worker.run(['sh', '-c', scripts.join('\n'), 'wipe-worker.sh', IMAGE_STORE_SIZE]);

    const command = [engine.name, 'exec', '--interactive', `--env=PATH=${this.path}`, name, NODE_JS, OUTPOST];
    const launched = (this.process = launchOutpost(command, { ...process.env, ...engine.env }, recording));
    await launched.ready();
    const { outpost } = launched;
    const apiServer = { host: cluster.controlPlaneAddress, port: API_PORT };
    const kubeConfig = kubeConfigThrough(await launched.forward(apiServer.host, apiServer.port), cluster.adminKubeconfig);
    const settings = await this.configure(cluster, outpost);
    const sandboxImage = { name: settings.sandboxImage, load: agent.sandboxImageLoad };
    const script = agent.config?.script;

    this.stage = 'preparing';
    const [node, namespace] = await Promise.all([
      setUpNode(
        {
          name,
          abilities,
          sandboxImage,
          script,
          apiServer,
          apiKeys: () => cluster.apiKeys(worker),
          kubelet: agent.kubelet,
          outpost,
          tools: containerdTools,
          images,
          recording,
        },
        setup,
      ),
      resetApi(kubeConfig, name, recording.signal),
    ]);
    // A script may load images of its own.
    await requireClean(node, script === undefined ? 2 + (setup.images?.length ?? 0) : Infinity);
    await node.start('kubelet');
    this.stage = 'started';
    const configuration = agent.config && (() => configurationReport(launched, kubeConfig, settings, recording.signal));
    return { node, kubeConfig, namespace, configuration };
  }

  /** A named containerd's own ctr and shims come before the image's. */
  private get path(): string {
    return `${ROOTS_PROGRAMS}:${dirname(this.resources.agent.runtime.path)}:${SYSTEM_PATH}`;
  }

  private async configure(cluster: KindCluster, outpost: Outpost): Promise<Configured> {
    const { agent } = this.resources;
    const { baseline } = this.worker;
    const ground = {
      outpost,
      placeLarge: (source: string, path: string) => this.worker.install({ [path]: source }),
      kubelet: workersKubelet(baseline.kubeletConfig),
      containerd: { base: parseToml(baseline.containerdConfig), ...agent.runtime },
    };
    const configured = await configureNode(ground, agent.config, this.setup);
    const files = {
      ...(await unitDropIns('/run/systemd/system')),
      [KUBELET_KUBECONFIG]: kubeletKubeconfig(baseline.kubeletKubeconfig),
      [ADMIN_KUBECONFIG]: cluster.adminKubeconfig,
    };
    await Promise.all(Object.entries(files).map(([path, text]) => outpost.writeFile(path, text)));
    await outpost.adopt('runtime', 'containerd', [
      'env',
      `PATH=${this.path}`,
      agent.runtime.path,
      `--config=${CONTAINERD_CONFIG}`,
    ]);
    const flags = workersFlags(baseline.kubeletArgs, configured, agent.config);
    const variables = Object.entries(KUBELET_ENVIRONMENT).map((variable) => variable.join('='));
    await outpost.adopt('kubelet', 'kubelet', ['env', ...variables, agent.kubelet, ...flags]);
    await outpost.run(['systemctl', 'daemon-reload']);
    return configured;
  }

  async saveLogs(place: (name: string) => Promise<string>): Promise<void> {
    const { stage } = this;
    const cluster = this.slot?.cluster;
    if (!cluster) return;
    if (stage !== 'started')
      for (const [name, text] of Object.entries(await cluster.startLogs())) await writeFile(await place(name), text);
    if (stage === 'creating' || stage === 'resetting') return;
    for (const [name, path] of Object.entries(LOGS)) {
      if (name === 'kubelet.log' && stage !== 'started') continue;
      await cluster.engine.docker(['cp', `${this.worker.name}:${path}`, await place(name)], { timeout: 30_000 });
    }
  }

  async keep(): Promise<string> {
    if (this.stage !== 'started') throw new Error('it never came up');
    const { state, engine } = this.slot!.cluster;
    await this.process!.release();
    await this.resources.onKeep();
    const settings = Object.entries(engine.env).map(([name, value]) => `${name}=${value}`);
    const exec = [
      engine.name,
      'exec',
      '--interactive',
      `--env=PATH=${this.path}`,
      `--env=KUBECONFIG=${ADMIN_KUBECONFIG}`,
      this.worker.name,
    ];
    await state.note({ kept: true, entrance: ['env', ...settings, ...exec] });
    return state.name;
  }

  async remove(): Promise<void> {
    const { slot, stage } = this;
    // An idle worker would still take processor time, and the machine's inotify instances.
    if (stage === 'started') await this.worker.run(['systemctl', 'stop', '--no-block', 'kubelet', 'containerd']).catch(() => {});
    await this.process?.end();
    this.slot = undefined;
    await slot?.release(stage === 'started');
  }
}

/** Before its kubelet starts, a worker holds the round's own images and nothing else. */
async function requireClean(node: Node, mostImages: number): Promise<void> {
  const { images, ...ofPods } = await node.runtime.inventory();
  const left = Object.entries(ofPods).flatMap(([what, list]) => (list.length > 0 ? [what] : []));
  if (images.length > mostImages) left.push('images');
  if (left.length > 0) throw new Inconclusive(`The worker was not clean after its reset: it still had ${left.join(', ')}.`);
}
