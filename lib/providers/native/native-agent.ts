import { dirname, join } from 'node:path';
import type { NodeConfig, SandboxImageLoad } from '../../agent/agent.ts';
import { HOST_ARCHITECTURE } from '../../agent/programs/catalogue.ts';
import { etcdFor, refusesCgroupV1 } from '../../agent/programs/known.ts';
import type { PackageName, Programs, Release } from '../../agent/programs/types.ts';
import type { ResolvedAgent } from '../../agent/resolve.ts';
import { flagsOfKubelet } from '../../agent/versions.ts';
import { cgroupVersion } from './cgroups.ts';

/** An agent's files on this machine, with those of the programs around it. */
export interface NativeAgent {
  /** `flags` are those that a user's file says it takes. */
  kubelet: { path: string; version: string; flags?: string[] };
  /** The kubelet would refuse this machine's cgroup v1, so its configuration gets `failCgroupV1: false`. */
  allowsCgroupV1: boolean;
  runtime: { name: ResolvedAgent['runtime']['name']; path: string; version: string };
  controlPlane: { apiserver: string; version: string };
  sandboxImageLoad: SandboxImageLoad;
  config?: NodeConfig;
  busybox: string;
  cniPlugins: string;
  /** Folders for the node's PATH. */
  binDirs: string[];
  /** The programs that take the place of these, in an upgrade in place. */
  next?: NativeAgent;
}

/** Docker 20.10 was released beside this containerd. */
const DOCKERS_CONTAINERD = '1.6';

export async function releasesFor({ kubelet, runtime, controlPlane }: ResolvedAgent, programs: Programs): Promise<Release[]> {
  const around: PackageName[] = ['runc', 'cni-plugins', 'busybox', 'iptables'];
  const requests = [
    { name: 'etcd' as const, version: etcdFor(controlPlane.version, HOST_ARCHITECTURE) },
    ...around.map((name) => ({ name })),
    ...(runtime.name === 'docker' ? [{ name: 'containerd' as const, version: DOCKERS_CONTAINERD }] : []),
  ];
  const others = await Promise.all(requests.map((request) => programs.resolve(request)));
  return [...new Set([kubelet.release, runtime.release, ...others, controlPlane.release])];
}

export async function installAgent(agent: ResolvedAgent, releases: Release[], programs: Programs): Promise<NativeAgent> {
  const installed = await Promise.all(releases.map((release) => programs.install(release)));
  const binDir = (name: PackageName): string => installed.find((candidate) => candidate.name === name)!.binDir;
  const { kubelet, runtime, controlPlane, sandboxImageLoad, config } = agent;
  const flags = kubelet.path === undefined ? undefined : await flagsOfKubelet(kubelet.path);
  const mayRefuse = kubelet.unstamped ? (flags?.includes('fail-cgroupv1') ?? false) : refusesCgroupV1(kubelet.version);
  const onPath = installed.filter(({ name }) => name !== 'cni-plugins').map((program) => program.binDir);
  return {
    kubelet: { path: kubelet.path ?? join(binDir('kubernetes'), 'kubelet'), version: kubelet.version, flags },
    allowsCgroupV1: mayRefuse && cgroupVersion() === 1,
    runtime: {
      name: runtime.name,
      version: runtime.version,
      path: runtime.path ?? join(binDir(runtime.release.name), runtime.name === 'docker' ? 'dockerd' : 'containerd'),
    },
    controlPlane: {
      apiserver: controlPlane.path ?? join(installed[releases.indexOf(controlPlane.release)]!.binDir, 'kube-apiserver'),
      version: controlPlane.version,
    },
    sandboxImageLoad,
    config,
    busybox: join(binDir('busybox'), 'busybox'),
    cniPlugins: binDir('cni-plugins'),
    // The shims and ctr that lie beside a user's containerd belong to it.
    binDirs: runtime.path ? [dirname(runtime.path), ...onPath] : onPath,
  };
}
