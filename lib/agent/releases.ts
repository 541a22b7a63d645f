// Finds the release that stands in for what was asked, where that is not simply a version.
import { UsageError } from '../errors.ts';
import { containerdsFor, containerdSuits } from './programs/known.ts';
import type { PackageName, Programs, Release } from './programs/types.ts';
import { covers, lineOf, nearest, oldestFirst } from './programs/versions.ts';
import type { ReleaseChoice } from './agent.ts';

/** Undefined for a release that is not available. */
export function ifAvailable(attempt: Promise<Release>): Promise<Release | undefined> {
  return attempt.catch((error: unknown) => {
    if (error instanceof UsageError) return undefined;
    throw error;
  });
}

/**
 * The version that was named. A vendor's runs as the same upstream release or not at all, since another patch may have a fix that
 * it lacks. `others` are versions that the caller can have without `programs`.
 */
export async function versionToRun<Choice extends Partial<ReleaseChoice>>(
  programs: Programs,
  name: PackageName,
  { version, vendors }: Choice,
  others: string[] = [],
): Promise<Choice['version']> {
  if (version === undefined || vendors === undefined || others.includes(version)) return version;
  if (await ifAvailable(programs.resolve({ name, version }))) return version;
  const available = oldestFirst([...(await programs.versions(name)), ...others]);
  const ofMinor = available.filter((other) => covers(lineOf(version), other));
  throw new UsageError(
    `For ${name} ${vendors}, upstream's ${version} is not available, and another patch release may have other bugs. ` +
      `Give the path of the vendor's executable, or name one that is available: ${(ofMinor.length > 0 ? ofMinor : nearest(version, available)).join(', ') || 'none is'}.`,
  );
}

export async function releaseToRun(programs: Programs, name: PackageName, choice: Partial<ReleaseChoice>): Promise<Release> {
  return programs.resolve({ name, version: await versionToRun(programs, name, choice) });
}

/** The containerd for a kubelet whose user named no version: one that is recommended for it, or else the newest available. */
export async function containerdFor(programs: Programs, kubelet: string): Promise<Release> {
  const recommended = containerdsFor(kubelet);
  if (recommended.length === 0) return programs.resolve({ name: 'containerd' });
  for (const first of recommended) {
    const release = await ifAvailable(programs.resolve({ name: 'containerd', version: lineOf(first) }));
    if (release && containerdSuits(release.version, kubelet)) return release;
  }
  return programs.resolve({ name: 'containerd', version: (await programs.versions('containerd')).at(-1) });
}
