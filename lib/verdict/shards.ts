import { groups, least, max, sum } from 'd3-array';
import type { Run, SpecResult } from '../results/schema.ts';
import { BLANK_RESULT } from './account.ts';
import { outcomeOf, VERDICTS_WORST_FIRST } from './policy.ts';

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
    ...(runs[0]!.search && mergeSearches(runs, results)),
  };
}

function missing(spec: string, reason: string): SpecResult {
  return { ...BLANK_RESULT, spec, title: spec, verdict: 'inconclusive', reason };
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
