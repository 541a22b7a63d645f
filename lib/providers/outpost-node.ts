import { readFile } from 'node:fs/promises';
import type { SandboxImageLoad } from '../agent/agent.ts';
import { Inconclusive, messageOf } from '../errors.ts';
import { imageName, REGISTRY_PORT } from '../node/names.ts';
import type { Ability, KubeletChange, Node } from '../node/node.ts';
import type { Setup } from '../node/provider.ts';
import { untilSetUp } from '../node/set-up.ts';
import type { Recording } from '../recording/recording.ts';
import { runSetupScript } from './config/setup-script.ts';
import { type ImageMaker, splitImageName } from '../node/images/node-images.ts';
import type { ApiKeys } from '../node/outpost/api-filter.ts';
import type { Address } from '../node/outpost/api-relay.ts';
import type { Outpost } from '../node/outpost/connect.ts';
import { shippedText } from './shipped.ts';
import type { RuntimeTools } from '../node/runtimes/tools.ts';

export const ADMIN_KUBECONFIG = '/run/podproof/admin.conf';
/** It names the relay, on the node's loopback, as its server. */
export const KUBELET_KUBECONFIG = '/run/podproof/kubelet.conf';
export const API_RELAY_PORT = 6444;
export const STATIC_PODS = '/etc/kubernetes/manifests';
export const KUBELET_ROOT = '/var/lib/kubelet';
export const NETWORKS = '/etc/cni/net.d';

export const KUBELET_ENVIRONMENT = {
  // Old kubelets look for a cloud's metadata service as they start.
  AWS_EC2_METADATA_DISABLED: 'true',
  // 1.28 and 1.29 refuse --config-dir without it.
  KUBELET_CONFIG_DROPIN_DIR_ALPHA: 'on',
};

/** Small, so that real disk pressure is quick to make. */
export const IMAGE_STORE_SIZE = '256m';

const SYSTEM_BUS = '/run/podproof/system-bus.sock';
const CHANGED_CONFIG = '/run/podproof/changed-kubelet.yaml';

const RUNTIME_START_MS = 60_000;

export interface NodeParts {
  name: string;
  abilities: ReadonlySet<Ability>;
  sandboxImage: { name: string; load: SandboxImageLoad | "the machine's own means" };
  /** The runtime's folder of pod networks, if it is not the usual one. */
  networks?: string;
  /** A profile's set-up script. */
  script?: string;
  /** As the node reaches it. */
  apiServer: Address;
  apiKeys: () => Promise<ApiKeys>;
  /** The path of its program. */
  kubelet: string;
  upgrade?: Node['upgrade'];
  /** Of a machine, on which each mount must be noted. */
  journal?: string;
  outpost: Outpost;
  tools: RuntimeTools;
  images: ImageMaker;
  recording: Recording;
}

/** Starts the runtime, the CRI proxy, the API relay and the registry, and loads the images. The provider starts the kubelet. */
export async function setUpNode(parts: NodeParts, setup: Setup): Promise<Node> {
  const { outpost, tools } = parts;
  const node = nodeOver(parts);
  await outpost.connectRuntime(await readFile(new URL('../node/cri/cri.proto', import.meta.url), 'utf8'), tools.criSocket);
  await outpost.startRegistry(REGISTRY_PORT);
  await outpost.startApiRelay(API_RELAY_PORT, parts.apiServer);
  if (parts.abilities.has('cri-faults')) await outpost.startProxy(tools.proxySocket, tools.criSocket);
  if (setup.kubelet?.shutdownGracePeriod) {
    await outpost.startLogind(SYSTEM_BUS);
    const bus = `DBUS_SYSTEM_BUS_ADDRESS=unix:path=${SYSTEM_BUS}`;
    await outpost.setCommand('kubelet', ['env', bus, ...(await outpost.commandOf('kubelet'))]);
  }
  await node.start('runtime');
  await loadSandboxImage(parts);
  for (const role of ['workload', ...(setup.images ?? [])]) await node.runtime.loadImage(role);
  if (parts.script !== undefined) await runSetupScript(node, parts.script);
  return node;
}

function once<T>(step: () => Promise<T>): () => Promise<T> {
  let begun: Promise<T> | undefined;
  return () => (begun ??= step());
}

