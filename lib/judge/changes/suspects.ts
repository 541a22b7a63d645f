// From the differences of a first playing to the changes that further playings bear out.
import { greatest, groups } from 'd3-array';
import type { Change } from '../results.ts';
import type { Difference } from './differences.ts';
import { distinct, type PairedPod } from './pairing.ts';

/** A difference in fewer pods may be a race that both sides can lose. */
const MANY_PODS = 5;
/** A race that each side loses half of the time comes out the same way in one of 4 playings, and so in one of 256 such trials. */
const REPLAYS_OF_FEW = 4;

/** A field that differed. */
export interface Suspect {
  field: string;
  sightings: (Difference & { pod: PairedPod })[];
  /** How often it must come again, just as it did, to be a change. */
  replays: number;
}

export function suspectsIn(pods: PairedPod[]): Suspect[] {
  const sightings = pods.flatMap((pod) => (pod.differences ?? []).map((difference) => ({ ...difference, pod })));
  return groups(sightings, ({ field }) => field).map(([field, all]) => ({
    field,
    sightings: all,
    replays: distinct(all.map(({ pod }) => pod)).length >= MANY_PODS ? 1 : REPLAYS_OF_FEW,
  }));
}

/** Few and short specs, which between them showed every suspect. */
export function witnessesOf(suspects: Suspect[], secondsOf: (spec: string) => number): string[] {
  const chosen: string[] = [];
  for (let left = suspects; left.length > 0;) {
    const bySpec = groups(
      left.flatMap((suspect) => [...new Set(suspect.sightings.map(({ pod }) => pod.spec))].map((spec) => ({ spec, suspect }))),
      ({ spec }) => spec,
    );
    const [spec, shown] = greatest(bySpec, ([each, all]) => all.length / secondsOf(each))!;
    chosen.push(spec);
    left = left.filter((each) => !shown.some(({ suspect }) => suspect === each));
  }
  return chosen;
}

/** Whether a pod showed the very difference again. Undefined if none of its pods was compared. */
export function recurs({ field, sightings }: Suspect, again: PairedPod[]): boolean | undefined {
  const outcomes = sightings.flatMap(({ pod, agent, reference }) => {
    const differences = again.find((each) => each.spec === pod.spec && each.agent.key === pod.agent.key)?.differences;
    return differences
      ? [differences.some((each) => each.field === field && each.agent === agent && each.reference === reference)]
      : [];
  });
  return outcomes.length === 0 ? undefined : outcomes.includes(true);
}

export function changeOf({ field, sightings }: Suspect): Change {
  const variants = groups(sightings, ({ agent, reference }) => `${agent}\n${reference}`).map(([, all]) => all);
  const [{ agent, reference, pod }] = greatest(variants, (all) => all.length)! as [Suspect['sightings'][number]];
  return {
    field,
    agent,
    reference,
    ...(variants.length > 1 && { variants: variants.length }),
    pods: distinct(sightings.map((each) => each.pod)).map((each) => each.agent.name),
    example: {
      spec: pod.spec,
      agent: { pod: pod.agent.name, recording: pod.recordings.agent },
      reference: { pod: pod.reference.name, recording: pod.recordings.reference },
    },
  };
}
