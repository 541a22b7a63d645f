import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import didYouMean from 'didyoumean2';
import { isMap, isScalar } from 'yaml';
import type { z } from 'zod';
import { messageOf, UsageError } from '../errors.ts';
import { type Agent, type NodeConfig, parseKubelet, parseRuntime, versionIn } from './agent.ts';
import { parseFlags, readContainerdConfig, readKubeletConfig } from './node-files.ts';
import { keysAt, type Profile, profileSchema } from './profile-schema.ts';
import { configIn } from './root-config.ts';
import { fileIn, programIn, readRoot } from './root.ts';
import { secretsOfSettings } from './secrets.ts';
import { readScript, readYaml, type YamlFile } from './user-files.ts';

const SHIPPED = fileURLToPath(new URL('../../clusters/agents/', import.meta.url));
const MAX_FLAWS = 10;

/** A profile that ships in `clusters/agents/`, by name, or the user's file. */
export function loadProfile(nameOrFile: string): Agent {
  const file = profileFile(nameOrFile);
  try {
    // The failsafe schema reads every scalar as text, so that an unquoted 1.30 does not become 1.3.
    const yaml = readYaml(file, 'failsafe');
    if (!yaml.value) throw new Error('It is empty. Name a kubelet or a runtime, as in: kubelet: { version: 1.31.4 }');
    const parsed = profileSchema.safeParse(withoutEmptyKeys(yaml.value));
    if (parsed.success) return agentOf(parsed.data, file, yaml);
    const flaws = parsed.error.issues.flatMap((issue) => flawsOf(issue, yaml));
    throw new Error(flaws.slice(0, MAX_FLAWS).join('\n'));
  } catch (error) {
    throw new UsageError(`The profile ${file} cannot be used.\n${messageOf(error)}`);
  }
}

export function referenceAgent(): Required<Pick<Agent, 'kubelet' | 'runtime'>> {
  const { kubelet, runtime } = loadProfile('reference');
  return { kubelet: kubelet!, runtime: runtime! };
}

export function shippedProfiles(): string[] {
  return readdirSync(SHIPPED).flatMap((file) => (file.endsWith('.yaml') ? [basename(file, '.yaml')] : []));
}

function profileFile(nameOrFile: string): string {
  const names = shippedProfiles();
  if (names.includes(nameOrFile)) return resolve(SHIPPED, `${nameOrFile}.yaml`);
  if (existsSync(nameOrFile)) return resolve(nameOrFile);
  throw new UsageError(`There is no profile "${nameOrFile}". Give the path of a YAML file, or one of: ${names.join(', ')}.`);
}

/** A section whose lines are all commented out reads as an empty text. */
function withoutEmptyKeys(value: unknown, sections = ['kubelet', 'runtime', 'controlPlane', 'sandboxImage']): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const kept = Object.entries(value).filter(([key, part]) => part !== '' || !sections.includes(key));
  return Object.fromEntries(
    kept.map(([key, part]) => [
      key,
      key === 'kubelet' && sections.includes(key) ? withoutEmptyKeys(part, ['featureGates']) : part,
    ]),
  );
}

function flawsOf(issue: z.core.$ZodIssue, yaml: YamlFile): string[] {
  const within = issue.code === 'invalid_type' && issue.expected === 'object' ? keysAt(issue.path) : [];
  if (within.length > 0) return [`${placeOf(issue.path, yaml)}: Expected a mapping, with keys such as ${within.join(', ')}.`];
  if (issue.code !== 'unrecognized_keys') return [`${placeOf(issue.path, yaml)}: ${issue.message}.`];
  const valid = keysAt(issue.path);
  return issue.keys.slice(0, MAX_FLAWS).map((key) => {
    const nearest = didYouMean(key, valid);
    const advice = nearest ? `Did you mean "${nearest}"?` : `The keys here are ${valid.join(', ')}.`;
    return `line ${lineAt([...issue.path, key], yaml)}: There is no key "${key.slice(0, 40)}". ${advice}`;
  });
}

function placeOf(path: PropertyKey[], yaml: YamlFile): string {
  return [`line ${lineAt(path, yaml)}`, path.join('.')].filter(Boolean).join(', ');
}

