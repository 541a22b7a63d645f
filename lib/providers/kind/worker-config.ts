import { KubeConfig } from '@kubernetes/client-node';
import { parse as parseYaml } from 'yaml';
import type { NodeConfig } from '../../agent/agent.ts';
import { KeepAliveConfig } from '../../node/api.ts';
import type { Table } from '../config/adaptation.ts';
import { type Configured, KUBELET_CONFIG } from '../config/configure.ts';
import { API_RELAY_PORT, KUBELET_KUBECONFIG, STATIC_PODS } from '../outpost-node.ts';
import { PROXY_SOCKET } from '../../node/runtimes/tools.ts';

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

/** From the configuration that kubeadm gave the worker. */
export function workersKubelet(kubeadms: string): Table {
  // At the default of 10 s, a change of the node's conditions is reported that much later.
  return {
    ...(parseYaml(kubeadms) as Table),
    staticPodPath: STATIC_PODS,
    nodeStatusUpdateFrequency: '1s',
    nodeStatusReportFrequency: '5m',
  };
}

export function workersFlags(kubeadms: string[], { sandboxImage, kubelet }: Configured, user?: NodeConfig): string[] {
  // kubeadm names the image's own pause image to the kubelet, which would leave the user's unprotected.
  const renamed = kubeadms.map((flag) => (user?.containerd && flag.startsWith(PAUSE_FLAG) ? PAUSE_FLAG + sandboxImage : flag));
  return [...renamed, ...KUBELET_FLAGS, ...kubelet.flags];
}

/** kubeadm's kubeconfig, with a port of this machine's loopback for its server. kind's certificate names that address. */
export function kubeConfigThrough(port: number, adminKubeconfig: string): KubeConfig {
  const given = new KubeConfig();
  given.loadFromString(adminKubeconfig);
  const kubeConfig = new KeepAliveConfig();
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
