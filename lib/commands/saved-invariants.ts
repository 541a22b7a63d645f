import { invariantNotes, isInvariantNote } from '../invariants/notes.ts';
import { readRecording } from '../recording/file.ts';
import type { SavedRun } from '../report/store/saved-run.ts';
import type { Run } from '../results/schema.ts';

/** The run with notes on what the agent's recordings break of today's invariants, in place of those that it had. */
export async function withInvariants({ run, files }: SavedRun): Promise<Run> {
  const results = [];
  for (const result of run.results) {
    const paths = result.rounds.flatMap(({ side, recording = '' }) => (side === 'agent' && files.get(recording)) || []);
    const found = new Set<string>();
    // The report tells of a recording that cannot be read.
    for (const path of paths) for (const note of await readRecording(path).then(invariantNotes, () => [])) found.add(note);
    results.push(
      paths.length === 0 ? result : { ...result, notes: [...result.notes.filter((note) => !isInvariantNote(note)), ...found] },
    );
  }
  return { ...run, results };
}
