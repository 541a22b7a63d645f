import { dirname, join } from 'node:path';
import { UsageError } from '../errors.ts';
import {
  type Agent,
  type KubeletChoice,
  labelWith,
  type NodeConfig,
  type RuntimeChoice,
  type SandboxImageLoad,
} from './agent.ts';
import { referenceAgent } from './profile.ts';
import type { Programs, Release } from './programs/types.ts';
import { shimNotes, vendorNotes, versionNotes } from './notes.ts';
import { containerdFor, ifAvailable, releaseToRun } from './releases.ts';
import { incompatibility, minorOf, nearestRelease, requireSupportedSkew, versionOfExecutable } from './versions.ts';

/** A program of the agent: the user's file, or else the one in `release`. With a file, `release` supplies its companions. */
export interface ResolvedProgram {
  version: string;
  path?: string;
  release: Release;
}

export interface ResolvedAgent {
  label: string;
  /** An unstamped build tells no version, and is given the reference's. */
  kubelet: ResolvedProgram & { unstamped?: boolean };
  runtime: ResolvedProgram & { name: RuntimeChoice['name'] };
  controlPlane: ResolvedProgram;
  sandboxImageLoad: SandboxImageLoad;
  config?: NodeConfig;
  notes: string[];
}

/** Fills in what was left out from the reference agent, and finds a release for each part. Fetches nothing large. */
export async function resolveAgent(agent: Agent, programs: Programs): Promise<ResolvedAgent> {
  const kubelet = await resolveKubelet(agent.kubelet ?? referenceAgent().kubelet, programs);
  const runtime = await resolveRuntime(agent.runtime ?? { name: 'containerd' }, kubelet.version, programs);
  const obstacle = incompatibility(kubelet.version, runtime);
  if (obstacle) throw new UsageError(obstacle);
  const sandboxImageLoad = agent.sandboxImage?.load ?? 'import';
  if (runtime.name === 'docker' && sandboxImageLoad === 'cri-pull') {
    throw new UsageError('With Docker there is no CRI until the kubelet runs. Set sandboxImage.load to import or ctr-pull.');
  }
  const label = `kubelet ${kubelet.path ?? kubelet.version} on ${runtime.path ?? `${runtime.name} ${runtime.version}`}`;
  const controlPlane = await resolveControlPlane(agent.controlPlane, kubelet, programs);
  const notes = [
    ...vendorNotes('kubelet', agent.kubelet, kubelet.version),
    ...vendorNotes(runtime.name, agent.runtime, runtime.version),
    ...shimNotes(agent.runtime),
    ...versionNotes(kubelet.version, runtime, controlPlane.version),
  ];
  if (controlPlane.path)
    notes.push(`No release of the kubelet's minor version is available, so the API server was ${controlPlane.path}.`);
  const { config } = agent;
  return { label: labelWith(label, config), kubelet, runtime, controlPlane, sandboxImageLoad, config, notes };
}

async function resolveKubelet(choice: KubeletChoice, programs: Programs): Promise<ResolvedAgent['kubelet']> {
  if ('version' in choice) {
    const release = await releaseToRun(programs, 'kubernetes', choice);
    return { version: release.version, release };
  }
  const version = await versionOfExecutable(choice.path);
  if (!version) return { ...(await resolveKubelet(referenceAgent().kubelet, programs)), path: choice.path, unstamped: true };
  const release =
    (await ifAvailable(programs.resolve({ name: 'kubernetes', version }))) ??
    (await programs.resolve({ name: 'kubernetes', version: nearestRelease(version, await programs.versions('kubernetes')) }));
  return { version, path: choice.path, release };
}

async function resolveRuntime(choice: RuntimeChoice, kubelet: string, programs: Programs): Promise<ResolvedAgent['runtime']> {
  if ('path' in choice) {
    const release = await programs.resolve({ name: choice.name === 'cri-o' ? 'runc' : 'containerd' });
    return { ...choice, version: (await versionOfExecutable(choice.path)) ?? release.version, release };
  }
  const isOpen = choice.name === 'containerd' && choice.version === undefined;
  const release = await (isOpen ? containerdFor(programs, kubelet) : releaseToRun(programs, choice.name, choice));
  return { name: choice.name, version: release.version, release };
}

async function resolveControlPlane(
  asked: string | undefined,
  kubelet: ResolvedProgram,
  programs: Programs,
): Promise<ResolvedProgram> {
  const release = asked ? await programs.resolve({ name: 'kubernetes', version: asked }) : kubelet.release;
  if (asked) requireSupportedSkew(kubelet.version, release.version);
  else if (kubelet.path && minorOf(release.version) !== minorOf(kubelet.version)) {
    // Kubernetes's own build leaves its programs side by side.
    const path = join(dirname(kubelet.path), 'kube-apiserver');
    const version = await versionOfExecutable(path);
    if (version && minorOf(version) === minorOf(kubelet.version)) return { version, path, release };
  }
  return { version: release.version, release };
}
