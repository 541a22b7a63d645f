import { createHash, randomInt } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { readBaseline } from '../baseline/file.ts';
import { UsageError } from '../errors.ts';
import type { PreparedAgent } from '../node/provider.ts';
import { appendSummary } from '../report/formats/summary.ts';
import { printVerdicts } from '../report/formats/terminal.ts';
import { writeFinalResults } from '../report/write-reports.ts';
import type { Run } from '../results/schema.ts';
import { exitCodeOf } from '../verdict/policy.ts';
import { FINDINGS_FILE, REPORT_FILES } from '../report/store/files.ts';
import { OutputFolder } from '../report/store/output-folder.ts';
import { duration } from '../report/wording.ts';
import { type Environment, planAgents, prepareAll, withEnvironment } from '../runner/environment.ts';
import { type AgentOptions, agentsFrom, commandLine } from '../runner/options.ts';
import { BASIC_NEEDS, scenarioName } from '../scenarios/scenario.ts';
import { skipReason } from '../spec/needs.ts';
import type { Baseline } from '../verdict/baseline.ts';
import type { Exploration, Finding } from './findings.ts';
import { findingsOf } from './grouping.ts';
import { PROGRESS_FILE, readProgress, type Resumable, writeFindings, writeProgress } from './saved.ts';
import { Search } from './search.ts';
import { Triage } from './triage.ts';
import { runOfSearch } from './results.ts';

const SAVE_EVERY_MS = 30_000;
const MAX_SEED = 1_000_000;
/** A node that plays scenarios mostly waits, more so than one that runs a spec. */
const NODES_PER_JOB = 2;

export interface ExploreOptions extends AgentOptions {
  /** In milliseconds. */
  budget: number;
  seed?: number;
  shard?: { index: number; count: number };
  resume?: boolean;
  baseline?: string;
  jobs?: number;
  out: string;
  summary?: string;
}

export async function explore(options: ExploreOptions): Promise<number> {
  const baseline = options.baseline === undefined ? undefined : readBaseline(options.baseline);
  const earlier = options.resume ? await readProgress(options.out) : undefined;
  if (earlier && (options.seed ?? earlier.seed) !== earlier.seed)
    throw new UsageError(
      `The search in ${options.out} has the seed ${earlier.seed}. Leave out --seed, or give --out another folder.`,
    );
  if (earlier && options.shard && JSON.stringify(options.shard) !== JSON.stringify(earlier.shard))
    throw new UsageError(`The search in ${options.out} is of another shard. Leave out --shard, or give --out another folder.`);
  const asked = agentsFrom(options);
  return withEnvironment(options, { agents: asked, rounds: Infinity }, async (environment) => {
    const agents = (await prepareAll(await planAgents(environment, asked))) as [PreparedAgent, PreparedAgent?];
    const skip = skipReason({ needs: BASIC_NEEDS }, agents[0], environment.provider.name);
    if (skip !== undefined) throw new UsageError(`This agent cannot be explored. ${skip}`);
    if (earlier && earlier.agent !== checksumOf(agents[0]))
      throw new UsageError(
        `The search in ${options.out} was of another agent. Give the same flags as then, or leave out --resume.`,
      );
    const folder = await (earlier ? OutputFolder.amend(options.out, filesOf(earlier)) : OutputFolder.open(options.out));
    try {
      const run = await search(environment, agents, folder, options, { earlier, baseline });
      printVerdicts(run);
      await writeFinalResults(folder, run, false);
      console.log(`Report: ${join(folder.dir, REPORT_FILES.html)}`);
      if (options.summary !== undefined) await appendSummary(options.summary, [run]);
      return exitCodeOf(run);
    } finally {
      await folder.close();
    }
  });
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

async function search(
  { provider, progress, signal }: Environment,
  [agent, reference]: [PreparedAgent, PreparedAgent?],
  folder: OutputFolder,
  options: ExploreOptions,
  { earlier, baseline }: { earlier?: Resumable; baseline?: Baseline },
): Promise<Run> {
  const { seed = randomInt(MAX_SEED), shard } = earlier ?? options;
  const { budget, jobs = defaultJobsOn(provider) } = options;
  const began = Date.now();
  progress.line(`Seed: ${seed}`);
  const running = new Search(
    {
      ...{ agent, reference, folder, jobs, signal, seed, shard },
      onFinding: (found) =>
        progress.line(
          `Found ${found.knownSpec ? `the bug of ${found.knownSpec}, which broke ` : ''}${found.invariant}: ${found.how}, in "${scenarioName(found.scenario)}"`,
        ),
    },
    earlier,
  );
  const { tally, triage, planner, admission } = running;
  const commandFor = ({ spec }: Finding): string => commandLine(['run', join(options.out, spec)], provider.name, options);
  const save = async (isOver: boolean): Promise<Run> => {
    const startedAt = earlier?.startedAt ?? new Date(began).toISOString();
    const head = {
      schemaVersion: 1,
      seed,
      shard,
      startedAt,
      durationMs: (earlier?.durationMs ?? 0) + Date.now() - began,
    } as const;
    const exploration: Exploration = {
      ...head,
      provider: provider.name,
      agent: running.agent,
      reference: reference?.identity === agent.identity ? running.agent : (reference?.agent ?? null),
      interrupted: !isOver || signal.aborted,
      baseline: baseline?.file,
      tally,
      orders: planner.ordersSeen,
      findings: findingsOf(triage.confirmed),
      unconfirmed: triage.unconfirmed,
    };
    const run = runOfSearch(exploration, commandFor, baseline);
    await writeProgress(folder, exploration, run, { ...head, agent: checksumOf(agent), ...running.save() });
    if (isOver) await writeFindings(folder, exploration, commandFor);
    return run;
  };
  let savedAt = 0;
  await running.run(budget, async () => {
    progress.update(
      'search',
      `${duration(Date.now() - began)} of ${duration(budget)}: ${tally.played} scenarios, ${tally.cells.length} pairs of step and fault, ` +
        `${planner.ordersSeen} orders; ${admission.running} nodes up, ${triage.trials} suspects being played again`,
    );
    if (Date.now() - savedAt < SAVE_EVERY_MS) return;
    savedAt = Date.now();
    await save(false);
  });
  progress.close();
  return save(true);
}
