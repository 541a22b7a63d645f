import { createRequire } from 'node:module';
import { UsageError } from '../errors.ts';
import type { Spec } from '../spec/spec.ts';

/** Each spec's seconds on the reference agent, which `npm run docs` takes from a run. */
const SECONDS = createRequire(import.meta.url)('../../suites/durations.json') as Record<string, number | undefined>;
const UNMEASURED_SECONDS = 30;

/** A case shares its node with dozens, so it adds little. */
export function secondsOf(spec: Spec): number {
  return spec.case ? 1 : expectedSeconds(spec.id);
}

export function expectedSeconds(spec: string): number {
  return SECONDS[spec] ?? UNMEASURED_SECONDS;
}

/** Deals specs out, longest first, each to the shard with the least work so far. The order of `specs` does not matter. */
export function planShards(specs: string[], count: number, weigh = expectedSeconds): string[][] {
  if (count > specs.length)
    throw new UsageError(`${count} shards are more than the ${specs.length} specs to run. Give --shard fewer.`);
  const shards = Array.from({ length: count }, () => ({ seconds: 0, specs: [] as string[] }));
  for (const spec of specs.toSorted().sort((a, b) => weigh(b) - weigh(a))) {
    const lightest = shards.reduce((least, shard) => (shard.seconds < least.seconds ? shard : least));
    lightest.specs.push(spec);
    lightest.seconds += weigh(spec);
  }
  return shards.map((shard) => shard.specs.sort());
}
