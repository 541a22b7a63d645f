// Judges a saved run again. Each check keeps its result: the invariants, and what it is held against, may have changed.
import { mean } from 'd3-array';
import { seconds } from '../../recording/explain.ts';
import { failedChecks, failedIds } from '../result-queries.ts';
import type { CheckResult, Run, SpecResult } from '../results.ts';
import { type Baseline, heldIds, isJudgedWhole, underBaseline } from './baseline.ts';
import { NODE_STARTS, sortFailures } from './against-reference.ts';
import { adviceOn } from './blame.ts';
import { causesOf, invariantChecks } from './causes.ts';
import type { RoundOutcome, SpecTerms } from './inputs.ts';
import { knownChecks } from './known.ts';
import { worstOfEach } from './round.ts';
import { exitCodeOf, exitCodeOfAll, isRelative, type Policy } from './policy.ts';
import { COMPARISON, underChangeGate } from '../changes/result.ts';

export interface Terms extends Policy {
  baseline?: Baseline;
  /** Another saved run, in place of the reference that this one had. */
  reference?: Run;
}

/** What counted against the run still does, unless the terms have a baseline or `--fail-on regression` that says otherwise. */
export function judgeAgain(run: Run, terms: Terms): Run {
  const candidates = [terms.failOn, isRelative(terms.failOn) ? terms.failOn : run.failOn].map((failOn) =>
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

function onTerms(saved: Run, { strict, failOn, baseline, reference }: Terms): Run {
  // Nothing of another run can be played again, so no change is known against it.
  const run = reference ? { ...saved, changes: undefined, compared: undefined } : saved;
  const theirs = new Map(reference?.results.map((result) => [result.spec, result]));
  const isOwnReference = run.agent !== null && JSON.stringify(run.agent) === JSON.stringify(run.reference);
  const results = (failOn === 'change' ? underChangeGate(run) : run.results).map((result) => {
    if (result.spec === COMPARISON) return result;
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
  const { expired = [], fresh } = baseline ?? {};
  const counts = standing === 'no longer run' || (standing === undefined && (expired.length > 0 || fresh !== undefined));
  return counts ? { ...result, baseline: { standing, accepted: [], expired, passing: [], fresh } } : result;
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

  const checksOf = (result: SpecResult): CheckResult[] =>
    result.checks.map((check) => (check.verdict === 'fail' ? { ...check, causes: causesOf(result, check) } : check));
  const { regressed, unexplained } = sortFailures(failedChecks(checksOf(ours)), [
    { checks: checksOf(theirs), isWhole: isJudgedWhole(theirs) },
  ]);
  // A known bug breaks an invariant only in some rounds.
  const regressions = regressed.filter((id) => ours.verdict !== 'known' || !isByOtherSpec(ours, id));
  const areExplained = isJudgedWhole(ours) && unexplained.length === 0;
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

function isByOtherSpec({ spec, checks }: SpecResult, id: string): boolean {
  return checks.some((check) => check.id === id && check.causes?.includes(spec) === false);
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

/** A saved result with what its recordings break of today's invariants. That can only make it worse. */
export function withInvariants(result: SpecResult, spec: SpecTerms, rounds: RoundOutcome[]): SpecResult {
  const found = rounds.flatMap((outcome) => {
    const known = knownChecks(spec, outcome);
    return failedChecks(invariantChecks(spec, outcome)).map((check) => ({ check, isKnown: known.includes(check.id) }));
  });
  const news = found.filter(({ check }) => !failedIds(result.checks).includes(check.id));
  if (news.length === 0) return result;
  const checks = worstOfEach([...result.checks, ...news.map(({ check }) => check)]);
  const worse = { ...result, checks, ...(result.verdict === 'pass' && { ...adviceOn(spec, rounds, checks), news: undefined }) };
  if (news.every(({ isKnown }) => isKnown)) return result.verdict === 'pass' ? { ...worse, verdict: 'known' } : worse;
  const regressions = result.regressions?.length ? result.regressions : undefined;
  return { ...worse, verdict: 'fail', complete: isJudgedWhole(result), regressions };
}
