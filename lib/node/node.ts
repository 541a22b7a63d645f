import type { CriRule } from '../cri/types.ts';
import type { ApiCut, Inventory } from '../recording/entry.ts';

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
} as const;

export type Ability = keyof typeof ABILITIES;

export type AgentService = 'kubelet' | 'runtime';

/** The container runtime, reached past the kubelet and the CRI proxy. */
export interface Runtime {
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
  /** Atomic, so that a watcher never sees half a file. */
  writeFile(path: string, data: string | Buffer): Promise<void>;
  removeFile(path: string): Promise<void>;
  /** It stays down until it is started. */
  stop(service: AgentService, signal: 'SIGTERM' | 'SIGKILL'): Promise<void>;
  start(service: AgentService): Promise<void>;
  readonly runtime: Runtime;
  readonly proxy: { addRule(rule: CriRule): Promise<void>; removeRule(id: string): Promise<void> };
  /** The kubelet's own way to the API server, which no other client shares. */
  readonly apiLink: { cut(how: ApiCut): Promise<void>; restore(): Promise<void> };
  readonly registry: { refuse(image: string): Promise<void>; allow(image: string): Promise<void> };
}
