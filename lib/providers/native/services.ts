import { parse as parseYaml } from 'yaml';
import { minorOf } from '../../agent/versions.ts';
import type { Table } from '../config/adaptation.ts';
import { type Configured, type Ground, KUBELET_CONFIG } from '../config/configure.ts';
import { ADMIN_KUBECONFIG, API_RELAY_PORT, KUBELET_KUBECONFIG } from '../outpost-node.ts';
import type { Outpost } from '../../node/outpost/connect.ts';
import { shippedText } from '../shipped.ts';
import { API_PORT, command, type Contents, type Flags, NODE_ADDRESS, servingFiles, tokenOf } from '../own-control-plane.ts';
import { type Credentials, kubeConfigFor } from '../credentials.ts';
import type { NativeAgent } from './native-agent.ts';
import { DRIVERS } from '../../node/runtimes/drivers.ts';
import { containerdBase, runtimeService } from './runtime-service.ts';

const DIR = '/run/podproof';

export async function groundOf(agent: NativeAgent, outpost: Outpost, port: number): Promise<Ground> {
  const { runtime, allowsCgroupV1 } = agent;
  return {
    outpost,
    // A copy would take memory in every node.
    async placeLarge(source, path) {
      await outpost.writeFile(path, '');
      await outpost.run(['mount', '--bind', '--options=ro', source, path]);
    },
    kubelet: {
      ...(parseYaml(await shippedText('native/kubelet.yaml')) as Table),
      port,
      ...(allowsCgroupV1 && { failCgroupV1: false }),
    },
    ...(runtime.name === 'containerd' && {
      containerd: { ...runtime, base: await containerdBase(agent) },
    }),
  };
}

export async function nodeContents(
  agent: NativeAgent,
  configured: Configured,
  credentials: Credentials,
  name: string,
): Promise<Contents> {
  const { certificate, adminToken } = credentials;
  const runtime = await runtimeService(agent.runtime, configured.sandboxImage);
  return {
    files: {
      ...servingFiles(credentials),
      ...runtime.files,
      [ADMIN_KUBECONFIG]: kubeConfigFor(API_PORT, certificate, adminToken).exportConfig(),
      [KUBELET_KUBECONFIG]: kubeConfigFor(API_RELAY_PORT, certificate, tokenOf(name, credentials)).exportConfig(),
    },
    services: {
      runtime: runtime.command,
      kubelet: [...command(agent.kubelet.path, kubeletFlags(agent, configured.sandboxImage)), ...configured.kubelet.flags],
    },
  };
}

function kubeletFlags({ kubelet, runtime }: NativeAgent, sandboxImage: string): Flags {
  const takes = (flag: string, goneInMinor: number): boolean =>
    kubelet.flags?.includes(flag) ?? minorOf(kubelet.version) < goneInMinor;
  return {
    config: KUBELET_CONFIG,
    kubeconfig: KUBELET_KUBECONFIG,
    'node-ip': NODE_ADDRESS,
    v: 4,
    // As kubeadm passes it. It shields the image from collection before 1.29, is ignored since, and is gone in 1.35.
    ...(takes('pod-infra-container-image', 35) && { 'pod-infra-container-image': sandboxImage }),
    ...(runtime.name === 'docker'
      ? { 'container-runtime': 'docker', 'network-plugin': 'cni', 'cni-bin-dir': `${DIR}/cni` }
      : {
          'container-runtime-endpoint': `unix://${DRIVERS[runtime.name].proxySocket}`,
          ...(takes('container-runtime', 27) && { 'container-runtime': 'remote' }),
        }),
  };
}
