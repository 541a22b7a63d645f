import { KubeConfig } from '@kubernetes/client-node';
import { parse as parseYaml } from 'yaml';
import type { NodeConfig } from '../../agent/agent.ts';
import { parseToml } from '../../agent/toml.ts';
import type { Setup } from '../../node/provider.ts';
import type { Override } from '../../results/schema.ts';
import type { Table } from '../config/adaptation.ts';
import { followDrivers } from '../config/cgroup-driver.ts';
import { containerdSettings } from '../config/containerd-config.ts';
import { kubeletSettings } from '../config/kubelet-config.ts';
import { API_RELAY_PORT, KUBELET_KUBECONFIG, PROXY_SOCKET, STATIC_PODS } from '../outpost-node.ts';

export const KUBELET_CONFIG = '/run/podproof/kubelet.yaml';

const PAUSE_FLAG = '--pod-infra-container-image=';

/** Added to the flags that kubeadm gave the kubelet. Of two flags, the later wins. */
const KUBELET_FLAGS = [
  `--config=${KUBELET_CONFIG}`,
  `--kubeconfig=${KUBELET_KUBECONFIG}`,
  `--container-runtime-endpoint=unix://${PROXY_SOCKET}`,
  // Keeps CoreDNS and the like away. A spec's pods name their node, and so pass the scheduler by.
  '--register-with-taints=podproof=true:NoSchedule',
  '--v=4',
];

export interface WorkerSettings {
  files: Record<string, string>;
  kubeletArgs: string[];
  sandboxImage: string;
  /** For the account of the user's configuration. */
  theirs: Table;
  overrides: Override[];
}

/** From what kubeadm and the image gave the worker, the user's configuration, and the spec's. */
export function workerSettings(
  baseline: { kubeletConfig: string; kubeletArgs: string[]; containerdConfig: string },
  { config, runtime }: { config?: NodeConfig; runtime: { version: string } },
  setup: Setup,
): WorkerSettings {
  const base = {
    // At the default of 10 s, a change of the node's conditions is reported that much later.
    kubelet: { ...(parseYaml(baseline.kubeletConfig) as Table), staticPodPath: STATIC_PODS, nodeStatusUpdateFrequency: '1s' },
    containerd: parseToml(baseline.containerdConfig),
  };
  followDrivers(base, config);
  const kubelet = kubeletSettings(base.kubelet, config, setup);
  const { files, sandboxImage, overrides } = containerdSettings(base.containerd, config?.containerd, runtime.version, setup);
  // kubeadm names the image's own pause image to the kubelet, which would leave the user's unprotected.
  const kubeadms = baseline.kubeletArgs.map((flag) =>
    config?.containerd && flag.startsWith(PAUSE_FLAG) ? PAUSE_FLAG + sandboxImage : flag,
  );
  return {
    files: { ...files, [KUBELET_CONFIG]: JSON.stringify(kubelet.config) },
    kubeletArgs: [...kubeadms, ...KUBELET_FLAGS, ...kubelet.flags],
    sandboxImage,
    theirs: kubelet.theirs,
    overrides: [...kubelet.overrides, ...overrides],
  };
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
