import type { Run, SpecResult } from '../results/schema.ts';

/** A line for each way in which a run differs from its baseline, and one for what it fixes of the reference's failures. */
export function changesOf({ results }: Run): string[] {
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
