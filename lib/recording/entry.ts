import type { V1Pod } from '@kubernetes/client-node';
import type { CriCall, CriContainer, CriImage, CriOutcome, CriSandbox } from '../cri/types.ts';

export type Service = 'kubelet' | 'runtime' | 'apiserver' | 'etcd';

/** The API server as the kubelet sees it: down, or paused. */
export type ApiCut = 'refuse' | 'hold';

/** What the node holds for pods, read past the kubelet. */
export interface Inventory {
  sandboxes: CriSandbox[];
  containers: CriContainer[];
  images: CriImage[];
  /** Addresses that the network plugin has handed out. */
  addresses: { ip: string; sandboxId: string }[];
  /** Mount points and cgroups whose paths hold a pod's UID or a sandbox's or container's id. */
  mounts: string[];
  cgroups: string[];
}

/** Of the moments that a check waited for, the one that took longest. */
export interface Wait {
  what: string;
  since: number;
  deadlineMs: number;
  /** Absent if it never came. */
  cameAt?: number;
}

export type Happening =
  /** The time of day, which places the lines of the logs. */
  | { kind: 'clock'; epochMs: number }
  /** A check has ended. */
  | { kind: 'check'; id: string; verdict: 'pass' | 'fail' | 'inconclusive'; wait?: Wait }
  /** A watch event. */
  | { kind: 'pod'; event: 'ADDED' | 'MODIFIED' | 'DELETED'; pod: V1Pod }
  /** The node's conditions, such as `{ Ready: 'True' }`, each time that one changes. */
  | { kind: 'node'; conditions: Record<string, string> }
  /** A Kubernetes Event. */
  | { kind: 'event'; object: string; reason: string; message: string }
  /** Something that the spec asked for. */
  | { kind: 'request'; verb: 'create' | 'delete' | 'update'; pod: string }
  /** The arrival of a CRI call that changes something, or that a rule caught. */
  | { kind: 'cri-begin'; call: CriCall }
  /** The end of any CRI call. */
  | { kind: 'cri'; call: CriCall; outcome: CriOutcome; durationMs: number }
  | { kind: 'fault'; name: string; stage: 'applied' | 'landed' | 'undone'; evidence?: string }
  /** A fault took this sandbox from the runtime, so nothing will tear down its network and mounts. */
  | { kind: 'sandbox-forgotten'; id: string }
  | { kind: 'start'; service: Service }
  /** `asked` is true when podproof stopped or killed it. */
  | { kind: 'exit'; service: Service; asked: boolean; status: string }
  | { kind: 'registry'; path: string; status: number }
  /** The relay to the API server dropped the kubelet's connections, or began to hold what the kubelet sent. */
  | { kind: 'api-cut'; how: ApiCut }
  | { kind: 'inventory'; inventory: Inventory }
  /** The overload canary: how many times slower than on an idle core a slice of work ran, and how long the harness stalled. */
  | { kind: 'load'; slowdown: number; stalledMs: number };

/** `t` is milliseconds since the recording began, on one monotonic clock. */
export type Entry = Happening & { t: number };

export type EntryOf<Kind extends Entry['kind']> = Extract<Entry, { kind: Kind }>;
