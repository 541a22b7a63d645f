import { groups } from 'd3-array';
import type { Override, Run, SpecResult } from '../judge/results.ts';

/** A line for each way in which a run differs from its baseline, and one for what it fixes of the reference's failures. */
export function departuresOf({ results }: Run): string[] {
  const line = (lead: string, ids: (result: SpecResult) => string[] | undefined): string[] => {
    const named = results.flatMap((result) => (ids(result)?.length ? [`${result.spec} (${ids(result)!.join(', ')})`] : []));
    return named.length > 0 ? [`${lead}: ${named.join(', ')}.`] : [];
  };
  return [
    ...line("The baseline's entries that have expired", ({ baseline }) => baseline?.expired),
    ...line("Bugs of upstream's that this node did not have when the baseline was written", ({ baseline }) => baseline?.fresh),
    ...line("The baseline's entries that now pass, which podproof baseline removes", ({ baseline }) => baseline?.passing),
    ...line('The agent passes what the reference fails', ({ fixes }) => fixes),
  ];
}

const SENTENCES = {
  accepted: 'The baseline accepts this failure.',
  incomplete: 'The baseline lists this failure, but the rest of the spec was not judged.',
  'no longer run': 'This spec ran when the baseline was written, and is skipped now.',
};

/** What the baseline makes of one result. */
export function baselineSentence({ baseline }: SpecResult): string | undefined {
  if (baseline?.standing) return SENTENCES[baseline.standing];
  if (baseline?.expired.length) return `The baseline's entry for ${baseline.expired.join(' and ')} has expired.`;
  if (baseline?.fresh) return 'Upstream has this bug, but this node did not when the baseline was written.';
  return baseline?.accepted.length ? `The baseline accepts only ${baseline.accepted.join(' and ')}.` : undefined;
}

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
