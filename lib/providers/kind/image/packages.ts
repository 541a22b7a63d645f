import { existsSync } from 'node:fs';
import { join } from 'node:path';
import semver from 'semver';
import { checkRoom } from '../../../agent/programs/index.ts';
import type { Installed, PackageName, PackageRequest, Programs } from '../../../agent/programs/types.ts';
import { UsageError } from '../../../errors.ts';

/** Each one that is tried takes about 500 MB. */
const MAX_KUBECTL_LENDERS = 3;

/** Fetches nothing until all are known to exist and to fit. Gives each one's folder of programs. */
export async function installAll(programs: Programs, requests: PackageRequest[]): Promise<(name: PackageName) => string> {
  const releases = await Promise.all(requests.map((request) => programs.resolve(request)));
  await checkRoom(programs, releases);
  const installed = await Promise.all(releases.map((release) => programs.install(release)));
  return (name) => installed.find((candidate) => candidate.name === name)!.binDir;
}

/** The other releases whose kubectl supports this one, which is those within a minor of it, nearest first. */
export function kubectlLenders(version: string, releases: string[]): string[] {
  const minors = (other: string): number => Math.abs(semver.minor(other) - semver.minor(version));
  const patches = (other: string): number => Math.abs(semver.patch(other) - semver.patch(version));
  return releases
    .filter((other) => other !== version && minors(other) <= 1)
    .sort((a, b) => minors(a) - minors(b) || patches(a) - patches(b));
}

/** kind runs kubectl on the control plane, and some packages of Kubernetes come without it. */
export async function findKubectl(
  programs: Programs,
  { version, binDir }: Pick<Installed, 'version' | 'binDir'>,
): Promise<string> {
  if (existsSync(join(binDir, 'kubectl'))) return join(binDir, 'kubectl');
  for (const lender of kubectlLenders(version, await programs.versions('kubernetes')).slice(0, MAX_KUBECTL_LENDERS)) {
    const installed = await programs.install(await programs.resolve({ name: 'kubernetes', version: lender }));
    if (existsSync(join(installed.binDir, 'kubectl'))) return join(installed.binDir, 'kubectl');
  }
  throw new UsageError(
    `A node image needs kubectl, and neither Kubernetes ${version} nor the releases nearest to it come with one. Choose another.`,
  );
}
