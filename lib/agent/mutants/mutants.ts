import { readFileSync } from 'node:fs';
import { readdir, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import type { Agent } from '../agent.ts';
import { referenceAgent } from '../profile.ts';
import type { Programs } from '../programs/types.ts';
import { CHANGE, plant } from './plant.ts';

const mutantSchema = z.strictObject({
  harm: z.string(),
  program: z.enum(['kubelet', 'containerd']).default('kubelet'),
  plant: z.array(z.string().regex(CHANGE)).min(1),
});

/** The reference agent with one planted bug. */
export type Mutant = z.infer<typeof mutantSchema>;

export function loadMutants(): Record<string, Mutant> {
  const text = readFileSync(new URL('../../../suites/lifecycle/mutants.yaml', import.meta.url), 'utf8');
  return z.record(z.string(), mutantSchema).parse(parse(text));
}

/** The folder of the reference's own program. */
export async function referenceBinDir(programs: Programs, program: Mutant['program']): Promise<string> {
  const { kubelet, runtime } = referenceAgent();
  const release = await programs.resolve(
    program === 'kubelet' ? { ...kubelet, name: 'kubernetes' } : { ...runtime, name: 'containerd' },
  );
  return (await programs.install(release)).binDir;
}

/** Makes the mutant's program in an empty folder. */
export async function plantMutant(programs: Programs, { program, plant: changes }: Mutant, dir: string): Promise<Agent> {
  const [from, path] = [await referenceBinDir(programs, program), join(dir, program)];
  await plant(join(from, program), changes, path);
  if (program === 'kubelet') return { kubelet: { path } };
  // Its shims are looked for beside it.
  for (const name of await readdir(from)) if (name !== program) await symlink(join(from, name), join(dir, name));
  return { runtime: { name: program, path } };
}
