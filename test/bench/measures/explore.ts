import { join } from 'node:path';
import { readExploration } from '../../../lib/runner/search/saved.ts';
import { runOfSearch } from '../../../lib/report/search/results.ts';
import { onAgents } from '../clusters.ts';
import { atLeast, atMost, type Bench, type Measurement, mebibytes, onBoth, OUT } from '../measure.ts';
import { peakRssIn } from '../peak-rss.ts';
import { startPodproof } from '../podproof.ts';

const LEAST_PER_HOUR = 6000;
const MOST_OVERRUN = 1.05;
const MOST_GROWTH = 1.15;

async function search(bench: Bench, minutes: number) {
  const budget = `${minutes}m`;
  // Its findings are for reading.
  const out = join(bench.checkout ? bench.scratch : OUT, `search-${budget}`);
  const args = ['explore', '--provider', 'native', '--seed', `${minutes}`, '--budget', budget, '--out', out];
  const { stderr, message, durationMs } = await startPodproof(bench, args);
  const exploration = await readExploration(out);
  if (exploration.interrupted) throw new Error(message);
  return { exploration, peakBytes: peakRssIn(stderr), seconds: durationMs / 1000, minutes };
}

export async function explore(bench: Bench): Promise<Measurement> {
  // Warms the cache.
  await onAgents(bench, 'native', [{}], () => Promise.resolve());
  const [short, theirs] = await onBoth(bench, (each) => search(each, 8));
  const long = await search(bench, 32);
  const perHour = ({ exploration: { tally, durationMs } }): number => (tally.played * 3_600_000) / durationMs;
  const overrun = ({ seconds, minutes }): number => seconds / (60 * minutes);
  return {
    figures: [
      atLeast('New scenarios an hour', perHour(long), LEAST_PER_HOUR),
      atMost('Peak memory with four times the budget', long.peakBytes / short.peakBytes, MOST_GROWTH),
      atMost('Time taken, against the budget', Math.max(overrun(short), overrun(long)), MOST_OVERRUN),
    ],
    details: [
      ...[short, long].map(
        ({ exploration, peakBytes }) => `${mebibytes(peakBytes)}. ${runOfSearch(exploration).results.at(-1).checks[0].seen}`,
      ),
      ...(theirs
        ? [
            `beside the shorter: ${Math.round(perHour(theirs))} an hour, in ${Math.round(theirs.seconds)} s and ${mebibytes(theirs.peakBytes)}`,
          ]
        : []),
    ],
    samples: { perHour: perHour(long), besidePerHour: theirs && perHour(theirs), peakBytes: [short.peakBytes, long.peakBytes] },
  };
}
