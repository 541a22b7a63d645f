import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { z } from 'zod';
import { messageOf, UsageError } from '../errors.ts';
import { type Agent, parseKubelet, parseRuntime, SANDBOX_IMAGE_LOADS, versionIn } from './agent.ts';

const SHIPPED = fileURLToPath(new URL('../../clusters/agents/', import.meta.url));
export const MAX_PROFILE_BYTES = 256 * 1024;

const version = z.string().refine(versionIn, 'Expected a version such as 1.31.4');

const profileSchema = z.strictObject({
  kubelet: z
    .strictObject({ version: version.optional(), path: z.string().optional() })
    .refine(({ version, path }) => (version === undefined) !== (path === undefined), 'Give either a version or a path')
    .optional(),
  runtime: z
    .strictObject({ name: z.enum(['containerd', 'docker']).default('containerd'), version: version.optional(), path: z.string().optional() })
    .refine(({ name, version, path }) => path === undefined || (name === 'containerd' && !version), 'A path is for containerd, with no version')
    .optional(),
  sandboxImage: z.strictObject({ load: z.enum(SANDBOX_IMAGE_LOADS) }).optional(),
});

/** A profile that ships in `clusters/agents/`, by name, or the user's file. */
export function loadProfile(nameOrFile: string): Agent {
  const file = profileFile(nameOrFile);
  try {
    if (statSync(file).size > MAX_PROFILE_BYTES) throw new Error(`It is over the limit of ${MAX_PROFILE_BYTES / 1024} KiB.`);
    // The failsafe schema reads every scalar as text, so that an unquoted 1.30 does not become 1.3.
    const parsed = profileSchema.safeParse(parse(readFileSync(file, 'utf8'), { schema: 'failsafe' }));
    if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
    return agentOf(parsed.data, dirname(file));
  } catch (error) {
    throw new UsageError(`The profile ${file} cannot be used.\n${messageOf(error)}`);
  }
}

export function referenceAgent(): Required<Pick<Agent, 'kubelet' | 'runtime'>> {
  const { kubelet, runtime } = loadProfile('reference');
  return { kubelet: kubelet!, runtime: runtime! };
}

function profileFile(nameOrFile: string): string {
  const names = readdirSync(SHIPPED).map((file) => basename(file, '.yaml'));
  if (names.includes(nameOrFile)) return resolve(SHIPPED, `${nameOrFile}.yaml`);
  if (existsSync(nameOrFile)) return resolve(nameOrFile);
  throw new UsageError(`There is no profile "${nameOrFile}". Give the path of a YAML file, or one of: ${names.join(', ')}.`);
}

function agentOf({ kubelet, runtime, sandboxImage }: z.infer<typeof profileSchema>, base: string): Agent {
  const agent: Agent = {};
  if (kubelet) agent.kubelet = parseKubelet(kubelet.version ?? resolve(base, kubelet.path!));
  if (runtime?.path !== undefined) agent.runtime = parseRuntime(resolve(base, runtime.path));
  else if (runtime) agent.runtime = parseRuntime(runtime.version ? `${runtime.name}@${runtime.version}` : runtime.name);
  if (sandboxImage) agent.sandboxImage = sandboxImage;
  return agent;
}
