// What podproof knows of particular releases. It chooses programs and words notes, and never decides a verdict.
import semver from 'semver';
import { PINS } from './catalogue.ts';
import type { Architecture, PackageName } from './types.ts';
import { lineOf } from './versions.ts';

/**
 * From containerd's RELEASES.md: the first patch of each line that it recommends for a Kubernetes minor, the best line first.
 * A later minor gets the last row. The pinned containerd serves every earlier one.
 */
const CONTAINERD_FROM_KUBERNETES: [kubernetes: string, containerd: string[]][] = [
  ['1.35', ['2.2.0', '2.1.5', '1.7.28']],
  ['1.36', ['2.3.0', '2.2.0']],
];

/** Whether a version is of this line, or of a later one. */
export function isFromLine(version: string, line: string): boolean {
  return semver.gte(`${lineOf(version)}.0`, `${line}.0`);
}

export function isNewerThanKnown(name: PackageName, version: string): boolean {
  const { newestKnown } = PINS[name];
  return newestKnown !== undefined && !isFromLine(newestKnown, lineOf(version));
}

/** Empty where the pinned containerd serves. */
export function containerdsFor(kubernetes: string): string[] {
  return CONTAINERD_FROM_KUBERNETES.findLast(([line]) => isFromLine(kubernetes, line))?.[1] ?? [];
}

export function containerdSuits(containerd: string, kubernetes: string): boolean {
  const firsts = containerdsFor(kubernetes);
  const version = semver.coerce(containerd)!;
  return firsts.length === 0 || semver.satisfies(version, [`>=${firsts[0]}`, ...firsts.map((first) => `~${first}`)].join('||'));
}

/** Undefined for the pinned etcd. That is a 3.4, which does not start on arm64, and is older than kubeadm allows from 1.35. */
export function etcdFor(kubernetes: string, architecture: Architecture): string | undefined {
  return architecture === 'arm64' || isFromLine(kubernetes, '1.35') ? '3.5' : undefined;
}

/** Whether a kubelet refuses to start on cgroup v1, unless its `failCgroupV1` is false. */
export function refusesCgroupV1(kubelet: string): boolean {
  return isFromLine(kubelet, '1.35');
}
