// Sentences for `AgentReport.notes`: how the programs that run differ from those asked for, or from those that podproof knows.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PINS } from './programs/catalogue.ts';
import { containerdsFor, containerdSuits, isNewerThanKnown } from './programs/known.ts';
import { lineOf } from './programs/versions.ts';
import type { ReleaseChoice, RuntimeChoice } from './agent.ts';
import { minorOf } from './versions.ts';

export const CGROUP_V1_NOTE =
  'The node has cgroup v1, which kubelets refuse from 1.35, so podproof set failCgroupV1 to false. ' +
  'Without that setting, this kubelet may not start on such a node.';

/** `choice` is what was asked for, and `ran` the upstream release that stood in for it. */
export function vendorNotes(name: string, choice: Partial<ReleaseChoice> | { path: string } | undefined, ran: string): string[] {
  if (!choice || 'path' in choice || choice.vendors === undefined) return [];
  return [
    `For ${name} ${choice.vendors}, podproof ran the upstream release ${ran}. ` +
      `The vendor's patches were not run: to run them, give the path of the vendor's executable.`,
  ];
}

/** A containerd's shim is part of it, and runs each pod. */
export function shimNotes(runtime: RuntimeChoice | undefined): string[] {
  if (!runtime || !('path' in runtime) || runtime.name !== 'containerd') return [];
  if (existsSync(join(dirname(runtime.path), 'containerd-shim-runc-v2'))) return [];
  return [`No containerd-shim-runc-v2 lies beside ${runtime.path}, so it ran with another containerd's shim.`];
}

export function versionNotes(kubelet: string, runtime: { name: string; version: string }, controlPlane: string): string[] {
  const notes = newerThanKnown('Kubelet', 'kubernetes', kubelet);
  if (minorOf(kubelet) > minorOf(controlPlane)) {
    notes.push(
      `Kubelet ${kubelet} ran with the older control plane ${controlPlane}, a pairing that Kubernetes does not support.`,
    );
  }
  if (runtime.name !== 'containerd') return notes;
  if (!containerdSuits(runtime.version, kubelet)) {
    const lines = containerdsFor(kubelet).map((first) => (first.endsWith('.0') ? lineOf(first) : `${first}+`));
    notes.push(
      `Kubelet ${kubelet} ran on containerd ${runtime.version}, which is older than containerd's makers recommend for it ` +
        `(${lines.join(', ')}).`,
    );
  }
  return [...notes, ...newerThanKnown('containerd', 'containerd', runtime.version)];
}

function newerThanKnown(title: string, name: 'kubernetes' | 'containerd', version: string): string[] {
  if (!isNewerThanKnown(name, version)) return [];
  return [
    `${title} ${version} is newer than ${PINS[name].newestKnown}, the newest that podproof knows. ` +
      'If it does not start, look for a newer podproof.',
  ];
}
