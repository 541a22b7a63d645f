// Judges a saved run again. Each check keeps its result: only what it is held against changes.
import { mean } from 'd3-array';
import { seconds } from '../moments/explain.ts';
import { failedIds } from '../results/failed-checks.ts';
import type { Run, SpecResult } from '../results/schema.ts';
import { type Baseline, heldIds, isJudgedWhole, underBaseline } from './baseline.ts';
import { NODE_STARTS } from './against-reference.ts';
import { exitCodeOf, exitCodeOfAll, type Policy } from './policy.ts';

export interface Terms extends Policy {
  baseline?: Baseline;
  /** Another saved run, in place of the reference that this one had. */
  reference?: Run;
}

/** What counted against the run still does, unless the terms have a baseline or `--fail-on regression` that says otherwise. */
export function judgeAgain(run: Run, terms: Terms): Run {
  const candidates = [terms.failOn, terms.failOn === 'regression' ? terms.failOn : run.failOn].map((failOn) =>
    onTerms(run, { ...terms, failOn, strict: run.strict === true || terms.strict }),
  );
  return candidates.find((each) => exitCodeOf(each) === exitCodeOfAll(candidates))!;
}

/** Whether the two hold the very same rounds, as a run does with a copy of it, or with one of its shards. */
export function isSameRun(run: Run, other: Run): boolean {
  const playings = ({ results }: Run): Map<string, string> =>
    new Map(
      results
        .filter(({ checks }) => checks.length > 0)
        .map(({ spec, durationMs, checks, samples }) => [spec, JSON.stringify([durationMs, checks, samples])]),
    );
  const [ours, theirs] = [playings(run), playings(other)];
  const common = [...ours.keys()].filter((spec) => theirs.has(spec));
  return common.length > 0 && common.every((spec) => ours.get(spec) === theirs.get(spec));
}

function onTerms(run: Run, { strict, failOn, baseline, reference }: Terms): Run {
  const theirs = new Map(reference?.results.map((result) => [result.spec, result]));
  const isOwnReference = run.agent !== null && JSON.stringify(run.agent) === JSON.stringify(run.reference);
  const results = run.results.map((result) => {
    if (reference) return againstSaved(result, theirs.get(result.spec));
    return isOwnReference && result.verdict === 'fail' ? { ...result, regressions: undefined } : result;
  });
  return {
    ...run,
    strict,
    failOn,
    baseline: baseline?.file,
    ...(reference && { reference: reference.agent }),
    // A spec that was judged then may not drop out unseen.
    required: [
      ...new Set([...(run.required ?? []), ...results.filter((result) => isDropped(result, theirs)).map(({ spec }) => spec)]),
    ],
    results: results.map((result) => (baseline ? underBaseline(result, baseline) : withoutAcceptance(result))),
  };
}

/** Of what the run's own baseline said, only what counts against the result stays. */
function withoutAcceptance({ baseline, ...result }: SpecResult): SpecResult {
  const standing = baseline?.standing === 'accepted' ? undefined : baseline?.standing;
  const counts = standing === 'no longer run' || (standing === undefined && baseline?.expired.length);
  return counts ? { ...result, baseline: { standing, accepted: [], expired: baseline!.expired, passing: [] } } : result;
}

function isDropped({ spec, verdict }: SpecResult, theirs: Map<string, SpecResult>): boolean {
  return verdict === 'skipped' && (theirs.get(spec)?.verdict ?? 'skipped') !== 'skipped';
}

function againstSaved(given: SpecResult, theirs: SpecResult | undefined): SpecResult {
  const ours = { ...given, regressions: undefined, fixes: undefined, referenceSamples: undefined };
  if (ours.comparison !== 'worse') ours.comparison = undefined;
  if (!theirs || theirs.verdict === 'skipped') return { ...ours, notes: [...ours.notes, 'The other run did not run this spec.'] };

  const rounds = ours.rounds.filter(({ side }) => side === 'agent');
  if (rounds.length > 0 && rounds.every(({ notStarted }) => notStarted !== undefined) && theirs.checks.length > 0)
    return { ...ours, regressions: [NODE_STARTS] };

  const failed = failedIds(ours.checks);
  const heldThere = isJudgedWhole(theirs) ? heldIds(theirs) : [];
  const regressions = failed.filter((id) => heldThere.includes(id));
  const areExplained = isJudgedWhole(ours) && failed.every((id) => failedIds(theirs.checks).includes(id));
  const fixes = isJudgedWhole(ours) ? failedIds(theirs.checks).filter((id) => heldIds(ours).includes(id)) : [];
  const hasFailed = ours.verdict === 'fail' || ours.verdict === 'known';
  return {
    ...ours,
    ...(hasFailed && (regressions.length > 0 || areExplained) && { regressions }),
    ...(ours.verdict === 'known' && regressions.length > 0 && { verdict: 'fail', complete: true }),
    ...(fixes.length > 0 && { fixes }),
    notes: [...ours.notes, ...timesOf(ours, theirs)],
  };
}

/** Two runs met different loads, so their times are only shown. */
function timesOf({ samples }: SpecResult, theirs: SpecResult): string[] {
  return Object.entries(samples).flatMap(([name, values]) => {
    const [now, then] = [mean(values), mean(theirs.samples[name] ?? [])];
    return now === undefined || then === undefined
      ? []
      : [
          `The mean of ${name} is ${seconds(now)}, and ${seconds(then)} in the other run. Times from different runs are not judged.`,
        ];
  });
}
