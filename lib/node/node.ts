import type { CriRule } from '../recording/cri.ts';
import type { ApiCut, FileState, Inventory, Plugin } from '../recording/entry.ts';

/** What a spec may need of a provider and an agent, each with the words that explain a skip. */
export const ABILITIES = {
  'static-pods': 'write static pod manifests on the node',
  'cri-faults': 'put the CRI proxy between kubelet and runtime (dockershim runs inside the kubelet)',
  services: 'stop and start the kubelet and the runtime',
  images: 'load and remove images on the node',
  'image-pruning': 'remove an image that an exited container refers to (CRI-O refuses that)',
  'sandbox-removal': 'remove a sandbox from under its container (this takes containerd, without gVisor)',
  'disk-pressure': 'fill a size-limited image filesystem',
  registry: 'serve images from a loopback registry',
  controllers: 'run the controller manager',
  'pod-files': "read and write a pod's volume from the node",
  'runtime-edits': 'stop sandboxes and remove containers past the kubelet',
  'api-outage': 'cut the kubelet off from the API server',
  'api-faults': "fail or hold the kubelet's requests to the API server",
  plugins: "run podproof's CSI driver and device plugin behind the CRI proxy",
  shims: "reach a pod's shim (this takes containerd)",
  'runtime-stalls': 'stall the OCI runtime or the network plugin',
  reboot: 'reboot the node (this takes containerd)',
  'kubelet-api': 'let the API server reach the kubelet, as kubectl logs and exec need',
  'host-ports': "forward a hostPort, which leaves chains in the node's firewall",
  shutdown: 'announce a shutdown to the kubelet',
  'runtime-settings': "change the runtime's settings (this takes containerd)",
  upgrade:
    'upgrade a node in place from the reference (this takes the native provider, and a reference with other programs, ' +
    'whose kubelet is of the same minor and whose runtime is not newer)',
} as const;

export type Ability = keyof typeof ABILITIES;

export type AgentService = 'kubelet' | 'runtime';

/** Catches the kubelet's requests by the words of RBAC, such as `patch` and `pods/status`. */
export interface ApiRule {
  id: string;
  resource: string;
  verbs: string[];
  action: 'fail' | 'hold';
}

/** A command of the OCI runtime, or whatever locks the file at this path. */
export type Stall = { command: string } | { lock: string };

/** Against the kubelet that the round began with. */
export interface KubeletChange {
  /** Of its KubeletConfiguration. */
  fields?: Record<string, unknown>;
  program?: string;
}

/** How the registry treats the pulls of an image. */
export type RegistryTrouble = 'refuse' | 'trickle' | 'silence' | 'broken-redirect';

/** The container runtime, reached past the kubelet and the CRI proxy. */
export interface Runtime {
  /** The longest until the kubelet knows the size of a file that a container has written. */
  readonly untilMeasuredMs: number;
  inventory(): Promise<Inventory>;
  /** Loads podproof's image for a role, such as `decoy`, under `imageName(role)`. */
  loadImage(role: string): Promise<void>;
  pullImage(name: string): Promise<void>;
  /** Marks it as a node's builder does to keep it. */
  pinImage(name: string): Promise<void>;
  /** Removes it even when an exited container refers to it, as a prune job does. */
  removeImage(id: string): Promise<void>;
  /** Makes the runtime forget a sandbox and keep its containers. */
  removeSandboxAlone(id: string): Promise<void>;
  /** Ends the sandbox and its containers, as a reboot does. */
  stopSandbox(id: string): Promise<void>;
  killContainer(id: string): Promise<void>;
  removeContainer(id: string): Promise<void>;
}

/** The machine under test. Faults are functions over it. */
export interface Node {
  readonly name: string;
  readonly abilities: ReadonlySet<Ability>;
  readonly paths: { staticPods: string; imageStore: string; pods: string; networks: string };
  /** The agent's own name for the pause image, and the route by which it arrived. */
  readonly sandboxImage: { name: string; load: string };
  /** Gives standard output, and throws with the command and its output unless it exits 0. */
  run(command: string[]): Promise<string>;
  /** Undefined if there is no such file. */
  readFile(path: string): Promise<string | undefined>;
  /** Undefined if nothing is there. */
  look(path: string): Promise<FileState | undefined>;
  /** Atomic, so that a watcher never sees half a file. */
  writeFile(path: string, data: string | Buffer): Promise<void>;
  removeFile(path: string): Promise<void>;
  /** It stays down until it is started. */
  stop(service: AgentService, signal: 'SIGTERM' | 'SIGKILL'): Promise<void>;
  start(service: AgentService): Promise<void>;
  /** Takes effect when the kubelet next starts. */
  changeKubelet(change: KubeletChange): Promise<void>;
  /** Of a node that was planned for an upgrade in place. Each program is the new one when it next starts. */
  readonly upgrade?: () => Promise<void>;
  readonly runtime: Runtime;
  readonly proxy: { addRule(rule: CriRule): Promise<void>; removeRule(id: string): Promise<void> };
  /** The kubelet's own way to the API server, which no other client shares. */
  readonly apiLink: {
    cut(how: ApiCut): Promise<void>;
    restore(): Promise<void>;
    addRule(rule: ApiRule): Promise<void>;
    removeRule(id: string): Promise<void>;
  };
  readonly registry: {
    /** Offers podproof's image for a role, under `imageName(role)`, without loading it. */
    offer(role: string): Promise<void>;
    /** Until `allow`. The default is to refuse. */
    refuse(image: string, how?: RegistryTrouble): Promise<void>;
    allow(image: string): Promise<void>;
  };
  readonly plugins: { start(plugin: Plugin): Promise<void>; stop(plugin: Plugin): Promise<void> };
  readonly stalls: { begin(id: string, stall: Stall): Promise<void>; end(id: string): Promise<void> };
  readonly power: {
    /** The kubelet and the runtime stay down until they are started. */
    off(): Promise<void>;
    /** This needs a spec with a `shutdownGracePeriod` in its setup. */
    announce(shuttingDown: boolean): Promise<void>;
  };
}

type WholeNode = 'stop' | 'start' | 'changeKubelet' | 'apiLink' | 'registry' | 'plugins' | 'stalls' | 'power';

/** The parts that would touch every pod of a node, for a spec that may touch only its own. */
export function wholeNodeRefused(refuse: () => Promise<never>): Pick<Node, WholeNode> {
  return {
    ...{ stop: refuse, start: refuse, changeKubelet: refuse },
    apiLink: { cut: refuse, restore: refuse, addRule: refuse, removeRule: refuse },
    registry: { offer: refuse, refuse, allow: refuse },
    plugins: { start: refuse, stop: refuse },
    stalls: { begin: refuse, end: refuse },
    power: { off: refuse, announce: refuse },
  };
}
