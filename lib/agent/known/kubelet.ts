// The kubelet's settings, from 1.17 to 1.36.
import {
  ADDRESS,
  DURATION,
  each,
  type Fields,
  file,
  IMAGE,
  list,
  map,
  NUMBER,
  oneOf,
  QUANTITY,
  type Shape,
  SWITCH,
  SYSCTL,
  table,
} from './shape.ts';
import { isTable, type Rulings, sift, type Sifted } from './sift.ts';

const SIGNAL = /^(memory|allocatableMemory|pid|(node|image|container)fs)\.(available|inodesFree)$/;
const RESOURCE = /^(cpu|memory|pid|ephemeral-storage|hugepages-\d{1,4}[KMG]i)$/;
const OPTION = /^[a-z]{1,20}(-[a-z]{1,20}){1,8}$/;

const FIELDS: Fields = {
  kind: oneOf('KubeletConfiguration'),
  apiVersion: /^kubelet\.config\.k8s\.io\/v\d((alpha|beta)\d)?$/,
  ...each(
    SWITCH,
    `enableServer enableDebuggingHandlers enableContentionProfiling cgroupsPerQOS singleProcessOOMKill runOnce cpuCFSQuota
    serializeImagePulls mergeDefaultEvictionSettings enableControllerAttachDetach protectKernelDefaults makeIPTablesUtilChains failSwapOn
    kernelMemcgNotification enableSystemLogHandler enableSystemLogQuery enableProfilingHandler enableDebugFlagsHandler seccompDefault
    registerNode localStorageCapacityIsolation failCgroupV1 rotateCertificates serverTLSBootstrap`,
  ),
  ...each(
    NUMBER,
    `port readOnlyPort healthzPort registryPullQPS registryBurst eventRecordQPS eventBurst oomScoreAdj nodeLeaseDurationSeconds
    imageGCHighThresholdPercent imageGCLowThresholdPercent maxPods podPidsLimit nodeStatusMaxImages maxOpenFiles kubeAPIQPS kubeAPIBurst
    maxParallelImagePulls evictionMaxPodGracePeriod podsPerCore iptablesMasqueradeBit iptablesDropBit containerLogMaxFiles
    containerLogMaxWorkers memoryThrottlingFactor`,
  ),
  ...each(
    DURATION,
    `syncFrequency fileCheckFrequency httpCheckFrequency streamingConnectionIdleTimeout nodeStatusUpdateFrequency nodeStatusReportFrequency
    imageMinimumGCAge imageMaximumGCAge volumeStatsAggPeriod cpuManagerReconcilePeriod runtimeRequestTimeout cpuCFSQuotaPeriod
    evictionPressureTransitionPeriod containerLogMonitorInterval shutdownGracePeriod shutdownGracePeriodCriticalPods`,
  ),
  ...each(
    'unused',
    `staticPodPath staticPodURL staticPodURLHeader podLogsDir address healthzBindAddress tlsCertFile tlsPrivateKeyFile tlsCipherSuites
    tlsCurvePreferences tlsMinVersion authentication authorization preloadedImagesVerificationAllowlist podCIDR providerID
    registerWithTaints tracing logging volumePluginDir containerRuntimeEndpoint imageServiceEndpoint kubeletCgroups systemCgroups cgroupRoot
    systemReservedCgroup kubeReservedCgroup showHiddenMetricsForVersion`,
  ),
  ...each(map(SIGNAL, QUANTITY), 'evictionHard evictionSoft evictionMinimumReclaim'),
  ...each(map(RESOURCE, QUANTITY), 'systemReserved kubeReserved qosReserved'),
  ...each(map(OPTION, /^(true|false|\d{1,4})$/), 'cpuManagerPolicyOptions topologyManagerPolicyOptions'),
  evictionSoftGracePeriod: map(SIGNAL, DURATION),
  featureGates: map(/^[A-Z][A-Za-z]{2,70}(\d{1,2}[A-Za-z]{0,40})?$/, SWITCH),
  clusterDomain: { standIn: 'cluster.local' },
  clusterDNS: list(ADDRESS),
  resolvConf: file('name servers'),
  cgroupDriver: oneOf('cgroupfs systemd'),
  cpuManagerPolicy: oneOf('none static'),
  memoryManagerPolicy: oneOf('None Static'),
  topologyManagerPolicy: oneOf('none best-effort restricted single-numa-node'),
  topologyManagerScope: oneOf('container pod'),
  hairpinMode: oneOf('promiscuous-bridge hairpin-veth none'),
  contentType: oneOf('application/vnd.kubernetes.protobuf application/json'),
  configMapAndSecretChangeDetectionStrategy: oneOf('Get Cache Watch'),
  imagePullCredentialsVerificationPolicy: oneOf(
    'NeverVerify NeverVerifyPreloadedImages NeverVerifyAllowlistedImages AlwaysVerify',
  ),
  memoryReservationPolicy: oneOf('None TieredReservation'),
  enforceNodeAllocatable: list(/^(none|pods|(system|kube)-reserved(-compressible)?)$/),
  allowedUnsafeSysctls: list(SYSCTL),
  containerLogMaxSize: QUANTITY,
  reservedSystemCPUs: /^\d{1,4}([,-]\d{1,4}){0,500}$/,
  reservedMemory: list(table({ numaNode: NUMBER, limits: map(RESOURCE, QUANTITY) })),
  memorySwap: table({ swapBehavior: oneOf('NoSwap LimitedSwap UnlimitedSwap') }),
  shutdownGracePeriodByPodPriority: list(table(each(NUMBER, 'priority shutdownGracePeriodSeconds'))),
  crashLoopBackOff: table({ maxContainerRestartPeriod: DURATION }),
  userNamespaces: table({ idsPerPod: NUMBER }),
};

