import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { join as shellJoin } from 'shlex';
import { type Agent, parseKubelet, parseRuntime, versionIn } from '../agent/agent.ts';
import { loadProfile } from '../agent/profile.ts';
import { requireWholeNode } from '../providers/config/missing-parts.ts';
import type { LiveNode } from '../providers/existing/cluster.ts';
import type { SessionOptions } from '../runner/session.ts';
import type { Policy } from '../judge/verdict/policy.ts';
import { timeScale } from '../time-scale.ts';
import { machineAgent, machineNamed, type MachineOptions } from './provider-options.ts';

export interface ProviderOptions extends MachineOptions {
  provider: 'auto' | 'kind' | 'native' | 'existing' | 'machine';
  privateEngine?: boolean;
  buildImages?: boolean;
}

export interface AgentOptions extends ProviderOptions {
  kubelet?: string;
  runtime?: string;
  agent?: string;
  nodeImage?: string;
  reference?: string;
}

export interface WorkloadOptions {
  /** Files, folders or `-`. */
  workload?: string[];
  realImages?: boolean;
}

export interface SelectionOptions extends Policy, WorkloadOptions {
  skip?: string[];
  /** A run's folder. */
  rerunFailed?: string;
  /** `index` counts from 1. */
  shard?: { index: number; count: number };
}

export type ProveOptions = ProviderOptions & SelectionOptions & SessionOptions;
export type RunOptions = AgentOptions & ProveOptions & Partial<LiveNode> & { gitBisect?: boolean; baseline?: string };
export type UpgradeOptions = ProveOptions & Pick<AgentOptions, 'agent'> & { from: string; to: string; baseline?: string };
export type MatrixOptions = ProveOptions & Pick<AgentOptions, 'agent'> & { kubelet: string[]; runtime?: string[] };
export type BisectOptions = AgentOptions & SessionOptions & { from: string; to: string; check?: string };

export function agentFrom(options: AgentOptions): Agent {
  const { agent, kubelet, runtime, nodeImage } = options;
  return (
    machineAgent(options) ?? {
      ...(agent !== undefined && requireWholeNode(loadProfile(agent))),
      ...(kubelet !== undefined && { kubelet: parseKubelet(kubelet) }),
      ...(runtime !== undefined && { runtime: parseRuntime(runtime) }),
      ...(nodeImage !== undefined && { nodeImage }),
    }
  );
}

/** Undefined for `none`. An agent that names nothing is the provider's default reference. */
export function referenceFrom(options: AgentOptions): Agent | undefined {
  const { reference, provider } = options;
  if (reference === undefined) return provider === 'machine' ? undefined : {};
  if (reference === 'none') return undefined;
  if (provider === 'machine') return machineAgent({ provider, ...machineNamed(reference) });
  // Another build of one program, such as that of the parent commit. All else is as the agent has it.
  if (isProgram(reference))
    return agentFrom({ ...options, [/^(containerd|cri-?o)/.test(basename(reference)) ? 'runtime' : 'kubelet']: reference });
  return versionIn(reference) ? { kubelet: parseKubelet(reference) } : requireWholeNode(loadProfile(reference));
}

/** Any file may be marked as executable, as on a Windows drive, so its first bytes tell. */
function isProgram(path: string): boolean {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const [start, file] = [Buffer.alloc(4), openSync(path, 'r')];
  readSync(file, start);
  closeSync(file);
  return /^(#!|.ELF)/.test(start.toString('latin1'));
}

/** The agent, and then the reference if there is one. */
export function agentsFrom(options: AgentOptions): Agent[] {
  return [agentFrom(options), referenceFrom(options)].filter((agent) => agent !== undefined);
}

/** These words, and the flags that choose the provider and the agents. */
export function commandLine(words: string[], provider: string, options: Partial<RunOptions>): string {
  const { agent, kubelet, runtime, nodeImage, reference, withoutFault, privateEngine, buildImages } = options;
  const { kubeconfig, context, node, image, ssh, exec, local, disposable, workload = [], realImages } = options;
  const flags = Object.entries({
    provider,
    ...{ kubeconfig, context, node, image, ssh },
    // The command may hold a password.
    exec: exec && 'COMMAND',
    agent,
    kubelet,
    runtime,
    'node-image': nodeImage,
    reference: reference?.replace(/^exec:.*/s, 'exec:COMMAND'),
    'without-fault': withoutFault,
    'time-scale': timeScale() > 1 ? String(timeScale()) : undefined,
  });
  const switches = Object.entries({
    'private-engine': privateEngine,
    'build-images': buildImages,
    local,
    disposable,
    'real-images': realImages,
  }).flatMap(([name, on]) => (on ? [`--${name}`] : []));
  return shellJoin([
    'podproof',
    ...words,
    ...flags.flatMap(([name, value]) => (value === undefined ? [] : [`--${name}`, value])),
    ...workload.flatMap((path) => ['--workload', path]),
    ...switches,
  ]);
}
