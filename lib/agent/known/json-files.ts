// The two JSON files that containerd's configuration leads to: the base of each container's OCI spec, and the pod network.
import { ADDRESS, each, file, list, map, NUMBER, oneOf, SWITCH, SYSCTL, table } from './shape.ts';

const STAGES = 'prestart createRuntime createContainer startContainer poststart poststop';
const VERSION = /^\d\.\d{1,2}\.\d{1,2}(-dev|-rc\.?\d|\+dev)?$/;
/** Only the kernel's own folders, since another path may be anything. */
const KERNELS_PATH = /^\/(proc|sys|dev|run)(\/[a-z_-]{1,24}){0,5}$/;
const FILESYSTEM = oneOf('proc tmpfs devpts shm mqueue sysfs cgroup cgroup2');
const MOUNT_OPTION =
  /^(r[ow]|no(suid|exec|dev|atime)|(strict|rel)atime|newinstance|r?(bind|private|shared|slave)|(ptmx)?mode=\d{3,4}|[ug]id=\d{1,5}|size=\d{1,12}[kmg%]?)$/;
const SECCOMP_ACTION = /^SCMP_ACT_[A-Z_]{3,14}$/;

export const RUNTIME_SPEC_SHAPE = table({
  ociVersion: VERSION,
  root: table({ path: oneOf('rootfs') }),
  process: table({
    user: table({ ...each(NUMBER, 'uid gid umask'), additionalGids: list(NUMBER) }),
    cwd: /^\/$/,
    env: list(/^(PATH=(\/(usr\/)?(local\/)?s?bin:?){1,8}|TERM=xterm)$/),
    capabilities: table(each(list(/^CAP_[A-Z_]{3,22}$/), 'bounding effective inheritable permitted ambient')),
    rlimits: list(table({ type: /^RLIMIT_[A-Z]{2,10}$/, hard: NUMBER, soft: NUMBER })),
    oomScoreAdj: NUMBER,
  }),
  mounts: list(table({ destination: KERNELS_PATH, type: FILESYSTEM, source: FILESYSTEM, options: list(MOUNT_OPTION) })),
  hooks: table(each(list(table({ path: file('program'), timeout: NUMBER })), STAGES)),
  linux: table({
    cgroupsPath: 'unused',
    resources: table({
      devices: list(table({ type: /^[abc]$/, major: NUMBER, minor: NUMBER, access: /^r?w?m?$/ })),
      ...each(map(/^[a-zA-Z]{3,16}$/, /^(-?\d{1,20}|true|false)$/), 'memory cpu pids'),
    }),
    namespaces: list(table({ type: oneOf('pid ipc uts mount network cgroup user time') })),
    ...each(list(KERNELS_PATH), 'maskedPaths readonlyPaths'),
    rootfsPropagation: /^r?(private|shared|slave|unbindable)$/,
    sysctl: map(SYSCTL, /^\d{1,12}(\s\d{1,12}){0,3}$/),
    seccomp: table({
      defaultAction: SECCOMP_ACTION,
      defaultErrnoRet: NUMBER,
      architectures: list(/^SCMP_ARCH_[A-Z\d_]{3,12}$/),
    }),
  }),
});

const RANGE = each(ADDRESS, 'subnet rangeStart rangeEnd gateway');
const PLUGIN = {
  type: /^[a-z][a-z-]{1,20}$/,
  cniVersion: VERSION,
  name: { standIn: 'pods' },
  bridge: { standIn: 'cni0' },
  dns: 'unused',
  capabilities: map(/^[a-zA-Z]{3,20}$/, SWITCH),
  backend: oneOf('iptables nftables firewalld'),
  ipMasqBackend: oneOf('iptables nftables'),
  ...each(NUMBER, 'mtu vlan markMasqBit ingressRate ingressBurst egressRate egressBurst'),
  ipam: table({
    ...RANGE,
    type: /^[a-z][a-z-]{1,20}$/,
    ranges: list(list(table(RANGE))),
    routes: list(table(each(ADDRESS, 'dst gw'))),
    // podproof looks for the addresses in the usual folder.
    ...each('unused', 'dataDir resolvConf'),
  }),
} as const;

export const NETWORK_SHAPE = table({ ...PLUGIN, cniVersions: list(VERSION), plugins: list(table(PLUGIN)) });
