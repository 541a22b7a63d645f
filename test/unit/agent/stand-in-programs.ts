import { UsageError } from '../../../lib/errors.ts';
import { PINS } from '../../../lib/agent/programs/catalogue.ts';
import type { PackageName, Programs } from '../../../lib/agent/programs/types.ts';
import { newest, oldestFirst } from '../../../lib/agent/programs/versions.ts';

/** Sources that have each program's pinned version, and these. */
export function programsWith(others: Partial<Record<PackageName, string[]>> = {}): Programs {
  const versionsOf = (name: PackageName): string[] => oldestFirst([PINS[name].version, ...(others[name] ?? [])]);
  return {
    cacheDir: '/cache',
    versions: async (name) => versionsOf(name),
    async resolve({ name, version: wanted = PINS[name].version }) {
      const version = newest(wanted, versionsOf(name));
      if (!version) throw new UsageError(`${name} ${wanted} is not available.`);
      return { name, version, source: 'official', neededBytes: 0 };
    },
    install: async (release) => ({ ...release, binDir: `/cache/${release.name}/${release.version}` }),
  };
}
