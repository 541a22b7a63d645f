import type { NodeConfig } from '../../agent/agent.ts';
import type { Setup } from '../../node/provider.ts';
import type { Override } from '../../results/schema.ts';
import { Adaptation, IS_A_PATH, isPath, isTable, type Table } from './adaptation.ts';

const JOINING = "The node joins podproof's cluster, with that cluster's credentials";
const REACHING = "podproof reads /configz from the kubelet's usual port";
const DISKS = "The node's disks are a few hundred MiB, unlike your node's";
const OUTSIDE = 'The node reaches nothing outside its cluster';

/** These are the provider's, whether it sets them or not. */
const PROVIDERS_FIELDS: Record<string, string[]> = {
  [JOINING]: ['authentication', 'authorization', 'tlsCertFile', 'tlsPrivateKeyFile', 'rotateCertificates', 'serverTLSBootstrap'],
  "Specs need a node that registers itself, with podproof's network and no taint": [
    'registerNode',
    'registerWithTaints',
    'providerID',
    'podCIDR',
  ],
  [REACHING]: ['address', 'port', 'healthzBindAddress', 'enableServer', 'enableDebuggingHandlers'],
  [IS_A_PATH]: ['staticPodPath', 'cgroupRoot'],
  [OUTSIDE]: ['staticPodURL', 'staticPodURLHeader', 'tracing'],
  "The machine's swap and kernel settings are not your node's": ['failSwapOn', 'protectKernelDefaults'],
  "Specs wait on the node's conditions": ['nodeStatusUpdateFrequency'],
};

const PROVIDERS_FLAGS: Record<string, string[]> = {
  [JOINING]: [
    'hostname-override',
    'node-ip',
    'rotate-server-certificates',
    'anonymous-auth',
    'authorization-mode',
    'authentication-token-webhook',
  ],
  [IS_A_PATH]: ['config', 'config-dir', 'kubeconfig', 'bootstrap-kubeconfig', 'root-dir', 'cert-dir', 'log-dir', 'log-file'],
  [OUTSIDE]: ['cloud-provider', 'manifest-url', 'manifest-url-header'],
  'The kubelet reaches the runtime through podproof': [
    'container-runtime',
    'container-runtime-endpoint',
    'image-service-endpoint',
  ],
  'The report needs the log at verbosity 4': ['v', 'logtostderr'],
};

const BY_SIGNAL = ['evictionHard', 'evictionSoft', 'evictionSoftGracePeriod', 'evictionMinimumReclaim'];
const DISK_SIGNAL = /(node|image|container)fs\.|ephemeral-storage/;

export interface KubeletSettings {
  config: Table;
  /** The user's that are kept. They go after the provider's own. */
  flags: string[];
  /** The part of `config` that is the user's, which `/configz` should show. */
  theirs: Table;
  overrides: Override[];
}

/** The user's configuration in place of the provider's `base`, but for what the node cannot do without. A spec's goes on top. */
export function kubeletSettings(base: Table, user: NodeConfig | undefined, setup: Setup): KubeletSettings {
  const adaptation = new Adaptation('kubelet', user?.kubelet ?? {});
  if (user?.kubelet) adapt(adaptation, base);
  const config = { ...(user?.kubelet ? adaptation.config : base), ...setup.kubelet };
  const gates = [user?.kubelet ? adaptation.config : base, user, setup.kubelet].map(
    (source) => source?.featureGates as Table | undefined,
  );
  if (gates.some(Boolean)) config.featureGates = Object.assign({}, ...gates);

  const overrides = adaptation.overrides();
  const flags = (user?.flags ?? []).filter((flag) => {
    const [, name = '', value = ''] = /^--([^=]*)=?(.*)$/s.exec(flag) ?? [];
    const reason = whyNot(name, value);
    if (reason) overrides.push({ setting: `kubelet --${name}`, reason });
    // A flag would beat the spec's field, which its result lists among the settings changed.
    return !reason && !Object.keys(setup.kubelet ?? {}).some((field) => isFlagOf(field, name));
  });
  const isTheirs = (field: string): boolean =>
    Object.hasOwn(user?.kubelet ?? {}, field) || (field === 'featureGates' && user?.featureGates !== undefined);
  return { config, flags, overrides, theirs: Object.fromEntries(Object.entries(config).filter(([field]) => isTheirs(field))) };
}

function adapt(adaptation: Adaptation, base: Table): void {
  const { config } = adaptation;
  adaptation.dropPaths();
  for (const [reason, fields] of Object.entries(PROVIDERS_FIELDS))
    for (const field of fields) adaptation.override([field], reason, base[field]);
  adaptation.override(['logging', 'verbosity'], 'The report needs the log at verbosity 4');
  for (const field of [...BY_SIGNAL, 'kubeReserved', 'systemReserved']) {
    for (const signal of Object.keys(isTable(config[field]) ? config[field] : {}))
      if (DISK_SIGNAL.test(signal)) adaptation.override([field, signal], DISKS);
  }
  for (const [signal, threshold] of Object.entries(base.evictionHard ?? {}))
    adaptation.override(['evictionHard', signal], DISKS, threshold);
  if (Array.isArray(config.enforceNodeAllocatable)) {
    const kept = config.enforceNodeAllocatable.filter((scope) => !String(scope).includes('reserved'));
    adaptation.override(['enforceNodeAllocatable'], "The reserved cgroups are your node's", kept);
  }
}

function whyNot(flag: string, value: string): string | undefined {
  const byName =
    Object.keys(PROVIDERS_FLAGS).find((reason) => PROVIDERS_FLAGS[reason]!.includes(flag)) ??
    Object.keys(PROVIDERS_FIELDS).find((reason) => PROVIDERS_FIELDS[reason]!.some((field) => isFlagOf(field, flag)));
  return byName ?? (isPath(value) ? IS_A_PATH : DISK_SIGNAL.test(value) ? DISKS : undefined);
}

/** Most flags are their field's name with hyphens. */
function isFlagOf(field: string, flag: string): boolean {
  const named = {
    'minimum-image-ttl-duration': 'imageMinimumGCAge',
    'image-gc-high-threshold': 'imageGCHighThresholdPercent',
    'image-gc-low-threshold': 'imageGCLowThresholdPercent',
  }[flag];
  return field === named || field.toLowerCase() === flag.replaceAll('-', '');
}

/** The feature gates that the user turns off, in the file, the profile or a flag. */
export function gatesOff({ kubelet, featureGates, flags = [] }: Partial<NodeConfig> = {}): string[] {
  const ofFlags = flags
    .filter((flag) => flag.startsWith('--feature-gates='))
    .flatMap((flag) => [...flag.matchAll(/(\w+)=(true|false)/g)]);
  const gates = {
    ...(kubelet?.featureGates as Table),
    ...featureGates,
    ...Object.fromEntries(ofFlags.map(([, gate, on]) => [gate!, on === 'true'])),
  };
  return Object.keys(gates).filter((gate) => gates[gate] === false);
}
