import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { openPrograms } from '../../agent/programs/index.ts';
import { type Diagnosis, freeSpace } from '../../providers/diagnosis.ts';
import { diagnoseKind } from '../../providers/kind/doctor.ts';
import { diagnoseNative } from '../../providers/native/doctor.ts';
import { printable } from '../../report/printable.ts';

/** The reference agent's programs, as they are unpacked. */
const CACHE_BYTES = 1.5e9;

const usable = (diagnoses: Diagnosis[]): boolean => diagnoses.every(({ state }) => state !== 'missing');

/** Exit code 0 if a provider can run here, and 2 if none can. */
export async function doctor(): Promise<number> {
  let cache = openPrograms().cacheDir;
  while (!existsSync(cache)) cache = dirname(cache);
  const disk = await freeSpace('cache', cache, CACHE_BYTES, 'Free some, or set PODPROOF_CACHE.');
  const providers = { kind: [...(await diagnoseKind()), disk], native: [...(await diagnoseNative()), disk] };

  for (const [name, diagnoses] of Object.entries(providers)) {
    console.log(`${name}: ${usable(diagnoses) ? 'ready' : 'not ready'}`);
    for (const { topic, state, text } of diagnoses) {
      console.log(`  ${state.padEnd(9)}${topic.padEnd(11)}${printable(text).replaceAll('\n', `\n${' '.repeat(22)}`)}`);
    }
  }
  return Object.values(providers).some(usable) ? 0 : 2;
}
