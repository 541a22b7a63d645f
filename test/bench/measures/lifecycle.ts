import { headlineOf } from '../../../lib/report/headline.ts';
import { atMost, type Bench, type Measurement } from '../measure.ts';
import { timedRun } from '../podproof.ts';

const LIMIT_SECONDS = 120;

export async function lifecycle(bench: Bench): Promise<Measurement> {
  const { run, seconds } = await timedRun(bench, ['lifecycle'], 'native');
  return {
    figures: [atMost('Wall time of the lifecycle suite, natively', seconds, LIMIT_SECONDS, ' s')],
    details: [headlineOf(run)],
    samples: { seconds },
  };
}
