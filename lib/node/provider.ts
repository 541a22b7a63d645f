import type { KubeConfig, V1Pod } from '@kubernetes/client-node';
import type { Agent } from '../agent/agent.ts';
import type { Release } from '../agent/programs/types.ts';
import type { Recording } from '../recording/recording.ts';
import type { AgentReport, ConfigurationReport } from '../judge/results.ts';
import type { Ability, Node } from './node.ts';

/** What a spec needs in place before the kubelet starts. */
export interface Setup {
  /** Fields of the KubeletConfiguration. */
  kubelet?: Record<string, unknown>;
  /** Of the API server and the kubelet both. */
  featureGates?: Record<string, boolean>;
  /** Settings of containerd's plugins, by plugin. */
  containerd?: Record<string, Record<string, unknown>>;
  /** Roles of images to load, besides the workload and the pause image. */
  images?: string[];
  /** The node begins with the reference's programs and settings. It needs the ability `upgrade`. */
  fromReference?: true;
}

export interface ClusterAccess {
  node: Node;
  kubeConfig: KubeConfig;
  namespace: string;
  /** On a node that is in use, and so out of reach but for the API: makes a spec's pod fit to run there. */
  confine?: (pod: V1Pod) => V1Pod;
  /** Of an agent with a configuration of its own. Call it once the node is Ready. */
  configuration?: () => Promise<ConfigurationReport>;
}

/** Nothing runs until `start`. The other methods also work when `start` failed half-way. */
export interface Cluster {
  /** Resolves once the API server answers and the kubelet's process has been started. */
  start(): Promise<ClusterAccess>;
  /** `place` gives the path at which to write a log such as `kubelet.log`. */
  saveLogs(place: (name: string) => Promise<string>): Promise<void>;
  /** Lets the cluster outlive this process, in place of `remove`, and gives its name. */
  keep(): Promise<string>;
  remove(): Promise<void>;
}

/** An agent whose programs are all installed. */
export interface PreparedAgent {
  readonly agent: AgentReport;
  /** Equal for two agents that run the same programs with the same configuration. */
  readonly identity: string;
  readonly abilities: ReadonlySet<Ability>;
  /** The node has other work, which no spec may put at risk. */
  readonly inUse?: boolean;
  /** It stands in for the default reference, to match the agent's version. Unlike that one, it may have any bug. */
  readonly matchesAgent?: boolean;
  /** Words of the agent's files that no report or log may show. */
  readonly secrets?: string[];
  /** Which features exist, where the control plane's version does not tell. */
  readonly kubelet?: { version?: string; gatesOff?: string[] };
  cluster(setup: Setup, recording: Recording): Cluster;
}

/** An agent that the provider has agreed to run, before anything large is fetched. */
export interface Plan {
  readonly label: string;
  readonly releases: Release[];
  prepare(): Promise<PreparedAgent>;
}

export interface Provider {
  readonly name: string;
  /** How many clusters this machine takes at once. */
  readonly defaultJobs: number;
  /** How many may run at once while the machine is idle, if that is more. */
  readonly mostJobs?: number;
  /** Throws a UsageError if this machine cannot host the provider's clusters. */
  checkMachine(): Promise<void>;
  /** Throws a UsageError if the agent is not available, or cannot run here. */
  plan(agent: Agent): Promise<Plan>;
  /** The reference for an agent that was given none, where that is not simply the agent that names nothing. */
  planReference?(agent: Agent): Promise<Plan>;
  /** The old agent, on nodes that can `upgrade` to the new one's programs. Throws a UsageError if these two cannot. */
  prepareInPlace?(from: Plan, to: Plan): Promise<PreparedAgent>;
  /** Removes what the provider holds between clusters. */
  close(): Promise<void>;
}
