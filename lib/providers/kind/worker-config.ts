import { KubeConfig } from '@kubernetes/client-node';
import semver from 'semver';
import { parse as parseToml, stringify as toToml, type TomlTable } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { imageName, REGISTRY_PORT } from '../../node/images.ts';
import type { Setup } from '../../node/provider.ts';
import { splitImageName } from '../node-images.ts';
import { API_RELAY_PORT, KUBELET_KUBECONFIG, PROXY_SOCKET, STATIC_PODS } from '../outpost-node.ts';
import { changePlugins } from '../runtimes/containerd-config.ts';
import { containerdTools } from '../runtimes/containerd.ts';

export const KUBELET_CONFIG = '/run/podproof/kubelet.yaml';
export const CONTAINERD_CONFIG = '/run/podproof/containerd.toml';

const REGISTRY_HOSTS = '/run/podproof/registries';
const REGISTRY = `http://127.0.0.1:${REGISTRY_PORT}`;

const CNI_PLUGINS = '/opt/cni/bin';

const CRI = 'io.containerd.grpc.v1.cri';
const CRI_IMAGES = 'io.containerd.cri.v1.images';
const CRI_RUNTIME = 'io.containerd.cri.v1.runtime';

/** Added to the flags that kubeadm gave the kubelet. Of two flags, the later wins. */
export const KUBELET_FLAGS = [
  `--config=${KUBELET_CONFIG}`,
  `--kubeconfig=${KUBELET_KUBECONFIG}`,
  `--container-runtime-endpoint=unix://${PROXY_SOCKET}`,
  // Keeps CoreDNS and the like away. A spec's pods name their node, and so pass the scheduler by.
  '--register-with-taints=podproof=true:NoSchedule',
  '--v=4',
];

export function kubeletConfig(baseline: string, setup: Setup): string {
  // At the default of 10 s, a change of the node's conditions is reported that much later.
  return JSON.stringify({
    ...(parseYaml(baseline) as object),
    staticPodPath: STATIC_PODS,
    nodeStatusUpdateFrequency: '1s',
    ...setup.kubelet,
  });
}

/** kubeadm's kubeconfig, with a port of this machine's loopback for its server. kind's certificate names that address. */
export function kubeConfigThrough(port: number, adminKubeconfig: string): KubeConfig {
  const given = new KubeConfig();
  given.loadFromString(adminKubeconfig);
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromClusterAndUser(
    { ...given.getCurrentCluster()!, server: `https://127.0.0.1:${port}` },
    given.getCurrentUser()!,
  );
  return kubeConfig;
}

/** The kubeconfig that kubeadm gave the kubelet, with the relay for its server. kind's certificate names that address. */
export function kubeletKubeconfig(baseline: string): string {
  const config = parseYaml(baseline) as { clusters: { cluster: { server: string } }[] };
  for (const { cluster } of config.clusters) cluster.server = `https://127.0.0.1:${API_RELAY_PORT}`;
  return JSON.stringify(config);
}

type Plugins = Record<
  string,
  { sandbox_image?: string; pinned_images?: { sandbox?: string }; cni?: { bin_dir?: string; bin_dirs?: string[] } } | undefined
>;

/**
 * The image's own containerd configuration, of version 2 or 3, with the pause image's registry led to the loopback one.
 * Gives the files to write, and the name that the configuration has for the pause image.
 */
export function containerdFiles(
  baseline: string,
  runtimeVersion: string,
  setup: Setup,
): { files: Record<string, string>; sandboxImage: string } {
  let config = parseToml(baseline);
  const plugins = (config.plugins ?? {}) as Plugins;
  const sandboxImage = plugins[CRI_IMAGES]?.pinned_images?.sandbox ?? plugins[CRI]?.sandbox_image ?? imageName('pause');
  const hosts = [...new Set([sandboxImage, imageName('workload')].map((name) => splitImageName(name).host))];

  // containerd 1 cannot read version 3, whose table for the runtime has the keys that version 2 has for all of the CRI.
  if (Number(config.version) >= 3 && semver.lt(runtimeVersion, '2.0.0'))
    config = { version: 2, plugins: { [CRI]: (plugins[CRI_RUNTIME] ?? {}) as TomlTable } };

  const registry = semver.lt(runtimeVersion, '1.5.0')
    ? { mirrors: Object.fromEntries(hosts.map((host) => [host, { endpoint: [REGISTRY] }])) }
    : { config_path: REGISTRY_HOSTS };
  const pinned_images = { ...plugins[CRI_IMAGES]?.pinned_images, sandbox: sandboxImage };
  changePlugins(
    config,
    Number(config.version) >= 3
      ? { [CRI_IMAGES]: { registry, pinned_images } }
      : { [CRI]: { registry, sandbox_image: sandboxImage } },
  );
  // A stock image leaves the plugins' folder to containerd's default, which is another in Debian's builds.
  const network = Number(config.version) >= 3 ? CRI_RUNTIME : CRI;
  const { bin_dirs, ...cni } = (config.plugins as Plugins)[network]?.cni ?? {};
  const folders =
    bin_dirs && semver.gte(runtimeVersion, '2.1.0') ? { bin_dirs } : { bin_dir: cni.bin_dir || bin_dirs?.[0] || CNI_PLUGINS };
  changePlugins(config, { [network]: { cni: { ...cni, ...folders } } });
  changePlugins(config, setup.containerd ?? {});

  const hostFiles = hosts.map((host): [string, string] => [
    `${REGISTRY_HOSTS}/${host}/hosts.toml`,
    toToml({ server: REGISTRY, host: { [REGISTRY]: {} } }),
  ]);
  return {
    sandboxImage,
    files: { [CONTAINERD_CONFIG]: toToml({ ...config, root: containerdTools.imageStore }), ...Object.fromEntries(hostFiles) },
  };
}