export const KUBELET_CONFIG_SHAPE = table(FIELDS);

/** The flags that are no field's, or whose value has a syntax of its own. */
const FLAGS: Fields = {
  config: file('kubelet config'),
  'config-dir': file('kubelet drop-ins'),
  'pod-infra-container-image': IMAGE,
  'reserved-memory': /^(\d{1,3}:((memory|hugepages-\d{1,4}[KMG]i)=\d{1,20}[KMGT]?i?,?){1,8};?){1,64}$/,
  ...each(
    NUMBER,
    'maximum-dead-containers maximum-dead-containers-per-container application-metrics-count-limit network-plugin-mtu',
  ),
  ...each(
    'unused',
    `kubeconfig bootstrap-kubeconfig experimental-bootstrap-kubeconfig cert-dir root-dir lock-file exit-on-lock-contention hostname-override
    node-ip node-labels client-ca-file anonymous-auth authorization-mode authentication-token-webhook cloud-provider cloud-config manifest-url
    manifest-url-header azure-container-registry-config image-credential-provider-config image-credential-provider-bin-dir container-runtime
    containerd containerd-namespace runtime-cgroups experimental-mounter-path v vmodule log-dir log-file log-file-max-size logtostderr
    logging-format stderrthreshold boot-id-file machine-id-file container-hints network-plugin cni-bin-dir cni-conf-dir cni-cache-dir
    storage-driver-db storage-driver-host storage-driver-table storage-driver-user`,
  ),
};

const FIELD_OF_FLAG: Record<string, string> = {
  'minimum-image-ttl-duration': 'imageMinimumGCAge',
  'image-gc-high-threshold': 'imageGCHighThresholdPercent',
  'image-gc-low-threshold': 'imageGCLowThresholdPercent',
  'pod-manifest-path': 'staticPodPath',
  'reserved-cpus': 'reservedSystemCPUs',
  'event-qps': 'eventRecordQPS',
  'registry-qps': 'registryPullQPS',
  'pod-max-pids': 'podPidsLimit',
  'kube-api-content-type': 'contentType',
};

/** Most flags are their field's name with hyphens. */
export function isFlagOf(field: string, flag: string): boolean {
  return field === FIELD_OF_FLAG[flag] || field.toLowerCase() === flag.replaceAll('-', '');
}

/** The name and the value of `--name=value`. */
export function partsOf(flag: string): [name: string, value: string] {
  const [, name = '', value = ''] = /^--([^=]*)=?(.*)$/s.exec(flag) ?? [];
  return [name, value];
}

/** A flag is kept whole or not at all. `kept` is the list of those that are. */
export function siftFlags(flags: string[], rulings?: Rulings): Sifted & { kept: string[] } {
  const sifted = flags.map((flag) => {
    const [name, text] = partsOf(flag);
    const shape = Object.hasOwn(FLAGS, name) ? FLAGS[name] : Object.entries(FIELDS).find(([field]) => isFlagOf(field, name))?.[1];
    const key = `--${name}`;
    const one = sift({ [key]: flag === key ? true : valueIn(text, shape) }, table(shape ? { [key]: shape } : {}), '');
    const kept = (one.kept as Record<string, unknown>)[key];
    const isTrusted = rulings?.trusted?.includes(key) ?? false;
    const isKept =
      isTrusted ||
      (kept !== undefined &&
        one.unknown.length + one.unused.length === 0 &&
        !one.references.some((each) => rulings?.isWithheld?.(each)));
    const unknown =
      one.unknown.length > 0 && !isTrusted
        ? [{ name: one.unknown[0]!.name.replace(/\..*/, '').replace(/^\*/, '--*'), value: text }]
        : [];
    return { ...one, unknown, kept: isKept ? [typeof kept === 'string' ? `${key}=${kept}` : flag] : [] };
  });
  return {
    kept: sifted.flatMap(({ kept }) => kept),
    unknown: sifted.flatMap(({ unknown }) => unknown),
    unused: sifted.flatMap(({ unused }) => unused),
    references: sifted.flatMap(({ references }) => references),
  };
}

function valueIn(text: string, shape: Shape | undefined): unknown {
  if (!isTable(shape) || text === '') return text;
  const items = text.split(',').map((item) => item.trim());
  if ('list' in shape) return items;
  if (!('fields' in shape)) return text;
  const pairs = items.map((item) => /^([^=<]*)[=<]?(.*)$/s.exec(item)!.slice(1));
  // A key that is given twice would hide its first value.
  return new Set(pairs.map(([key]) => key)).size < pairs.length ? text : Object.fromEntries(pairs);
}
