import { join } from 'node:path';
import { headlineOf } from '../../../lib/report/headline.ts';
import { onAgents } from '../clusters.ts';
import { atMost, type Bench, type Measurement } from '../measure.ts';
import { finishedRun, startRun } from '../podproof.ts';

const LIMIT_SECONDS = 240;
const KIND_LIMIT = 2.5;

async function timed(bench: Bench, provider: 'native' | 'kind') {
  // Warms the cache.
  await onAgents(bench, provider, [{}], () => Promise.resolve());
  const out = join(bench.scratch, provider);
  const began = performance.now();
  const run = await finishedRun(startRun(bench, [], out, { provider }), out);
  return { run, seconds: (performance.now() - began) / 1000 };
}

export async function catalogue(bench: Bench): Promise<Measurement> {
  const [native, kind] = [await timed(bench, 'native'), await timed(bench, 'kind')];
  const differing = native.run.results.filter(({ verdict }, index) => verdict !== kind.run.results[index]!.verdict);
  return {
    figures: [
      atMost('Wall time of the whole catalogue, natively', native.seconds, LIMIT_SECONDS, ' s'),
      atMost('The same on kind, against natively', kind.seconds / native.seconds, KIND_LIMIT),
    ],
    details: [
      `native: ${headlineOf(native.run)}`,
      `kind, in ${Math.round(kind.seconds)} s: ${headlineOf(kind.run)}`,
      `verdicts that differ: ${differing.map(({ spec }) => spec).join(', ') || 'none'}`,
    ],
    samples: { nativeSeconds: native.seconds, kindSeconds: kind.seconds },
  };
}
