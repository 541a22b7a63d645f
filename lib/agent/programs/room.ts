import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { UsageError } from '../../errors.ts';
import { freeBytes } from '../../host/disk.ts';
import type { Programs, Release } from './types.ts';

/** Sizes are estimates, and a fetch must not be what fills the disk. */
const MARGIN_BYTES = 200e6;

const megabytes = (bytes: number): string => `${Math.ceil(bytes / 1e6)} MB`;

/** Throws a UsageError unless the cache's disk can take all of these at once. */
export async function checkRoom({ cacheDir }: Pick<Programs, 'cacheDir'>, releases: Release[]): Promise<void> {
  const missing = new Map(releases.filter((each) => each.neededBytes > 0).map((each) => [`${each.name} ${each.version}`, each]));
  if (missing.size === 0) return;
  const needed = [...missing.values()].reduce((sum, each) => sum + each.neededBytes, MARGIN_BYTES);
  let existing = cacheDir;
  while (!existsSync(existing)) existing = dirname(existing);
  const free = await freeBytes(existing);
  if (free >= needed) return;
  throw new UsageError(
    `Fetching ${[...missing.keys()].join(', ')} needs ${megabytes(needed)} in ${cacheDir}, ` +
      `and ${megabytes(free)} is free. Free some space, or set PODPROOF_CACHE to a folder on a larger disk.`,
  );
}
