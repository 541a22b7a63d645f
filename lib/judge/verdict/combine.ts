import { groups, least, max, sum } from 'd3-array';
import { heldIds, isJudgedWhole } from './baseline.ts';
import { outcomeOf, type Policy, VERDICTS_WORST_FIRST } from './policy.ts';
import type { Run, SpecResult, Verdict } from '../results.ts';
import { worstOfEach } from './round.ts';
import { BLANK_RESULT } from './account.ts';

/** One result for several runs of a spec. The worst speaks for them, so repeating never hides a failure. */
export function combineRepeats(results: SpecResult[], policy?: Policy): SpecResult {
  const rank = (verdict: Verdict): number => VERDICTS_WORST_FIRST.indexOf(verdict);
  const worst = results.toSorted(
    (a, b) => rank(outcomeOf(a, policy)) - rank(outcomeOf(b, policy)) || rank(a.verdict) - rank(b.verdict),
  )[0]!;
  if (results.length === 1 || worst.verdict === 'skipped') return worst;
  const verdicts = results.map(({ verdict }) => verdict);
  const commonest = Math.max(...VERDICTS_WORST_FIRST.map((verdict) => verdicts.filter((each) => each === verdict).length));
  const regressions = results.flatMap((result) => result.regressions ?? []);
  return {
    ...worst,
    // A side of a proof that did not hold must show the run in which it did not.
    checks: worst.proof ? worst.checks : worstOfEach([worst, ...results].flatMap(({ checks }) => checks)),
    ...(regressions.length > 0 && { regressions: [...new Set(regressions)] }),
    ...(worst.verdict === 'fail' && { complete: results.every(isJudgedWhole) }),
    ...(worst.fixes && { fixes: worst.fixes.filter((id) => results.every((result) => heldIds(result).includes(id))) }),
    durationMs: results.reduce((sum, { durationMs }) => sum + durationMs, 0),
    rounds: results.flatMap(({ rounds }) => rounds),
    repeats: { verdicts, flakeRate: (verdicts.length - commonest) / verdicts.length },
  };
}

/** One run of its shards, in the plan's order. A spec that its shard does not account for is inconclusive. */
export function mergeShards(plan: string[][], shards: (Run | undefined)[]): Run {
  const runs = shards.filter((run) => run !== undefined);
  const starts = runs.map(({ startedAt }) => Date.parse(startedAt));
  const ends = runs.map(({ startedAt, durationMs }) => Date.parse(startedAt) + durationMs);
  const results = plan.flatMap((specs, place) => {
    const given = shards[place]?.results ?? [];
    const reason = `Shard ${place + 1} of ${plan.length} ${shards[place] ? 'has no result for it' : 'is missing'}.`;
    return [...given, ...specs.filter((id) => !given.some(({ spec }) => spec === id)).map((id) => missing(id, reason))];
  });
  return {
    ...runs[0]!,
    shard: undefined,
    startedAt: new Date(Math.min(...starts)).toISOString(),
    durationMs: Math.max(...ends) - Math.min(...starts),
    interrupted: runs.some(({ interrupted }) => interrupted),
    timeScale: max(runs, ({ timeScale }) => timeScale),
    required: runs.flatMap(({ required = [] }) => required),
    results,
    ...(runs.some(({ changes }) => changes) && mergeChanges(runs)),
    ...(runs[0]!.search && mergeSearches(runs, results)),
  };
}

function missing(spec: string, reason: string): SpecResult {
  return { ...BLANK_RESULT, spec, title: spec, verdict: 'inconclusive', reason };
}

function mergeChanges(runs: Run[]): Pick<Run, 'changes' | 'compared'> {
  const parts = runs.flatMap(({ compared }) => compared ?? []);
  const fields = (kind: 'varied' | 'unsure'): string[] => [...new Set(parts.flatMap((part) => part[kind]))];
  return {
    changes: groups(
      runs.flatMap(({ changes = [] }) => changes),
      ({ field }) => field,
    ).map(([, all]) => ({ ...all[0]!, pods: all.flatMap(({ pods }) => pods) })),
    compared: {
      pods: sum(parts, ({ pods }) => pods),
      outOf: sum(parts, ({ outOf }) => outOf),
      varied: fields('varied'),
      unsure: fields('unsure'),
    },
  };
}

/** Two shards of a search may come upon the same finding. The worse of them stands for both. */
function mergeSearches(runs: Run[], results: SpecResult[]): Pick<Run, 'search' | 'results'> {
  const searches = runs.flatMap(({ search }) => search ?? []);
  const cells = groups(
    searches.flatMap((search) => search.cells),
    ({ step, fault }) => `${step} ${fault}`,
  ).map(([, all]) => ({ ...all[0]!, played: sum(all, ({ played }) => played), suspects: sum(all, ({ suspects }) => suspects) }));
  return {
    search: { ...searches[0]!, played: sum(searches, ({ played }) => played), cells },
    results: groups(results, ({ spec }) => spec).map(([, all]) =>
      least(all, (each) => VERDICTS_WORST_FIRST.indexOf(outcomeOf(each)))!,
    ),
  };
}
