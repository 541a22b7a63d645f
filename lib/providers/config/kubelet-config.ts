import { setProperty } from 'dot-prop';
import type { NodeConfig } from '../../agent/agent.ts';
import type { Setup } from '../../node/provider.ts';
import type { Override } from '../../judge/results.ts';
import { isTable } from '../../agent/known/sift.ts';
import { Adaptation, leavesOf, type Table } from './adaptation.ts';
import { adaptFlags } from './kubelet-flags.ts';
import { DISK_SIGNAL, providersFields } from './kubelet-rules.ts';
import { CGROUPS, DISKS, VERBOSITY } from './reasons.ts';

const BY_SIGNAL = ['evictionHard', 'evictionSoft', 'evictionSoftGracePeriod', 'evictionMinimumReclaim'];

export interface KubeletSettings {
  config: Table;
  /** By their paths on the node. The kubelet merges them itself. */
  dropIns: Record<string, Table>;
  /** The user's that are kept. They go after the provider's own. */
  flags: string[];
  /** The user's settings in all the files, which `/configz` should show. */
  theirs: Table;
  overrides: Override[];
}

/** The user's configuration in place of the provider's `base`, but for what the node cannot do without. A spec's goes on top. */
export function kubeletSettings(base: Table, user: NodeConfig | undefined, setup: Setup): KubeletSettings {
  const adaptation = new Adaptation('kubelet', user?.kubelet ?? {});
  if (user?.kubelet) adapt(adaptation, base, user);
  const config = { ...(user?.kubelet ? adaptation.config : base), ...setup.kubelet };
  const gates = [user?.kubelet ? adaptation.config : base, user, setup, setup.kubelet].map(
    (source) => source?.featureGates as Table | undefined,
  );
  if (gates.some(Boolean)) config.featureGates = Object.assign({}, ...gates);

  const { flags, overrides: ofFlags } = adaptFlags(user, setup);
  const isTheirs = (field: string): boolean =>
    Object.hasOwn(user?.kubelet ?? {}, field) || (field === 'featureGates' && user?.featureGates !== undefined);
  const theirs = structuredClone(Object.fromEntries(Object.entries(config).filter(([field]) => isTheirs(field))));

  const dropIns = Object.entries(user?.dropIns ?? {}).map(([path, given]) => ({ path, ...adaptDropIn(given, user!, setup) }));
  for (const [path, value] of dropIns.flatMap(({ config }) => leavesOf(config))) setProperty(theirs, path, value);
  return {
    config,
    dropIns: Object.fromEntries(dropIns.map(({ path, config }) => [path, config])),
    flags,
    theirs,
    overrides: [...adaptation.overrides(), ...dropIns.flatMap(({ overrides }) => overrides), ...ofFlags],
  };
}

/** What podproof, the profile and the spec set is in the main file, and a drop-in would beat that. */
function adaptDropIn(given: Table, user: NodeConfig, setup: Setup): { config: Table; overrides: Override[] } {
  const adaptation = new Adaptation('kubelet', given);
  adapt(adaptation, {}, user);
  const overrides = adaptation.overrides();
  const { config } = adaptation;
  const { featureGates, ...specsFields } = setup.kubelet ?? {};
  for (const field of Object.keys(specsFields)) delete config[field];
  for (const gate of Object.keys({ ...user.featureGates, ...setup.featureGates, ...(featureGates as Table) }))
    if (isTable(config.featureGates)) delete config.featureGates[gate];
  return { config, overrides };
}

function adapt(adaptation: Adaptation, base: Table, user: NodeConfig): void {
  const { config } = adaptation;
  adaptation.dropWhatCannotStay(user);
  for (const [field, reason] of providersFields(user)) adaptation.override([field], reason, base[field]);
  adaptation.override(['logging', 'verbosity'], VERBOSITY);
  if (isTable(config.logging) && config.logging.format === 'json') adaptation.override(['logging', 'format'], VERBOSITY);
  for (const field of [...BY_SIGNAL, 'kubeReserved', 'systemReserved']) {
    for (const signal of Object.keys(isTable(config[field]) ? config[field] : {}))
      if (DISK_SIGNAL.test(signal)) adaptation.override([field, signal], DISKS);
  }
  for (const [signal, threshold] of Object.entries(base.evictionHard ?? {}))
    adaptation.override(['evictionHard', signal], DISKS, threshold);
  if (Array.isArray(config.enforceNodeAllocatable) && !user.inPlace) {
    const kept = config.enforceNodeAllocatable.filter((scope) => !String(scope).includes('reserved'));
    adaptation.override(['enforceNodeAllocatable'], CGROUPS, kept);
  }
}

/** The feature gates that the user turns off, in a file, the profile or a flag. */
export function gatesOff({ kubelet, dropIns = {}, featureGates, flags = [] }: Partial<NodeConfig> = {}): string[] {
  const ofFlags = flags
    .filter((flag) => flag.startsWith('--feature-gates='))
    .flatMap((flag) => [...flag.matchAll(/(\w+)=(true|false)/g)]);
  const gates = {
    ...Object.fromEntries([kubelet, ...Object.values(dropIns)].flatMap((file) => Object.entries(file?.featureGates ?? {}))),
    ...featureGates,
    ...Object.fromEntries(ofFlags.map(([, gate, on]) => [gate!, on === 'true'])),
  };
  return Object.keys(gates).filter((gate) => gates[gate] === false);
}
