import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { UsageError } from '../errors.ts';
import type { NodeRoot } from './root.ts';

export const SANDBOX_IMAGE_LOADS = ['import', 'ctr-pull', 'cri-pull'] as const;
export type SandboxImageLoad = (typeof SANDBOX_IMAGE_LOADS)[number];

/** `vendors` is a vendor's version as it was given, such as `v1.31.4+k3s1`, for which the upstream release stands in. */
export interface ReleaseChoice {
  version: string;
  vendors?: string;
}

export type KubeletChoice = ReleaseChoice | { path: string };
export type RuntimeChoice =
  ({ name: 'containerd' | 'docker' } & Partial<ReleaseChoice>) | { name: 'containerd' | 'cri-o'; path: string };

/** What a profile says of a node beyond its programs, with the contents of the files that it names. */
export interface NodeConfig {
  /** A shipped profile's name, or the path of the user's from the working folder. */
  profile: string;
  kubelet?: Record<string, unknown>;
  flags?: string[];
  featureGates?: Record<string, boolean>;
  containerd?: Record<string, unknown>;
  /** In place of runc. */
  oci?: 'crun' | 'runsc';
  script?: string;
  root?: NodeRoot;
  /** The files in the root that the kubelet's `--config-dir` leads to, by their paths on the node, in the order of reading. */
  dropIns?: Record<string, Record<string, unknown>>;
  /** Likewise for containerd's `imports`. */
  imports?: Record<string, Record<string, unknown>>;
  /** The imports that are patterns, as they were written. */
  importPatterns?: string[];
  /** Paths that the real node lacks too. A setting that names one stays as it is. */
  absent?: string[];
  /** Settings and files to go without, named as the report names them. */
  leaveOut?: string[];
  /** Those that a capture did not take. */
  withheld?: string[];
  /** The programs run on the very machine that these files are of, which has all its other files and its cgroups. */
  inPlace?: boolean;
  /** Words of the node's files that no report or log may show. */
  secrets?: string[];
}

/** An agent as it was asked for. What is left out is the provider's to choose. */
export interface Agent {
  kubelet?: KubeletChoice;
  runtime?: RuntimeChoice;
  sandboxImage?: { load: SandboxImageLoad };
  /** Its version, where that is not the kubelet's. */
  controlPlane?: string;
  config?: NodeConfig;
  /** A kind node image, whose kubelet and runtime serve unless others are named. */
  nodeImage?: string;
  /** The command that gives a root shell on a machine, whose own programs are the agent. */
  machine?: string[];
  /** The name of a node of an existing cluster, whose own programs are the agent. */
  node?: string;
}

/** A pre-release is no vendor's build: the release after it is another program. Nor is a profile's name, as in `--reference`. */
export const VERSION = /^v?(?:(\d+\.\d+)|(\d+\.\d+\.\d+)([-+~](?!alpha|beta|rc|.*\.ya?ml$)[\w.+~-]{1,60})?)$/;

/** `v1.30.3` and `v1.30.3-eks-a737599` as `1.30.3`, or undefined for what is no version. */
export function versionIn(text: string): string | undefined {
  return releaseIn(text)?.version;
}

function releaseIn(text: string): ReleaseChoice | undefined {
  const [, line, release, suffix] = VERSION.exec(text) ?? [];
  const version = line ?? release;
  return version === undefined ? undefined : { version, ...(suffix && { vendors: text }) };
}

/** `--kubelet VERSION|PATH`. */
export function parseKubelet(text: string, base = '.'): KubeletChoice {
  const release = releaseIn(text);
  if (release && !(release.vendors && looksLikePath(text, base))) return release;
  if (!looksLikePath(text, base)) {
    throw new UsageError(
      `The kubelet "${text}" is neither a version nor a file. Give a version such as 1.31.4, or the path of an executable.`,
    );
  }
  return { path: executable('kubelet', resolve(base, text)) };
}

/** `--runtime containerd@VERSION|docker|PATH`. */
export function parseRuntime(text: string, base = '.'): RuntimeChoice {
  const [, name, wanted] = /^(containerd|docker)(?:@(.*))?$/.exec(text) ?? [];
  if (name === 'containerd' || name === 'docker') {
    if (wanted === undefined) return { name };
    const release = releaseIn(wanted);
    if (!release)
      throw new UsageError(`"${wanted}" is not a version of ${name}. Give one as in containerd@1.7.24 or containerd@2.1.`);
    return { name, ...release };
  }
  if (!looksLikePath(text, base)) {
    throw new UsageError(
      `The runtime "${text}" is unknown. Give containerd@VERSION, docker, or the path of a containerd or a crio executable.`,
    );
  }
  return { name: /^cri-?o\b/.test(basename(text)) ? 'cri-o' : 'containerd', path: executable('runtime', resolve(base, text)) };
}

function looksLikePath(text: string, base: string): boolean {
  return text.includes('/') || (text !== '' && existsSync(resolve(base, text)));
}

function executable(role: string, path: string): string {
  if (!existsSync(path)) throw new UsageError(`The ${role} ${path} does not exist. Check the path, or give a version.`);
  if (!statSync(path).isFile())
    throw new UsageError(`The ${role} ${path} is not a file. Give the path of the executable itself.`);
  try {
    accessSync(path, constants.X_OK);
  } catch {
    throw new UsageError(`The ${role} ${path} is not executable. Run chmod +x on it.`);
  }
  return path;
}

/** Tells an agent from the same programs with their default configuration. */
export function labelWith(label: string, config: NodeConfig | undefined): string {
  return config ? `${label}, as in ${config.profile}` : label;
}

/** Equal for equal parts, of which a `NodeConfig` has bigints. */
export function identityOf(parts: object): string {
  return JSON.stringify(parts, (_key, value: unknown) => (typeof value === 'bigint' ? `${value}n` : value));
}

export function kubeletText(kubelet: KubeletChoice): string {
  return 'path' in kubelet ? kubelet.path : kubelet.version;
}

/** The inverse of `parseRuntime`. */
export function runtimeText(runtime: RuntimeChoice): string {
  if ('path' in runtime) return runtime.path;
  return runtime.version ? `${runtime.name}@${runtime.version}` : runtime.name;
}
