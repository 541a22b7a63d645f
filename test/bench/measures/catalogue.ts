import { headlineOf } from '../../../lib/report/headline.ts';
import { atMost, type Bench, type Measurement } from '../measure.ts';
import { timedRun } from '../podproof.ts';

const CATALOGUE = ['--skip', 'lifecycle'];
const LIMIT_SECONDS = 240;
const KIND_LIMIT = 2.5;

export async function catalogue(bench: Bench): Promise<Measurement> {
  const [native, kind] = [await timedRun(bench, CATALOGUE, 'native'), await timedRun(bench, CATALOGUE, 'kind')];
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
