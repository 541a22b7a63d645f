import type { V1Pod } from '@kubernetes/client-node';
import type { CriCall, CriContainer, CriImage, CriOutcome, CriPod, CriSandbox } from './cri.ts';

export type Service = 'kubelet' | 'runtime' | 'apiserver' | 'etcd';

/** The API server as the kubelet sees it: down, or paused. */
export type ApiCut = 'refuse' | 'hold';

export type Plugin = 'csi-driver' | 'device-plugin' | 'second-device-plugin';

/** As the fields of a probe name them. */
export type Protocol = 'httpGet' | 'tcpSocket' | 'grpc';

/** What is at a path of the node. */
export interface FileState {
  mode: number;
  size: number;
  /** The end of a file's text. */
  tail?: string;
  /** In a folder. */
  names?: string[];
}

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
  /** containerd's, one for each sandbox. Older recordings lack this. */
  shims?: { pid: number; sandboxId: string }[];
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
  /** The node's conditions, such as `{ Ready: 'True' }`, each time that one of them or of the other fields changes. */
  | { kind: 'node'; conditions: Record<string, string>; heartbeat?: string; extended?: Record<string, string> }
  /** A Kubernetes Event. */
  | { kind: 'event'; object: string; reason: string; message: string }
  /** Something that the spec asked for. */
  | { kind: 'request'; verb: 'create' | 'delete' | 'update'; pod: string }
  /** The same for another API object, such as `ConfigMap settings`. */
  | { kind: 'object'; verb: 'create' | 'delete' | 'update'; object: string }
  /** The arrival of a CRI call that changes something, or that a rule caught. */
  | { kind: 'cri-begin'; call: CriCall }
  /** The end of any CRI call. */
  | { kind: 'cri'; call: CriCall; outcome: CriOutcome; durationMs: number }
  /** A server of podproof's, in a pod, began to listen or is about to answer. `path` is that of an HTTP request. */
  | {
      kind: 'served';
      pod: CriPod;
      containerId: string;
      protocol: Protocol;
      port: number;
      stage: 'listening' | 'passed' | 'failed';
      path?: string;
      tookMs: number;
    }
  /** `name` is for people. `fault` is its kind, and `pod` is absent if it was aimed at the whole node. */
  | { kind: 'fault'; name: string; fault: string; pod?: string; stage: 'applied' | 'landed' | 'undone'; evidence?: string }
  /** A fault took this sandbox from the runtime, or ended it with the power. At best, garbage collection tears down its network. */
  | { kind: 'sandbox-forgotten'; id: string }
  | { kind: 'start'; service: Service }
  /** `asked` is true when podproof stopped or killed it. */
  | { kind: 'exit'; service: Service; asked: boolean; status: string }
  | { kind: 'registry'; path: string; status: number; stalled?: true }
  /** The relay to the API server dropped the kubelet's connections, or began to hold what the kubelet sent. */
  | { kind: 'api-cut'; how: ApiCut }
  /** A rule caught a request of the kubelet's. */
  | { kind: 'api-request'; rule: string; verb: string; resource: string }
  | { kind: 'plugin'; plugin: Plugin; running: boolean }
  /** A program began to wait at the stall with this id. */
  | { kind: 'stall'; id: string }
  | { kind: 'power-off' }
  | { kind: 'logind'; stage: 'listening' | 'announced' }
  | { kind: 'file'; path: string; found?: FileState }
  /** It was read at some time in the `tookMs` before. Older recordings lack that. */
  | { kind: 'inventory'; inventory: Inventory; tookMs?: number }
  /** The overload canary: how many times slower than on an idle core a slice of work ran, and how long the harness stalled. */
  | { kind: 'load'; slowdown: number; stalledMs: number };

/** `t` is milliseconds since the recording began, on one monotonic clock. */
export type Entry = Happening & { t: number };

export type EntryOf<Kind extends Entry['kind']> = Extract<Entry, { kind: Kind }>;
