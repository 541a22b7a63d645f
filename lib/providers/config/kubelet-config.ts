import type { NodeConfig } from '../../agent/agent.ts';
import type { Setup } from '../../node/provider.ts';
import type { Override } from '../../results/schema.ts';
import { Adaptation, isTable, type Table } from './adaptation.ts';
import { adaptFlags } from './kubelet-flags.ts';
import { DISK_SIGNAL, DISKS, PROVIDERS_FIELDS, RESERVED_CGROUPS, VERBOSITY } from './kubelet-rules.ts';

const BY_SIGNAL = ['evictionHard', 'evictionSoft', 'evictionSoftGracePeriod', 'evictionMinimumReclaim'];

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

  const { flags, overrides: ofFlags } = adaptFlags(user, setup);
  const overrides = [...adaptation.overrides(), ...ofFlags];
  const isTheirs = (field: string): boolean =>
    Object.hasOwn(user?.kubelet ?? {}, field) || (field === 'featureGates' && user?.featureGates !== undefined);
  return { config, flags, overrides, theirs: Object.fromEntries(Object.entries(config).filter(([field]) => isTheirs(field))) };
}

function adapt(adaptation: Adaptation, base: Table): void {
  const { config } = adaptation;
  adaptation.dropPathsAndCredentials();
  for (const [reason, fields] of Object.entries(PROVIDERS_FIELDS))
    for (const field of fields) adaptation.override([field], reason, base[field]);
  adaptation.override(['logging', 'verbosity'], VERBOSITY);
  for (const field of [...BY_SIGNAL, 'kubeReserved', 'systemReserved']) {
    for (const signal of Object.keys(isTable(config[field]) ? config[field] : {}))
      if (DISK_SIGNAL.test(signal)) adaptation.override([field, signal], DISKS);
  }
  for (const [signal, threshold] of Object.entries(base.evictionHard ?? {}))
    adaptation.override(['evictionHard', signal], DISKS, threshold);
  if (Array.isArray(config.enforceNodeAllocatable)) {
    const kept = config.enforceNodeAllocatable.filter((scope) => !String(scope).includes('reserved'));
    adaptation.override(['enforceNodeAllocatable'], RESERVED_CGROUPS, kept);
  }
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
