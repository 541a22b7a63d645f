import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { referenceAgent } from '../profile.ts';
import type { Programs } from '../programs/types.ts';
import { CHANGE } from './plant.ts';

const mutantSchema = z.strictObject({ harm: z.string(), plant: z.array(z.string().regex(CHANGE)).min(1) });

/** The reference kubelet with one planted bug. */
export type Mutant = z.infer<typeof mutantSchema>;

export function loadMutants(): Record<string, Mutant> {
  const text = readFileSync(new URL('../../../suites/lifecycle/mutants.yaml', import.meta.url), 'utf8');
  return z.record(z.string(), mutantSchema).parse(parse(text));
}

/** The path of the program in which they are planted. */
export async function referenceKubelet(programs: Programs): Promise<string> {
  const release = await programs.resolve({ name: 'kubernetes', ...referenceAgent().kubelet });
  return join((await programs.install(release)).binDir, 'kubelet');
}
