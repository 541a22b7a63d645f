import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from 'd3-array';
import QuickLRU from 'quick-lru';
import type { Entry } from '../../recording/entry.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { printableLine } from '../../report/printable.ts';
import { runOfSearch } from '../../report/search/results.ts';
import { readExploration } from '../../runner/search/saved.ts';
import { FINDINGS_FILE } from '../../report/store/files.ts';
import type { AgentReport, Round, Run, SpecResult } from '../../judge/results.ts';
import { readInputs } from '../../report/store/saved-inputs.ts';
import type { SavedRun } from '../../report/store/saved-run.ts';
import { joinShards } from '../../report/store/shards.ts';
import { loadCatalogue } from '../../spec/catalogue/catalogue.ts';
import { historyOf } from '../../recording/history/history.ts';
import { type Violation, violationsIn } from '../../judge/invariants/invariants.ts';
import { readRecording } from '../../recording/file.ts';
import { entriesOf } from '../../recording/recording.ts';
import { causesIn, readTraces } from '../../runner/causes.ts';
import { type Spec, spec as specOf } from '../../spec/spec.ts';
import type { RoundOutcome } from '../../judge/verdict/inputs.ts';
import { withInvariants } from '../../judge/verdict/saved.ts';

/** One run of `podproof run`, from its folder or from those of its shards. */
export async function readOneRun(dirs: string[]): Promise<SavedRun> {
  const { saved, problems, unread } = await readInputs(dirs);
  if (unread.length > 0 || saved.length === 0) throw new UsageError(problems.join('\n') || `${dirs.join(', ')} holds no run.`);
  const [first, ...others] = joinShards(saved).saved;
  if (others.length > 0 || first!.run.command !== 'run')
    throw new UsageError(`${dirs.join(', ')} must hold one run of podproof run, or its shards.`);
  return first!;
}

/** The findings of these folders as one run, if each holds a search. */
export async function readSearches(dirs: string[]): Promise<Run | undefined> {
  if (!dirs.every((dir) => existsSync(join(dir, FINDINGS_FILE)))) return undefined;
  const runs = await Promise.all(dirs.map(async (dir) => runOfSearch(await readExploration(dir))));
  const search = { ...runs[0]!.search!, played: sum(runs, (run) => run.search!.played) };
  return { ...runs[0]!, shard: undefined, search, results: runs.flatMap(({ results }) => results) };
}

/** The run under today's invariants. */
export async function underInvariants({ run, files }: SavedRun): Promise<Run> {
  const catalogue = await loadCatalogue();
  const results = [];
  for (const result of run.results) {
    const known = catalogue.find(({ id }) => id === result.spec);
    // What the bug of a user's own spec breaks is not saved, so only its passes are looked at again.
    const isOpen = run.agent && (known !== undefined || result.verdict === 'pass');
    const spec = known ?? specOf({ id: result.spec, title: result.title }, () => Promise.resolve());
    const outcomes = [];
    for (const round of isOpen ? result.rounds : []) outcomes.push(await outcomeOf(spec, result, round, run.agent!, files));
    results.push(withInvariants(result, spec, outcomes.flat()));
  }
  return { ...run, results };
}

async function outcomeOf(
  spec: Spec,
  { checks }: SpecResult,
  round: Round,
  agent: AgentReport,
  files: SavedRun['files'],
): Promise<RoundOutcome[]> {
  const file = round.side === 'agent' && files.get(round.recording ?? '');
  const { entries, violations } = await lastRead(file || '');
  const broken = violations.filter(({ pod }) => !pod || (round.pods?.includes(pod) ?? true));
  if (broken.length === 0) return [];
  const logs = round.logs.flatMap((path) => files.get(path) ?? []);
  const causes = await causesIn(await readTraces(entries, logs), spec, agent);
  const blind = entriesOf(entries, 'cri').length === 0;
  return [{ round, agent, checks, broken, causes, blind, standing: [], samples: {}, partialSamples: [], notes: [], faults: [] }];
}

const read = new QuickLRU<string, { entries: Entry[]; violations: Violation[] }>({ maxSize: 4 });

/** Dozens of cases have one recording. */
async function lastRead(file: string): Promise<{ entries: Entry[]; violations: Violation[] }> {
  if (!read.has(file)) {
    const entries = await readRecording(file).catch((error: unknown) => {
      if (file) console.error(`podproof: The invariants were not checked again. ${printableLine(messageOf(error))}`);
      return [];
    });
    read.set(file, { entries, violations: violationsIn(historyOf(entries)) });
  }
  return read.get(file)!;
}
