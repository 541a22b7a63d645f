import type { KubeConfig } from '@kubernetes/client-node';
import { allEnded } from '../../all-ended.ts';
import type { Ability, Node } from '../../node/node.ts';
import type { Cluster, ClusterAccess, Setup } from '../../node/provider.ts';
import type { Recording } from '../../recording/recording.ts';
import type { ConfigurationReport } from '../../judge/results.ts';
import { resetApi } from '../api-reset.ts';
import { mayUseSystemd } from '../config/cgroup-driver.ts';
import { configureNode } from '../config/configure.ts';
import type { Outpost } from '../../node/outpost/connect.ts';
import { configurationReport, KUBELET_PORT } from '../config/configz.ts';
import type { ClusterPool, Slot } from '../cluster-pool.ts';
import type { ImageMaker } from '../../node/images/node-images.ts';
import { setUpNode, IMAGE_STORE_SIZE, STATIC_PODS } from '../outpost-node.ts';
import type { ApiKeys } from '../../node/outpost/api-filter.ts';
import { API_PORT, apiKeysOf, gateFlags, nodeName, untilApiAnswers } from '../own-control-plane.ts';
import { CRI_O_DROP_INS } from '../../node/runtimes/cri-o.ts';
import { DRIVERS } from '../../node/runtimes/drivers.ts';
import { API_SOCKET, ControlPlane } from './control-plane.ts';
import { IsolatedHost, type LogMarks } from './isolated-host.ts';
import type { NativeAgent } from './native-agent.ts';
import { groundOf, nodeContents } from './services.ts';
import { systemdProgram } from './systemd.ts';

/** All in memory, so that no cluster can fill the host's disk. */
const EMPTY_FOLDERS = {
  ...Object.fromEntries(Object.values(DRIVERS).map(({ imageStore }) => [imageStore, IMAGE_STORE_SIZE])),
  [CRI_O_DROP_INS]: '1m',
  '/var/lib/kubelet': '512m',
  '/var/lib/dockershim': '16m',
  '/var/lib/cni': '16m',
  '/var/log/pods': '128m',
  '/var/log/containers': '16m',
  '/etc/cni/net.d': '1m',
  '/etc/containerd': '1m',
  [STATIC_PODS]: '16m',
};

/** Between the kubelets of one control plane's nodes. The ports just after 10250 are Kubernetes' too. */
const PORTS_APART = 100;

export interface NativeResources {
  agent: NativeAgent;
  abilities: ReadonlySet<Ability>;
  images: ImageMaker;
  controlPlanes: ClusterPool<ControlPlane>;
}

interface NodeParts {
  node: Node;
  outpost: Outpost;
  report: (admin: KubeConfig) => Promise<ConfigurationReport>;
}

/** A new node, with the runtime and the kubelet, under a control plane that has forgotten the last node of that name. */
export class NativeCluster implements Cluster {
  private slot?: Slot<ControlPlane>;
  private earlierLogs?: LogMarks;
  private node?: IsolatedHost;
  private started = false;

  constructor(
    private readonly resources: NativeResources,
    private readonly setup: Setup,
    private readonly recording: Recording,
  ) {}

  async start(): Promise<ClusterAccess> {
    const { recording } = this;
    const { cluster: controlPlane, index } = await this.takeSlot();
    const name = nodeName(index);
    const port = KUBELET_PORT + PORTS_APART * index;
    controlPlane.reportTo(recording);
    this.earlierLogs = await controlPlane.host.markLogs();

    const serving = controlPlane
      .serve(recording.signal)
      .then(async (kubeConfig) => ({ kubeConfig, namespace: await resetApi(kubeConfig, name, recording.signal) }));
    const preparing = this.setUp(controlPlane, name, port);
    // Neither may still be making something when the other's failure brings the removal.
    const [api, { node, outpost, report }] = await allEnded([serving, preparing]);
    await controlPlane.reachKubelet(outpost, port);
    await node.start('kubelet');
    // A new API server makes its priority classes a second after it first answers. Pods need them, and the kubelet does not.
    await untilApiAnswers(api.kubeConfig, '/readyz', recording.signal);
    this.started = true;
    return { node, ...api, configuration: this.resources.agent.config && (() => report(api.kubeConfig)) };
  }

  private async takeSlot(): Promise<Slot<ControlPlane>> {
    const { agent, controlPlanes } = this.resources;
    const flags = gateFlags(this.setup.featureGates);
    const slot = await controlPlanes.take([agent.controlPlane.apiserver, ...flags].join(), () =>
      ControlPlane.reserve(agent, flags),
    );
    if (slot.cluster.sound) return (this.slot = slot);
    await slot.release(false);
    return this.takeSlot();
  }

  private async setUp(controlPlane: ControlPlane, name: string, port: number): Promise<NodeParts> {
    const { resources, setup, recording } = this;
    const { agent, abilities, images } = resources;
    this.node = await IsolatedHost.reserve(agent, name);
    const layout = {
      empty: EMPTY_FOLDERS,
      shared: [controlPlane.host.state.dir],
      root: agent.config?.root?.dir,
      systemd: mayUseSystemd(agent.config) ? systemdProgram() : undefined,
    };
    const launched = await this.node.start(layout, recording);
    const { outpost } = launched;
    const configured = await configureNode(await groundOf(agent, outpost, port), agent.config, setup);
    await this.node.define(await nodeContents(agent, configured, controlPlane.credentials, name), recording.signal);
    await controlPlane.linkFrom(outpost);
    // For kubectl in a shell, which no fault cuts off.
    await outpost.bridge(API_PORT, API_SOCKET);

    const tools = DRIVERS[agent.runtime.name];
    const sandboxImage = { name: configured.sandboxImage, load: agent.sandboxImageLoad };
    const apiServer = { path: API_SOCKET };
    const script = agent.config?.script;
    const apiKeys = (): Promise<ApiKeys> => Promise.resolve(apiKeysOf(controlPlane.credentials));
    const upgrade = async (): Promise<void> => {
      const { services } = await nodeContents(agent.next!, configured, controlPlane.credentials, name);
      await outpost.setCommand('kubelet', services.kubelet!);
      // containerd finds its shims on the PATH.
      await outpost.setCommand('runtime', [
        'sh',
        '-c',
        'PATH=$0:$PATH exec "$@"',
        agent.next!.binDirs.join(':'),
        ...services.runtime!,
      ]);
    };
    return {
      node: await setUpNode(
        {
          name,
          abilities,
          sandboxImage,
          script,
          apiServer,
          apiKeys,
          kubelet: agent.kubelet.path,
          upgrade: agent.next && upgrade,
          outpost,
          tools,
          images,
          recording,
        },
        setup,
      ),
      outpost,
      report: (admin) => configurationReport(launched, admin, configured, recording.signal, port),
    };
  }

  async saveLogs(place: (name: string) => Promise<string>): Promise<void> {
    await this.slot?.cluster.host.saveLogs(place, this.earlierLogs);
    await this.node?.saveLogs(place);
  }

  async keep(): Promise<string> {
    const [controlPlane, node] = [this.slot!.cluster, this.node!];
    await controlPlane.host.keep();
    await node.keep();
    await node.state.note({ entrance: await node.entrance() });
    return node.state.name;
  }

  async remove(): Promise<void> {
    const { slot } = this;
    try {
      await this.node?.remove();
    } finally {
      await slot?.release(this.started && slot.cluster.sound);
    }
  }
}