/** Of the key at this path, or of the nearest above it that is there. */
function lineAt(path: PropertyKey[], yaml: YamlFile): number {
  if (path.length === 0) return 1;
  const parent = yaml.document.getIn(path.slice(0, -1), true);
  const key = isMap(parent) ? parent.items.find((pair) => isScalar(pair.key) && pair.key.value === path.at(-1))?.key : undefined;
  return isScalar(key) && key.range ? yaml.lineOf(key.range[0]) : lineAt(path.slice(0, -1), yaml);
}

function agentOf(profile: Profile, file: string, yaml: YamlFile): Agent {
  const { kubelet = {}, runtime, controlPlane, sandboxImage, setup, root, absent, leaveOut, withheld } = profile;
  const at = <Given, Value>(
    key: string,
    given: Given | undefined,
    read: (given: Given) => Value,
    subject = '',
  ): Value | undefined => {
    try {
      return given === undefined ? undefined : read(given);
    } catch (cause) {
      throw new Error(`${placeOf(key.split('.'), yaml)}: ${subject}${messageOf(cause)}`, { cause });
    }
  };
  const beside = (path: string | undefined): string | undefined => path && resolve(dirname(file), path);
  const fileAt = <Value>(key: string, path: string | undefined, read: (path: string) => Value): Value | undefined => {
    // It may be the file's contents, with a credential.
    const isUnfitToShow = path !== undefined && /\s/.test(path) && !existsSync(beside(path)!);
    return at(key, beside(path), read, isUnfitToShow ? "This takes a file's path, and not its contents. " : `${beside(path)}: `);
  };

  const named = {
    kubelet: fileAt('kubelet.config', kubelet.config, readKubeletConfig),
    flags: at('kubelet.flags', kubelet.flags, parseFlags),
    featureGates: kubelet.featureGates,
    containerd: fileAt('runtime.config', runtime?.config, readContainerdConfig),
    script: fileAt('setup', setup, readScript),
    oci: runtime?.oci === 'runc' ? undefined : runtime?.oci,
    absent,
    leaveOut,
    withheld,
  };
  const inRoot = fileAt('root', root, (folder) => configIn(readRoot(folder), named, runtime?.configInRoot));
  const secrets = [...new Set([...(inRoot?.secrets ?? []), ...secretsOfSettings({ ...named, ...inRoot })])];
  const config = withoutGaps<Omit<NodeConfig, 'profile'>>({ ...named, ...inRoot, ...(secrets.length > 0 && { secrets }) });
  if (runtime?.configInRoot !== undefined && !config.containerd)
    throw new Error(`${placeOf(['runtime', 'configInRoot'], yaml)}: The root has no such file.`);

  if (config.oci && config.containerd)
    throw new Error(`${placeOf(['runtime', 'oci'], yaml)}: Your config.toml chooses the OCI runtime. Leave one of them out.`);
  const ofRoot = (name: string): string | undefined => {
    const path = programIn(config.root, name);
    return path && fileIn(config.root, path);
  };
  // It is refused with the rest of what was withheld, and with the ways on.
  const unlessWithheld = (path: string | undefined): string | undefined =>
    root !== undefined && withheld?.some((each) => path === `${root}${each}` && !leaveOut?.includes(each))
      ? undefined
      : beside(path);
  // A runtime that is only configured is the provider's to choose.
  const isNamed = runtime?.version !== undefined || runtime?.name === 'docker';
  const runtimeName = runtime && [runtime.name, runtime.version].filter(Boolean).join('@');
  const runtimeText = isNamed ? runtimeName : (ofRoot('containerd') ?? (config.containerd ? undefined : runtimeName));
  return withoutGaps<Agent>({
    kubelet: at('kubelet.path', kubelet.version ?? unlessWithheld(kubelet.path) ?? ofRoot('kubelet'), parseKubelet),
    runtime: at('runtime.path', unlessWithheld(runtime?.path) ?? runtimeText, parseRuntime),
    controlPlane: controlPlane && versionIn(controlPlane.version),
    sandboxImage,
    config:
      Object.keys(config).length > 0
        ? { ...config, profile: resolve(dirname(file)) === resolve(SHIPPED) ? basename(file, '.yaml') : relative('.', file) }
        : undefined,
  });
}

function withoutGaps<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, part]) => part !== undefined)) as T;
}
