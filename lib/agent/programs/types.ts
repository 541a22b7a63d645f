/**
 * What each package puts in its `binDir`, under upstream's names:
 * - kubernetes: kubelet, kubeadm, kube-apiserver, kube-controller-manager, kube-scheduler, kube-proxy,
 *   and kubectl if its source has it
 * - containerd: containerd, ctr and its shims
 * - docker: dockerd, docker, docker-init, docker-proxy
 * - cni-plugins: ptp, host-local, loopback and the other reference plugins
 * - iptables: iptables and ip6tables with their -save and -restore, able to run wherever the cache is
 * - etcd, runc, kind, node (Node.js), actionlint, and a static busybox: the program of that name
 */
export type PackageName =
  | 'kubernetes'
  | 'containerd'
  | 'docker'
  | 'etcd'
  | 'runc'
  | 'cni-plugins'
  | 'busybox'
  | 'iptables'
  | 'kind'
  | 'node'
  | 'actionlint';

export type Architecture = 'amd64' | 'arm64';

export interface PackageRequest {
  name: PackageName;
  /** `1.7.24`, or `1.7` for the newest of that line. Left out, the version that podproof pins. */
  version?: string;
}

/** A package that is known to be obtainable, or is in the cache already. */
export interface Release {
  name: PackageName;
  version: string;
  /** For what no publisher offers with a checksum, `machine` is this machine's own copy, and `image` one from an official image. */
  source: 'conda-forge' | 'debian' | 'official' | 'machine' | 'image';
  /** Disk space that installing it takes, download included; 0 once it is in the cache. */
  neededBytes: number;
}

export interface Installed {
  name: PackageName;
  version: string;
  source: Release['source'];
  binDir: string;
}

export interface FetchProgress {
  /** Such as `kubernetes 1.34.3`. */
  label: string;
  stage: 'waiting' | 'downloading' | 'unpacking' | 'done';
  bytes?: number;
  totalBytes?: number;
}

export interface ProgramOptions {
  /** Default: $PODPROOF_CACHE, else `podproof` in the user's cache folder. */
  cacheDir?: string;
  /** Default: this machine's. Programs are built for Linux, except `kind` and `actionlint`, which are for this machine. */
  architecture?: Architecture;
  /** Runs the container engine's client, gives its output, and throws if it fails. With it, busybox can come from its image. */
  docker?: (args: string[]) => Promise<string>;
  onProgress?: (progress: FetchProgress) => void;
  signal?: AbortSignal;
  /** Where PATH and the PODPROOF_ settings are read. Default: this process's environment. */
  env?: NodeJS.ProcessEnv;
}

export interface Programs {
  readonly cacheDir: string;
  /** Fetches nothing large, and needs no network for a cached package. A UsageError names the nearest versions. */
  resolve(request: PackageRequest): Promise<Release>;
  /** Safe to call at once from several runs. */
  install(release: Release): Promise<Installed>;
  /** Every version that is available, oldest first. */
  versions(name: PackageName): Promise<string[]>;
}
