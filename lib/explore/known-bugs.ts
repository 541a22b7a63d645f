import { loadCatalogue } from '../catalogue/catalogue.ts';
import type { Violation } from '../invariants/invariants.ts';
import type { Traces } from '../moments/signature.ts';
import type { Entry } from '../recording/entry.ts';
import type { Spec } from '../spec/spec.ts';

let catalogue: Promise<Spec[]> | undefined;

/** `resembles` is the spec whose signature shows for the same pod. It tells apart two causes that break an invariant alike. */
export type Offence = Violation & { resembles?: string };

/** The logs of a node do not say which of its pods a line is about, so only the recording is asked. */
export async function offenceOf(violation: Violation, entries: readonly Entry[]): Promise<Offence> {
  const own = entries.filter((entry) => entry.kind !== 'pod' || entry.pod.metadata?.name === violation.pod);
  return { ...violation, resembles: (await suspectedBugsIn({ entries: own, logs: {} }, violation))[0]?.id };
}

/** The specs whose bug breaks this invariant, and whose cause shows in the traces of a node that played one scenario. */
export async function suspectedBugsIn(traces: Traces, { invariant, pod }: Violation): Promise<Spec[]> {
  const isOwn = (sighting: { pod?: string }): boolean => pod === undefined || (sighting.pod ?? pod) === pod;
  return (await (catalogue ??= loadCatalogue())).filter(
    ({ breaks, signature }) => breaks?.includes(invariant) && signature?.find(traces).some(isOwn),
  );
}
