import { relative } from 'node:path';
import { loadCatalogue } from '../catalogue/catalogue.ts';
import type { RunFolder } from '../report/store/run-folder.ts';
import { isKnownOn } from '../verdict/known.ts';
import type { BatchResult } from './batch.ts';
import type { Confirmed } from './findings.ts';
import type { Offence } from './known-bugs.ts';

/** A finding for each safety rule that a saved recording breaks. One recording proves that, so none waits to be played again. */
export async function firstSightingsIn(
  { outcomes, ofNode, saved, agent }: BatchResult,
  folder: Pick<RunFolder, 'dir'>,
): Promise<[Offence, Confirmed][]> {
  if (!saved || !agent) return [];
  const catalogue = await loadCatalogue();
  const files = { recording: `${saved.path}/recording.jsonl`, logs: saved.logFiles.map((file) => relative(folder.dir, file)) };
  return [...outcomes, { ...outcomes[0]!, violations: ofNode }].flatMap(({ scenario, violations }) =>
    violations
      .filter(({ late }) => !late)
      .map((violation): [Offence, Confirmed] => {
        const { invariant, how, seen, pod, resembles } = violation;
        const spec = catalogue.find(({ id }) => id === resembles);
        const bug = spec && { knownSpec: spec.id, upstream: spec.upstream, ...(!isKnownOn(spec, agent) && { counts: true }) };
        return [violation, { invariant, how, seen, scenario, once: { pod }, ...bug, ...files }];
      }),
  );
}
