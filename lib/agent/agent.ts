import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../errors.ts';

export const SANDBOX_IMAGE_LOADS = ['import', 'ctr-pull', 'cri-pull'] as const;
export type SandboxImageLoad = (typeof SANDBOX_IMAGE_LOADS)[number];

export type KubeletChoice = { version: string } | { path: string };
export type RuntimeChoice = { name: 'containerd' | 'docker'; version?: string } | { name: 'containerd'; path: string };

/** What a profile says of a node beyond its programs, with the contents of the files that it names. */
export interface NodeConfig {
  /** A shipped profile's name, or the path of the user's from the working folder. */
  profile: string;
  kubelet?: Record<string, unknown>;
  flags?: string[];
  featureGates?: Record<string, boolean>;
  containerd?: Record<string, unknown>;
  script?: string;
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
}

const VERSION = /^v?(\d+\.\d+(?:\.\d+)?)$/;

/** `v1.30.3` as `1.30.3`, or undefined for what is no version. */
export function versionIn(text: string): string | undefined {
  return VERSION.exec(text)?.[1];
}

/** `--kubelet VERSION|PATH`. */
export function parseKubelet(text: string, base = '.'): KubeletChoice {
  const version = versionIn(text);
  if (version) return { version };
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
    const version = versionIn(wanted);
    if (!version)
      throw new UsageError(`"${wanted}" is not a version of ${name}. Give one as in containerd@1.7.24 or containerd@2.1.`);
    return { name, version };
  }
  if (!looksLikePath(text, base)) {
    throw new UsageError(
      `The runtime "${text}" is unknown. Give containerd@VERSION, docker, or the path of a containerd executable.`,
    );
  }
  return { name: 'containerd', path: executable('runtime', resolve(base, text)) };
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
