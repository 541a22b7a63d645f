export interface CriPod {
  namespace: string;
  name: string;
  uid: string;
}

/** What the kubelet asks for a container's cgroup. The times are in microseconds, and 0 is no limit. */
export interface CriResources {
  cpuPeriod: number;
  cpuQuota: number;
  cpuShares: number;
  memoryLimit: number;
  oomScoreAdj: number;
}

/** What the kubelet asks of a sandbox or a container, in the fields of lib/node/cri/cri.proto. */
export type CriConfig = Record<string, unknown>;

/** A call from the kubelet to the runtime or to a plugin, with the pod and container that its ids stand for. */
export interface CriCall {
  /** Counts up, and joins a call's beginning to its end. */
  id: number;
  /** Such as `StopPodSandbox`, whichever version of the CRI carried it. */
  method: string;
  pod?: CriPod;
  sandboxId?: string;
  /** The container's name in its pod. */
  container?: string;
  containerId?: string;
  image?: string;
  /** Of a `PullImage`. They are never recorded themselves. */
  hasCredentials?: true;
  /** Of a call to podproof's CSI driver. */
  volume?: string;
  /** Why the kubelet tells that driver that it did not register it. */
  refusal?: string;
  /** The grace of a `StopContainer`, or the limit of an `ExecSync`. */
  timeoutSeconds?: number;
  /** The command of an `ExecSync`. */
  command?: string[];
  /** Of a `CreateContainer` or an `UpdateContainerResources`. */
  resources?: CriResources;
  /** Of a `RunPodSandbox` or a `CreateContainer`, at its beginning. */
  config?: CriConfig;
  /** Of a `CreateContainer` for a container that runs a server of podproof's: the path of its log. */
  serverLog?: string;
  /** The rule that caught it. */
  rule?: string;
}

export interface CriOutcome {
  /** gRPC's name for the status: `OK`, `NotFound`, `Canceled` when the kubelet hung up, and so on. */
  code: string;
  error?: string;
  /** The state that a status call reported, such as `CONTAINER_EXITED` or `SANDBOX_READY`. */
  state?: string;
  exitCode?: number;
}

export type CriAction =
  | { type: 'fail'; code: 'Unknown' | 'NotFound' | 'Unavailable' | 'DeadlineExceeded'; message: string }
  | { type: 'delay'; ms: number }
  /** Waits, before it reaches the runtime, until the rule is removed. */
  | { type: 'hold' }
  /** Waits likewise and then fails, so it never reaches the runtime. */
  | { type: 'hang'; message: string }
  /** Reaches the runtime, and then times out in place of the reply. */
  | { type: 'lose'; message: string };

/** Catches the calls that match all that it names. The oldest matching rule wins. */
export interface CriRule {
  id: string;
  methods: string[];
  /** The pod's name, as the runtime knows it. */
  pod?: string;
  namespace?: string;
  container?: string;
  /** Catch nothing until a call of this method has arrived for the same pod. */
  after?: string;
  /** Of podproof's CSI driver. */
  volume?: string;
  /** The last word of an `ExecSync`'s command. */
  script?: string;
  /** Let this many calls pass first. */
  skip?: number;
  /** Catch this many calls at most. */
  times?: number;
  action: CriAction;
}

export interface CriSandbox {
  id: string;
  pod: CriPod;
  ready: boolean;
}

export interface CriContainer {
  id: string;
  sandboxId: string;
  name: string;
  /** From the labels that the kubelet sets, so that it is known even when the sandbox is gone. */
  pod: CriPod;
  imageRef: string;
  state: 'created' | 'running' | 'exited' | 'unknown';
}

export interface CriImage {
  id: string;
  tags: string[];
  pinned: boolean;
}
