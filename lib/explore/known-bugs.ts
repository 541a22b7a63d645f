import { loadCatalogue } from '../catalogue/catalogue.ts';
import type { Violation } from '../invariants/invariants.ts';
import type { Traces } from '../moments/signature.ts';
import type { Spec } from '../spec/spec.ts';

/** The spec whose bug breaks this invariant, and whose cause shows in the traces of a node that played one scenario. */
export async function knownBugIn(traces: Traces, { invariant, pod }: Violation): Promise<Spec | undefined> {
  const isOwn = (sighting: { pod?: string }): boolean => pod === undefined || (sighting.pod ?? pod) === pod;
  return (await loadCatalogue()).find(
    ({ breaks, signature }) => breaks?.includes(invariant) && signature?.find(traces).some(isOwn),
  );
}
