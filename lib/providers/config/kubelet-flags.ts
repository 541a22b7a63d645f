// The flags of a user's kubelet, under the same rules as the fields of its configuration.
import type { NodeConfig } from '../../agent/agent.ts';
import type { Setup } from '../../node/provider.ts';
import type { Override } from '../../results/schema.ts';
import { fullImageName } from '../node-images.ts';
import { IS_A_PATH, isCredential, isPath, MAY_BE_SECRET, type Table } from './adaptation.ts';
import { sandboxImageIn } from './containerd-config.ts';
import { DISK_SIGNAL, DISKS, PROVIDERS_FIELDS, PROVIDERS_FLAGS, RESERVED_CGROUPS } from './kubelet-rules.ts';

export function adaptFlags(user: NodeConfig | undefined, setup: Setup): { flags: string[]; overrides: Override[] } {
  // A flag would beat the spec's field, which its result lists among the settings changed. Feature gates are merged.
  const specsFields = Object.keys(setup.kubelet ?? {}).filter((field) => field !== 'featureGates');
  const flags: string[] = [];
  const overrides: Override[] = [];
  for (const flag of user?.flags ?? []) {
    const [, name = '', value = ''] = /^--([^=]*)=?(.*)$/s.exec(flag) ?? [];
    const { reason, rest } = objectionTo(name, value, user?.containerd) ?? {};
    if (reason) overrides.push({ setting: `kubelet --${name}`, reason });
    if (specsFields.some((field) => isFlagOf(field, name))) continue;
    if (!reason) flags.push(flag);
    else if (rest) flags.push(`--${name}=${rest}`);
  }
  return { flags, overrides };
}

/** `rest` is the part of a list that can stay. */
function objectionTo(flag: string, value: string, containerd: Table | undefined): { reason: string; rest?: string } | undefined {
  const reason =
    Object.keys(PROVIDERS_FLAGS).find((each) => PROVIDERS_FLAGS[each]!.includes(flag)) ??
    Object.keys(PROVIDERS_FIELDS).find((each) => PROVIDERS_FIELDS[each]!.some((field) => isFlagOf(field, flag)));
  if (reason) return { reason };
  if (isPath(value)) return { reason: IS_A_PATH };
  if (isCredential(flag, value)) return { reason: MAY_BE_SECRET };
  if (flag === 'pod-infra-container-image') {
    const named = containerd && sandboxImageIn(containerd);
    // A flag that disagrees with their own config.toml is a flaw of their node, and stays.
    const isRenamed = !named || (value.includes('@') && fullImageName(value) === fullImageName(named));
    return isRenamed ? { reason: 'The pause image has another name on this node' } : undefined;
  }
  const [unwanted, why] = flag === 'enforce-node-allocatable' ? [/reserved/, RESERVED_CGROUPS] : [DISK_SIGNAL, DISKS];
  const rest = value.split(',').filter((entry) => !unwanted.test(entry));
  return unwanted.test(value) ? { reason: why, rest: rest.join() } : undefined;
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
