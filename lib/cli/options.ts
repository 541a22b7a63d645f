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

export interface SelectionOptions extends Policy {
  skip?: string[];
  /** A run's folder. */
  rerunFailed?: string;
  /** `index` counts from 1. */
  shard?: { index: number; count: number };
}

export type ProveOptions = ProviderOptions & SelectionOptions & SessionOptions;
export type RunOptions = AgentOptions & ProveOptions & Partial<LiveNode> & { gitBisect?: boolean; baseline?: string };
export type UpgradeOptions = ProveOptions & Pick<AgentOptions, 'agent'> & { from: string; to: string };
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
export function referenceFrom({ reference, provider }: AgentOptions): Agent | undefined {
  if (reference === undefined) return provider === 'machine' ? undefined : {};
  if (reference === 'none') return undefined;
  if (provider === 'machine') return machineAgent({ provider, ...machineNamed(reference) });
  return versionIn(reference) ? { kubelet: parseKubelet(reference) } : requireWholeNode(loadProfile(reference));
}

/** The agent, and then the reference if there is one. */
export function agentsFrom(options: AgentOptions): Agent[] {
  return [agentFrom(options), referenceFrom(options)].filter((agent) => agent !== undefined);
}

/** These words, and the flags that choose the provider and the agents. */
export function commandLine(words: string[], provider: string, options: Partial<RunOptions>): string {
  const { agent, kubelet, runtime, nodeImage, reference, withoutFault, privateEngine, buildImages } = options;
  const { kubeconfig, context, node, image, ssh, exec, local, disposable } = options;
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
  const switches = Object.entries({ 'private-engine': privateEngine, 'build-images': buildImages, local, disposable }).flatMap(
    ([name, on]) => (on ? [`--${name}`] : []),
  );
  return shellJoin([
    'podproof',
    ...words,
    ...flags.flatMap(([name, value]) => (value === undefined ? [] : [`--${name}`, value])),
    ...switches,
  ]);
}
