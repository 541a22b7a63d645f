import { join } from 'node:path';
import { readExploration } from '../../../lib/runner/search/saved.ts';
import { runOfSearch } from '../../../lib/report/search/results.ts';
import { onAgents } from '../clusters.ts';
import { atMost, type Bench, type Measurement, mebibytes } from '../measure.ts';
import { peakRssIn, REPORT_PEAK_RSS } from '../peak-rss.ts';
import { startPodproof } from '../podproof.ts';

const LEAST_PER_HOUR = 3000;
const MOST_GROWTH = 1.15;

async function search(bench: Bench, budget: string) {
  const out = join(bench.scratch, budget);
  const args = ['explore', '--provider', 'native', '--seed', '1', '--budget', budget, '--out', out];
  const { stderr, message } = await startPodproof(bench, args, REPORT_PEAK_RSS);
  const exploration = await readExploration(out);
  if (exploration.interrupted) throw new Error(message);
  return { exploration, peakBytes: peakRssIn(stderr) };
}

export async function explore(bench: Bench): Promise<Measurement> {
  // Warms the cache.
  await onAgents(bench, 'native', [{}], () => Promise.resolve());
  const [short, long] = [await search(bench, '10m'), await search(bench, '40m')];
  const { tally, durationMs } = long.exploration;
  const perHour = Math.round((tally.played * 3_600_000) / durationMs);
  return {
    figures: [
      {
        name: 'New scenarios an hour',
        value: String(perHour),
        target: `at least ${LEAST_PER_HOUR}`,
        met: perHour >= LEAST_PER_HOUR,
      },
      atMost('Peak memory with four times the budget', long.peakBytes / short.peakBytes, MOST_GROWTH),
    ],
    details: [short, long].map(
      ({ exploration, peakBytes }) => `${mebibytes(peakBytes)}. ${runOfSearch(exploration).results.at(-1).checks[0].seen}`,
    ),
    samples: { tally: { ...tally, cells: undefined }, durationMs, peakBytes: [short.peakBytes, long.peakBytes] },
  };
}
