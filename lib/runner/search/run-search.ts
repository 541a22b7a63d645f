import { createHash, randomInt } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../../errors.ts';
import type { PreparedAgent } from '../../node/provider.ts';
import { FINDINGS_FILE, REPORT_FILES } from '../../report/store/files.ts';
import { OutputFolder } from '../../report/store/output-folder.ts';
import { duration } from '../../report/wording.ts';
import { writeFinalResults } from '../../report/write-reports.ts';
import type { Run } from '../../judge/results.ts';
import type { AgentPair } from '../agent-pair.ts';
import type { Environment } from '../session.ts';
import { BASIC_NEEDS, scenarioName } from '../../spec/scenarios/scenario.ts';
import { isKnownOn } from '../../judge/verdict/known.ts';
import { loadCases, loadCatalogue } from '../../spec/catalogue/catalogue.ts';
import { skipReason } from '../../spec/needs.ts';
import type { Baseline } from '../../judge/verdict/baseline.ts';
import type { Exploration, Finding } from '../../report/search/findings.ts';
import { findingsOf, Triage } from './triage.ts';
import { runOfSearch, saysTooLittle } from '../../report/search/results.ts';
import { PROGRESS_FILE, type Resumable, writeFindings, writeProgress } from './saved.ts';
import { Search } from './search.ts';
import type { Shape } from '../../spec/scenarios/shapes.ts';

const SAVE_EVERY_MS = 30_000;
/** With less, the lifecycle suite would leave too little for scenarios. */
const LEAST_FOR_CASES_MS = 300_000;
const MAX_SEED = 1_000_000;
/** A node that plays scenarios mostly waits, more so than one that runs a spec. */
const NODES_PER_JOB = 2;

export interface SearchOptions {
  /** In milliseconds. */
  budget: number;
  seed?: number;
  shard?: { index: number; count: number };
  jobs?: number;
  out: string;
  /** The search to go on with. */
  earlier?: Resumable;
  accepting?: Baseline;
  failOn?: 'any' | 'change';
  /** Those of the user's workloads. */
  shapes?: Shape[];
}

/** Searches for one budget, and keeps its folder up to date. `present` gets the results before the last reports are written. */
export async function runSearch(
  environment: Environment,
  pair: AgentPair,
  options: SearchOptions,
  present: (run: Run) => void,
): Promise<Run> {
  const { out, earlier } = options;
  const skip = skipReason({ needs: BASIC_NEEDS }, pair.agent, pair.provider);
  if (skip !== undefined) throw new UsageError(`This agent cannot be explored. ${skip}`);
  if (earlier && earlier.agent !== checksumOf(pair.agent))
    throw new UsageError(`The search in ${out} was of another agent. Give the same flags as then, or leave out --resume.`);
  const folder = await (earlier ? OutputFolder.amend(out, filesOf(earlier)) : OutputFolder.open(out));
  try {
    const run = await search(environment, pair, folder, options);
    present(run);
    await writeFinalResults(folder, run, false);
    return run;
  } finally {
    await folder.close();
  }
}

/** A kind node boots for so long that several would be let in before the first one's pods load the machine. */
function defaultJobsOn({ name, defaultJobs }: Environment['provider']): number {
  return name === 'native' ? defaultJobs * NODES_PER_JOB : Math.min(defaultJobs, Math.ceil(availableParallelism() / 2));
}

function checksumOf({ identity }: PreparedAgent): string {
  return createHash('sha256').update(identity).digest('hex');
}

/** Those that a resumed search writes again. */
function filesOf({ cases }: Resumable): string[] {
  const findings = findingsOf(new Triage(cases).confirmed);
  return [
    PROGRESS_FILE,
    FINDINGS_FILE,
    ...Object.values(REPORT_FILES),
    ...findings.flatMap(({ spec, bugReport }) => [spec, bugReport]),
  ];
}

function newsOf({ knownSpec, counts, invariant, how, scenario }: Finding): string {
  const bug = knownSpec ? `the ${counts ? '' : 'known '}bug of ${knownSpec}, which broke ` : '';
  return `Found ${bug}${invariant}: ${how}, in "${scenarioName(scenario)}"`;
}

async function search(
  { provider, progress, signal }: Environment,
  { agent, reference, ...pair }: AgentPair,
  folder: OutputFolder,
  { earlier, accepting: baseline, ...options }: SearchOptions,
): Promise<Run> {
  const { seed = randomInt(MAX_SEED), shard } = earlier ?? options;
  const { budget, jobs = defaultJobsOn(provider) } = options;
  const began = Date.now();
  progress.line(`Seed: ${seed}`);
  const catalogue = await loadCatalogue();
  const isOwed = !earlier?.opening || saysTooLittle(earlier.opening);
  const opens = isOwed && budget >= LEAST_FOR_CASES_MS && !options.shapes && (shard?.index ?? 1) === 1;
  const running: Search = new Search(
    {
      isKnown: (id) => catalogue.some((spec) => spec.id === id && isKnownOn(spec, running.agent)),
      ...{ agent, reference, folder, jobs, signal, seed, shard, shapes: options.shapes },
      cases: opens ? await loadCases() : [],
      commandFor: pair.commandFor,
      onFailure: (words) => progress.line(`A case failed. ${words}`),
    },
    earlier,
  );
  const { tally, triage, planner, nodeLimit } = running;
  const commandFor = ({ spec }: Finding): string => pair.commandFor(['run', join(options.out, spec)]);
  const save = async (isOver: boolean): Promise<Run> => {
    const startedAt = earlier?.startedAt ?? new Date(began).toISOString();
    const head = {
      schemaVersion: 1,
      seed,
      shard,
      startedAt,
      durationMs: (earlier?.durationMs ?? 0) + Date.now() - began,
    } as const;
    const saved = running.save();
    const exploration: Exploration = {
      ...head,
      opening: saved.opening,
      differences: saved.differences,
      gatesChanges: options.failOn === 'change' || undefined,
      provider: provider.name,
      agent: running.agent,
      reference: reference?.identity === agent.identity ? running.agent : (reference?.agent ?? null),
      interrupted: !isOver || signal.aborted,
      baseline: baseline?.file,
      tally,
      orders: planner.ordersSeen,
      findings: findingsOf(triage.confirmed),
      unconfirmed: [...triage.unconfirmed, ...(isOver ? triage.owed : [])],
    };
    const run = runOfSearch(exploration, commandFor, baseline);
    await writeProgress(folder, exploration, run, { ...head, agent: checksumOf(agent), ...saved });
    if (isOver) await writeFindings(folder, exploration, commandFor);
    return run;
  };
  let savedAt = 0;
  const told = new Set(findingsOf(triage.confirmed).map(({ id }) => id));
  await running.run(budget, async () => {
    for (const finding of findingsOf(triage.confirmed).filter(({ id }) => !told.has(id))) {
      told.add(finding.id);
      progress.line(newsOf(finding));
    }
    progress.update(
      'search',
      `${duration(Date.now() - began)} of ${duration(budget)}: ${tally.played} scenarios, ${tally.cells.length} pairs of step and fault, ` +
        `${planner.ordersSeen} orders; ${nodeLimit.running} nodes up, ${triage.reproducing} suspects being played again`,
    );
    if (Date.now() - savedAt < SAVE_EVERY_MS) return;
    savedAt = Date.now();
    await save(false);
  });
  progress.close();
  return save(true);
}
