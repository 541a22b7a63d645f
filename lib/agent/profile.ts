import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Lexer, parse, Parser } from 'yaml';
import { z } from 'zod';
import { messageOf, UsageError } from '../errors.ts';
import { type Agent, parseKubelet, parseRuntime, SANDBOX_IMAGE_LOADS, versionIn } from './agent.ts';

const SHIPPED = fileURLToPath(new URL('../../clusters/agents/', import.meta.url));
export const MAX_PROFILE_BYTES = 256 * 1024;
const MAX_NESTING = 64;
const MAX_TOKENS = 20_000;

const version = z.string().refine(versionIn, 'Expected a version such as 1.31.4');

const profileSchema = z.strictObject({
  kubelet: z
    .strictObject({ version: version.optional(), path: z.string().optional() })
    .refine(({ version, path }) => (version === undefined) !== (path === undefined), 'Give either a version or a path')
    .optional(),
  runtime: z
    .strictObject({
      name: z.enum(['containerd', 'docker']).default('containerd'),
      version: version.optional(),
      path: z.string().optional(),
    })
    .refine(
      ({ name, version, path }) => path === undefined || (name === 'containerd' && !version),
      'A path is for containerd, with no version',
    )
    .optional(),
  sandboxImage: z.strictObject({ load: z.enum(SANDBOX_IMAGE_LOADS) }).optional(),
});

/** A profile that ships in `clusters/agents/`, by name, or the user's file. */
export function loadProfile(nameOrFile: string): Agent {
  const file = profileFile(nameOrFile);
  try {
    const parsed = profileSchema.safeParse(readYaml(file));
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

function readYaml(file: string): unknown {
  const stats = statSync(file);
  if (!stats.isFile() && !stats.isFIFO()) throw new Error('It is not a file. Give the path of the YAML file itself.');
  if (stats.size > MAX_PROFILE_BYTES) throw new Error(`It is over the limit of ${MAX_PROFILE_BYTES / 1024} KiB.`);
  const text = readFileSync(file, 'utf8');
  if (text.includes('\0')) throw new Error('It is not UTF-8 text. Save it as UTF-8.');
  requireModestShape(text);
  // The failsafe schema reads every scalar as text, so that an unquoted 1.30 does not become 1.3.
  const value: unknown = parse(text, { schema: 'failsafe', logLevel: 'error' });
  if (!value) throw new Error('It is empty. Name a kubelet or a runtime, as in: kubelet: { version: 1.31.4 }');
  return value;
}

/** `parse` recurses, which on deep nesting can abort the whole process, and it compares each key with all the others. */
function requireModestShape(text: string): void {
  const parser = new Parser();
  let tokens = 0;
  for (const token of new Lexer().lex(text)) {
    // A generator: it does its work only when it is drained.
    Array.from(parser.next(token));
    if (parser.stack.length > MAX_NESTING) throw new Error(`It nests deeper than the limit of ${MAX_NESTING} levels.`);
    if (++tokens > MAX_TOKENS) throw new Error(`It is over the limit of ${MAX_TOKENS} YAML tokens.`);
  }
}

function agentOf({ kubelet, runtime, sandboxImage }: z.infer<typeof profileSchema>, base: string): Agent {
  const agent: Agent = {};
  if (kubelet) agent.kubelet = parseKubelet(kubelet.version ?? resolve(base, kubelet.path!));
  if (runtime?.path !== undefined) agent.runtime = parseRuntime(resolve(base, runtime.path));
  else if (runtime) agent.runtime = parseRuntime(runtime.version ? `${runtime.name}@${runtime.version}` : runtime.name);
  if (sandboxImage) agent.sandboxImage = sandboxImage;
  return agent;
}
