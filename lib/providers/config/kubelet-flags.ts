// The flags of a user's kubelet, under the same rules as the fields of its configuration.
import type { NodeConfig } from '../../agent/agent.ts';
import { isFlagOf, partsOf } from '../../agent/known/kubelet.ts';
import { flagValue } from '../../agent/node-files.ts';
import type { Setup } from '../../node/provider.ts';
import type { Override } from '../../judge/results.ts';
import { fullImageName } from '../../node/images/node-images.ts';
import { isCredential } from './adaptation.ts';
import { sandboxImageIn } from './containerd-layout.ts';
import { CREDENTIAL_PROVIDER_FLAGS, DISK_SIGNAL, PROVIDERS_FLAGS, providersFields } from './kubelet-rules.ts';
import { isAmong, isMirrored, type Objection, objectionToPaths } from './paths.ts';
import { CGROUPS, DISKS, LEFT_OUT, MAY_BE_SECRET, NOT_IN_ROOT, overrideOf } from './reasons.ts';

export function adaptFlags(user: NodeConfig | undefined, setup: Setup): { flags: string[]; overrides: Override[] } {
  // A flag would beat the spec's field, which its result lists among the settings changed. Feature gates are merged.
  const specsFields = Object.keys(setup.kubelet ?? {}).filter((field) => field !== 'featureGates');
  const flags: string[] = [];
  const overrides: Override[] = [];
  for (const flag of user?.flags ?? []) {
    const [name, value] = partsOf(flag);
    const { reason, rest, missing } = objectionTo(name, value, user!) ?? {};
    if (reason) overrides.push(overrideOf(`kubelet --${name}`, reason, missing));
    if (specsFields.some((field) => isFlagOf(field, name))) continue;
    if (!reason) flags.push(flag);
    else if (rest?.length) flags.push(`--${name}=${rest.join()}`);
  }
  return { flags, overrides };
}

function objectionTo(flag: string, value: string, user: NodeConfig): Objection | undefined {
  if (user.leaveOut?.includes(`--${flag}`)) return { reason: LEFT_OUT };
  if (flag === 'config' && !user.kubelet)
    return isAmong(user.absent, value) ? undefined : { reason: NOT_IN_ROOT, missing: [value] };
  const reason =
    Object.keys(PROVIDERS_FLAGS).find((each) => PROVIDERS_FLAGS[each]!.includes(flag)) ??
    providersFields(user).find(([field]) => isFlagOf(field, flag))?.[1];
  if (reason) return { reason };
  const ofPaths = objectionToPaths([flag], value, user);
  if (ofPaths) return ofPaths;
  const isAlone = CREDENTIAL_PROVIDER_FLAGS.some((each) => !isMirrored(user, flagValue(user.flags, each) ?? value));
  if (CREDENTIAL_PROVIDER_FLAGS.includes(flag) && isAlone) return { reason: NOT_IN_ROOT };
  if (isCredential(flag, value)) return { reason: MAY_BE_SECRET };
  if (user.inPlace && ['pod-infra-container-image', 'enforce-node-allocatable'].includes(flag)) return undefined;
  if (flag === 'pod-infra-container-image') {
    const named = [user.containerd ?? {}, ...Object.values(user.imports ?? {})].map(sandboxImageIn).findLast(Boolean);
    // A flag that disagrees with their own config.toml is a flaw of their node, and stays.
    const isRenamed = !named || (value.includes('@') && fullImageName(value) === fullImageName(named));
    return isRenamed ? { reason: 'The pause image has another name on this node' } : undefined;
  }
  const [unwanted, why] = flag === 'enforce-node-allocatable' ? [/reserved/, CGROUPS] : [DISK_SIGNAL, DISKS];
  const rest = value.split(',').filter((entry) => !unwanted.test(entry));
  return unwanted.test(value) ? { reason: why, rest } : undefined;
}
