import { groups } from 'd3-array';
import type { Override, Run } from '../results/schema.ts';

const MOST_NAMED = 12;

/** A line for each way in which what ran differs from the user's node, or was not put to the test. */
export function notJudged({ agent, results, search }: Run): string[] {
  const { overridden = [], notInEffect = [] } = agent?.configuration ?? {};
  const missing = [...new Set(overridden.flatMap((override) => override.missing ?? []))];
  const changed = overridden.filter(({ routine, missing }) => !routine && !missing);
  const skipped = agent?.configuration ? results.filter(({ verdict }) => verdict === 'skipped').map(({ spec }) => spec) : [];
  const line = (lead: string, names: string[]): string[] => (names.length > 0 ? [`${lead}: ${listOf(names)}`] : []);
  const settings = (overrides: Override[]): string[] => [...new Set(overrides.map(({ setting }) => shortName(setting)))];
  return [
    ...(agent?.notes ?? []),
    ...results.flatMap(({ rounds, notes }) => (search && rounds.length === 0 ? notes : [])),
    ...line("Files that are not in the profile's root, so podproof's own or none were used", missing),
    ...line('Settings that the kubelet or containerd does not run with', notInEffect.map(shortName)),
    ...groups(changed, ({ reason }) => reason).flatMap(([reason, alike]) => line(reason, settings(alike))),
    ...line('Specs that were skipped', skipped),
    ...line(
      'Known failures whose cause this provider cannot see, so that another bug would pass for theirs',
      results.filter(({ causeUnseen }) => causeUnseen).map(({ spec }) => spec),
    ),
    ...line(
      'Known failures that may be new to this node, since the baseline lists none. podproof baseline adds them',
      results.filter(({ baseline }) => baseline?.unlisted).map(({ spec }) => spec),
    ),
  ];
}

function listOf(names: string[]): string {
  const more = names.length - MOST_NAMED;
  return [...names.slice(0, MOST_NAMED), ...(more > 0 ? [`and ${more} more in results.json`] : [])].join(', ');
}

/** The name of the CRI's table says nothing, and would fill the line. */
function shortName(setting: string): string {
  return setting.replace(/^containerd\.plugins\.io\.containerd\.(grpc\.v1\.cri|cri\.v1\.\w+)\./, "containerd's ");
}
