import { minorOf } from '../agent/versions.ts';
import { ABILITIES, type Ability } from '../node/node.ts';
import type { Setup, PreparedAgent } from '../node/provider.ts';

/** Parts of Kubernetes that older releases lack, each with the first minor in which it is on by default. */
export const FEATURES = {
  'startup-probes': 18,
  'graceful-shutdown': 21,
  'pinned-images': 23,
  'ephemeral-containers': 23,
  'grpc-probes': 24,
  'probe-grace': 25,
  'single-pod-volumes': 27,
  'fast-api-client': 27,
  /** A deleted pod ends as Succeeded or Failed. */
  'last-phase': 27,
  'pull-secret-events': 28,
  sidecars: 29,
  'sandbox-condition': 29,
  'sleep-hooks': 30,
  'sidecar-updates': 32,
  'pod-resize': 33,
  'observed-generation': 34,
  'pod-resources': 34,
  'memory-shrinking': 34,
  /** Until kubernetes#131612, a deferred resize waited for its pod's next sync. */
  'prompt-resize-retry': 34,
  /** With its gate, which is on by default from 1.35. */
  'restart-rules': 34,
  'container-policies': 35,
  'restart-all': 36,
} as const;

type Feature = keyof typeof FEATURES;

const GATES: Partial<Record<Feature, string>> = {
  'startup-probes': 'StartupProbe',
  'probe-grace': 'ProbeTerminationGracePeriod',
  sidecars: 'SidecarContainers',
  'sleep-hooks': 'PodLifecycleSleepAction',
  'graceful-shutdown': 'GracefulNodeShutdown',
  'pod-resize': 'InPlacePodVerticalScaling',
  'pod-resources': 'PodLevelResources',
  'container-policies': 'ContainerRestartRules',
  'restart-all': 'RestartAllContainersOnContainerExits',
};

export type Need = Ability | Feature;

type Host = Pick<PreparedAgent, 'abilities' | 'agent' | 'kubelet' | 'inUse'>;

function isFeature(need: Need): need is Feature {
  return need in FEATURES;
}

/** As a rule the control plane's, since a patched kubelet's version may say nothing. */
export function featureMinorOf({ agent, kubelet }: Pick<PreparedAgent, 'agent' | 'kubelet'>): number | undefined {
  const version = kubelet?.version ?? agent.controlPlane;
  return version === undefined ? undefined : minorOf(version);
}

function isGatedOff({ kubelet }: Host, feature: Feature): boolean {
  return kubelet?.gatesOff?.includes(GATES[feature] ?? '') ?? false;
}

export function meets(prepared: Host, need: Need, setup?: Setup): boolean {
  if (!isFeature(need)) return prepared.abilities.has(need);
  if (setup?.featureGates?.[GATES[need] ?? '']) return true;
  return (featureMinorOf(prepared) ?? Infinity) >= FEATURES[need] && !isGatedOff(prepared, need);
}

/** Why a spec cannot run on this agent, or undefined if it can. */
export function skipReason(
  { needs, apiOnly, setup }: { needs: Need[]; apiOnly?: boolean; setup?: Setup },
  prepared: Host,
  provider: string,
): string | undefined {
  const missing = needs.filter((need) => !meets(prepared, need, setup));
  if (prepared.inUse && (!apiOnly || setup || !missing.every(isFeature)))
    return `It looks at the node past the API, changes its settings, or could harm it, and the ${provider} provider's node is in use.`;
  if (missing.length === 0) return undefined;
  const feature = missing.find(isFeature);
  if (feature && isGatedOff(prepared, feature)) return `It needs ${feature}, and the profile turns ${GATES[feature]} off.`;
  if (feature) return `It needs ${feature}, which came with Kubernetes 1.${FEATURES[feature]}.`;
  const inability = missing.map((ability) => ABILITIES[ability as Ability]).join(', or ');
  return `It needs ${missing.join(' and ')}: with ${prepared.agent.label}, the ${provider} provider cannot ${inability}.`;
}
