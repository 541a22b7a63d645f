import type { Run } from '../../../lib/judge/results.ts';
import { headlineOf } from '../../../lib/report/headline.ts';
import { atLeast, atMost, type Bench, type Figure, type Measurement, mebibytes, MIB, onBoth } from '../measure.ts';
import { catalogueOf, timedRun } from '../podproof.ts';

const LIMIT_SECONDS = 180;
const SPEED_UP = 1.5;
const KIND_LIMIT = 2;
const LIMIT_MIB = 400;

const memoryOf = (peakBytes: number): Figure => atMost("podproof's own peak memory", peakBytes / MIB, LIMIT_MIB, ' MiB');

function differing(one: Run, other: Run): string {
  const verdicts = new Map(other.results.map(({ spec, verdict }) => [spec, verdict]));
  const specs = one.results.flatMap(({ spec, verdict }) => ((verdicts.get(spec) ?? verdict) === verdict ? [] : spec));
  return `verdicts that differ: ${specs.join(', ') || 'none'}`;
}

export async function catalogue(bench: Bench): Promise<Measurement> {
  const [ours, theirs] = await onBoth(bench, (each) => timedRun(each, catalogueOf(each), 'native'));
  return {
    figures: [
      atMost('Wall time of the whole catalogue, natively', ours.seconds, LIMIT_SECONDS, ' s'),
      ...(theirs ? [atLeast('Its speed, against the commit beside it', theirs.seconds / ours.seconds, SPEED_UP)] : []),
      memoryOf(ours.peakBytes),
    ],
    details: [
      headlineOf(ours.run),
      ...(theirs
        ? [
            `beside it, in ${Math.round(theirs.seconds)} s and ${mebibytes(theirs.peakBytes)}: ${headlineOf(theirs.run)}`,
            differing(ours.run, theirs.run),
          ]
        : []),
    ],
    samples: { seconds: ours.seconds, peakBytes: ours.peakBytes, besideSeconds: theirs?.seconds },
  };
}

export async function kind(bench: Bench): Promise<Measurement> {
  const [native, onKind] = [
    await timedRun(bench, catalogueOf(bench), 'native'),
    await timedRun(bench, catalogueOf(bench), 'kind'),
  ];
  return {
    figures: [atMost('Wall time of the catalogue on kind, against natively', onKind.seconds / native.seconds, KIND_LIMIT)],
    details: [`in ${Math.round(onKind.seconds)} s: ${headlineOf(onKind.run)}`, differing(native.run, onKind.run)],
    samples: { nativeSeconds: native.seconds, kindSeconds: onKind.seconds },
  };
}

export async function everything(bench: Bench): Promise<Measurement> {
  const { run, seconds, peakBytes } = await timedRun(bench, [], 'native');
  return {
    figures: [atMost('Wall time of all that podproof run plays, natively', seconds, LIMIT_SECONDS, ' s'), memoryOf(peakBytes)],
    details: [headlineOf(run)],
    samples: { seconds, peakBytes },
  };
}
