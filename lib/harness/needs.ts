import { minorOf } from '../agent/versions.ts';
import { ABILITIES, type Ability } from '../node/node.ts';
import type { Site } from '../node/provider.ts';

/** Parts of Kubernetes that older releases lack, each with the first minor in which it is on by default. */
export const FEATURES = {
  'startup-probes': 18,
  'pinned-images': 23,
  sidecars: 29,
  'sleep-hooks': 30,
} as const;

type Feature = keyof typeof FEATURES;

export type Need = Ability | Feature;

type Host = Pick<Site, 'abilities' | 'agent'>;

function isFeature(need: Need): need is Feature {
  return need in FEATURES;
}

/** The control plane's version says which features exist, since a patched kubelet's may say nothing. */
export function meets({ abilities, agent: { controlPlane } }: Host, need: Need): boolean {
  if (!isFeature(need)) return abilities.has(need);
  return controlPlane === undefined || minorOf(controlPlane) >= FEATURES[need];
}

/** Why a spec cannot run on this site, or undefined if it can. */
export function skipReason({ needs }: { needs: Need[] }, site: Host, provider: string): string | undefined {
  const missing = needs.filter((need) => !meets(site, need));
  if (missing.length === 0) return undefined;
  const feature = missing.find(isFeature);
  if (feature) return `It needs ${feature}, which came with Kubernetes 1.${FEATURES[feature]}.`;
  const inability = missing.map((ability) => ABILITIES[ability as Ability]).join(', or ');
  return `It needs ${missing.join(' and ')}: with ${site.agent.label}, the ${provider} provider cannot ${inability}.`;
}
