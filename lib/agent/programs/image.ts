import { randomUUID } from 'node:crypto';
import { chmod, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PINS, platformOf } from './catalogue.ts';
import { isStaticElf } from './machine.ts';
import { type Offer, type Source, type SourceContext, Unavailable } from './source.ts';
import type { PackageName } from './types.ts';
import { covers } from './versions.ts';

/** The program is under 2 MB. Its image lies on the engine's disk. */
const NEEDED_BYTES = 5e6;

/** Copies `/bin/NAME` out of an official image, for a machine with a container engine and no Debian. */
export function imageSource({ docker, architecture }: SourceContext): Source {
  function offerOf(name: PackageName): Offer {
    if (!docker) throw new Unavailable('this run uses no container engine');
    const { version = '', reference = '' } = PINS[name].image ?? {};
    return {
      version,
      neededBytes: NEEDED_BYTES,
      newestOfLine: true,
      async fetch({ entryDir, report }) {
        report({ stage: 'downloading' });
        // Named here, so that it can be removed even if the engine made it and never answered.
        const container = `podproof-${name}-${randomUUID()}`;
        const path = join(entryDir, 'bin', name);
        try {
          await docker([
            'create',
            '--name',
            container,
            '--platform',
            platformOf(name, architecture).replace('-', '/'),
            reference,
          ]);
          await docker(['cp', `${container}:/bin/${name}`, path]);
        } catch (error) {
          // There may be no container to remove, and the first failure is the one to tell.
          await docker(['rm', container]).catch(() => undefined);
          throw error;
        }
        await docker(['rm', container]);
        if (!isStaticElf(await readFile(path))) throw new Error(`/bin/${name} of ${reference} is not a static program`);
        await chmod(path, 0o755);
      },
    };
  }

  const offer = (name: PackageName): Promise<Offer> => Promise.resolve(name).then(offerOf);

  return {
    id: 'image',
    carries: (name) => PINS[name].image !== undefined,
    versions: async (name) => [(await offer(name)).version],
    standIn: offer,
    find: async (name, wanted) => [await offer(name)].find(({ version }) => covers(wanted, version)),
  };
}