function nodeOver(parts: NodeParts): Node {
  const { name, abilities, sandboxImage, networks = NETWORKS, outpost, tools, recording } = parts;
  const restartRuntime = (): Promise<void> => node.stop('runtime', 'SIGTERM').then(() => node.start('runtime'));
  const firstCommand = once(() => outpost.commandOf('kubelet'));
  const filterApi = once(async () => outpost.filterApi(parts.apiServer, await parts.apiKeys()));
  const hostPlugins = once(async () =>
    outpost.hostPlugins(await readFile(new URL('../node/plugins/plugins.proto', import.meta.url), 'utf8')),
  );
  const wrapOciRuntimes = once(() => outpost.wrapOciRuntimes(parts.journal));
  const node: Node = {
    name,
    abilities,
    sandboxImage,
    upgrade: parts.upgrade,
    paths: { staticPods: STATIC_PODS, imageStore: tools.imageStore, pods: `${KUBELET_ROOT}/pods`, networks },
    run: (command) => outpost.run(command),
    readFile: (path) => outpost.readFile(path),
    look: (path) => outpost.look(path),
    writeFile: (path, data) => outpost.writeFile(path, data),
    removeFile: (path) => outpost.removeFile(path),
    stop: (service, signal) => outpost.stop(service, signal),
    async start(service) {
      await outpost.start(service);
      if (service === 'runtime') await untilSetUp('the runtime', RUNTIME_START_MS, recording.signal, () => tools.ping(outpost));
    },
    changeKubelet: async (change) => outpost.setCommand('kubelet', await changed(parts, await firstCommand(), change)),
    runtime: {
      inventory: () =>
        outpost.inventory().catch((cause: unknown) => {
          throw new Inconclusive(`podproof could not list what is on the node: ${messageOf(cause)}`, { cause });
        }),
      untilMeasuredMs: tools.untilMeasuredMs,
      async loadImage(role) {
        await serve(parts, role, imageName(role));
        await tools.importImage(outpost, imageName(role));
      },
      pullImage: async (image) => void (await outpost.pullImage(image)),
      pinImage: (image) => tools.pinImage(outpost, image, restartRuntime),
      removeImage: (id) => tools.removeImage(outpost, id),
      async removeSandboxAlone(id) {
        await tools.forgetSandbox?.(outpost, id, recording.signal);
        await restartRuntime();
      },
      stopSandbox: async (id) => void (await outpost.stopSandbox(id)),
      killContainer: async (id) => void (await outpost.killContainer(id)),
      removeContainer: (id) => removeContainer(outpost, id, recording.signal),
    },
    proxy: { addRule: (rule) => outpost.addRule(rule), removeRule: (id) => outpost.removeRule(id) },
    apiLink: {
      cut: (how) => outpost.cutApi(how),
      restore: () => outpost.restoreApi(),
      addRule: (rule) => filterApi().then(() => outpost.addApiRule(rule)),
      removeRule: (id) => outpost.removeApiRule(id),
    },
    registry: {
      offer: (role) => serve(parts, role, imageName(role)),
      refuse: (image, how) => outpost.refuseImage(splitImageName(image).repository, how),
      allow: (image) => outpost.allowImage(splitImageName(image).repository),
    },
    plugins: {
      start: (plugin) => hostPlugins().then(() => outpost.startPlugin(plugin)),
      stop: (plugin) => outpost.stopPlugin(plugin),
    },
    stalls: {
      async begin(id, stall) {
        if ('command' in stall) await wrapOciRuntimes();
        await outpost.beginStall(id, stall);
      },
      end: async (id) => outpost.endStall(id),
    },
    power: {
      async off() {
        const script = await Promise.all(['end-pods.sh', 'power-off.sh'].map(shippedText));
        await outpost.powerOff(script.join('\n'), tools.containerRoots ?? '', tools.volatile ?? []);
      },
      announce: (shuttingDown) => outpost.announceShutdown(shuttingDown),
    },
  };
  return node;
}

/** Of two flags the later wins. podproof wrote the first file, as JSON. */
async function changed(
  { outpost, kubelet }: NodeParts,
  command: string[],
  { fields, program = kubelet }: KubeletChange,
): Promise<string[]> {
  const words = command.map((word) => (word === kubelet ? program : word));
  if (!fields) return words;
  const first = await outpost.readFile(command.findLast((word) => word.startsWith('--config='))!.slice('--config='.length));
  await outpost.writeFile(CHANGED_CONFIG, JSON.stringify({ ...(JSON.parse(first!) as object), ...fields }));
  return [...words, `--config=${CHANGED_CONFIG}`];
}

async function serve({ outpost, images }: NodeParts, role: string, name: string): Promise<void> {
  await outpost.serveImage(name, await images(role));
}

/** Whether containerd pins the pause image depends on the route, so the agent's own is followed and nothing is pinned here. */
async function loadSandboxImage(parts: NodeParts): Promise<void> {
  const { name, load } = parts.sandboxImage;
  const { repository, tag } = splitImageName(name);
  await serve(parts, 'pause', name);
  if (load === 'import') await parts.tools.importImage(parts.outpost, name);
  if (load === 'ctr-pull') await parts.tools.pullImage(parts.outpost, `127.0.0.1:${REGISTRY_PORT}/${repository}:${tag}`, name);
  if (load === 'cri-pull') await parts.outpost.pullImage(name);
}

const REMOVAL_MS = 30_000;

/** What a runtime answers when the kubelet has begun to remove the same container, or has nearly done so. */
const RACED = /already in removing state|already in progress|failed with NotFound/;

/** A removal by the kubelet serves as well, so long as the container does go. */
export async function removeContainer(
  outpost: Pick<Outpost, 'removeContainer' | 'inventory'>,
  id: string,
  signal: AbortSignal,
): Promise<void> {
  await outpost.removeContainer(id).catch(async (error: unknown) => {
    if (!RACED.test(messageOf(error))) throw error;
    await untilSetUp('a container to be removed', REMOVAL_MS, signal, async () => {
      if ((await outpost.inventory()).containers.some((container) => container.id === id)) throw error;
    });
  });
}
