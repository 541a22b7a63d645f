import { max } from 'd3-array';
import type { Run, SpecResult } from '../results/schema.ts';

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
  };
}

function missing(spec: string, reason: string): SpecResult {
  const texts = { title: spec, story: '', upstream: '', remedy: '', reproduce: '' };
  const nothing = { durationMs: 0, checks: [], samples: {}, settings: {}, notes: [], faults: [], rounds: [] };
  return { spec, ...texts, verdict: 'inconclusive', reason, ...nothing };
}
