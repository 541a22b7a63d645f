import { join } from 'node:path';
import picocolors from 'picocolors';
import { messageOf, UsageError } from '../errors.ts';
import { FAULT_KINDS } from '../faults/fault.ts';
import { runAsMochaTests } from '../harness/mocha-run.ts';
import { Pool } from '../harness/pool.ts';
import { StateFolder } from '../providers/state.ts';
import { REPORT_FILES } from '../report/files.ts';
import type { OutputFolder } from '../report/output-folder.ts';
import { appendSummary } from '../report/summary.ts';
import { verdictTable } from '../report/terminal.ts';
import { duration, nameOf, outcomeLabel } from '../report/wording.ts';
import { writeAllure, writeResults } from '../report/write-reports.ts';
import { exitCodeOf } from '../results/outcome.ts';
import { type Run, SCHEMA_VERSION, type SpecResult } from '../results/schema.ts';
import type { ProveOptions } from './options.ts';
import type { Workbench } from './workbench.ts';

/** One row of the results. `placeholder` stands for it in the reports until it is done. */
export interface Job {
  placeholder: SpecResult;
  /** Higher ones start first. */
  priority?: number;
  run(pool: Pool): Promise<SpecResult>;
}

export interface Campaign {
  command: Run['command'];
  jobs: Job[];
  required: string[];
  /** Asked each time that the reports are written, since versions are learnt from the running programs. */
  agents(): Pick<Run, 'agent' | 'reference'>;
}

export const UNFINISHED = 'The run ended before this spec did.';

/** Stands in the reports while programs are fetched, so that a run which ends there does not look like no run at all. */
export function reportUnbegun(
  bench: Workbench,
  folder: OutputFolder,
  command: Run['command'],
  results: SpecResult[],
): Promise<void> {
  const provider = bench.provider.name;
  const timing = { startedAt: new Date().toISOString(), durationMs: 0, interrupted: true };
  return writeResults(folder, {
    schemaVersion: SCHEMA_VERSION,
    command,
    provider,
    agent: null,
    reference: null,
    ...timing,
    results,
  }).catch(() => {});
}

/** Runs the jobs, keeps the reports up to date as each ends, prints the verdicts, and gives the exit code. */
export async function runAndReport(
  bench: Workbench,
  folder: OutputFolder,
  campaign: Campaign,
  options: ProveOptions,
): Promise<number> {
  const { progress, provider, signal } = bench;
  const startedAt = new Date();
  const results = campaign.jobs.map(({ placeholder }) => placeholder);
  const runSoFar = (interrupted: boolean): Run => ({
    schemaVersion: SCHEMA_VERSION,
    command: campaign.command,
    provider: provider.name,
    ...campaign.agents(),
    startedAt: startedAt.toISOString(),
    durationMs: Date.now() - startedAt.getTime(),
    interrupted,
    required: options.allowSkips ? [] : campaign.required,
    results: [...results],
  });
  // A disk that stays full is reported by the last write, after the verdicts are printed.
  const saveSoFar = (): Promise<void> => writeResults(folder, runSoFar(true)).catch(() => {});
  await saveSoFar();

  const scratch = await StateFolder.create('report');
  const allureResultsDir = join(scratch.dir, 'allure');
  const pool = poolFor(bench, folder, options);
  const byPriority = campaign.jobs.toSorted((a, b) => (b.priority ?? 0) - (a.priority ?? 0));
  const tests = byPriority.map((job) => ({
    title: `${nameOf(job.placeholder)}: ${job.placeholder.title}`,
    result: job.run(pool).then(async (result) => {
      results[campaign.jobs.indexOf(job)] = result;
      progress.line(`${nameOf(result)}: ${outcomeLabel(result)} (${duration(result.durationMs)})`);
      await saveSoFar();
      return result;
    }),
  }));

  try {
    const { agent } = campaign.agents();
    await runAsMochaTests(tests, {
      folder,
      allureResultsDir,
      parameters: { provider: provider.name, ...(agent && { agent: agent.label }) },
    });
    const run = runSoFar(signal.aborted);
    progress.close();
    console.log(`\n${verdictTable(run, { colour: picocolors.isColorSupported })}`);
    await writeFinal(folder, run, allureResultsDir);
    console.log(`Report: ${join(folder.dir, REPORT_FILES.html)}`);
    for (const name of pool.kept)
      console.log(`Kept a cluster. Enter it with: podproof shell ${name}    Remove it with: podproof clean`);
    if (options.summary !== undefined) await appendSummary(options.summary, [run]);
    return exitCodeOf(run, { required: campaign.required, allowSkips: options.allowSkips ?? false, strict: false });
  } finally {
    await scratch.remove();
  }
}

async function writeFinal(folder: OutputFolder, run: Run, allureResultsDir: string): Promise<void> {
  try {
    await writeResults(folder, run);
    await writeAllure(folder, allureResultsDir);
  } catch (error) {
    throw new UsageError(`The reports could not all be written to ${folder.dir}: ${messageOf(error)}`);
  }
}

function poolFor(
  { progress, provider, signal }: Workbench,
  folder: OutputFolder,
  { jobs, keep, withoutFault }: ProveOptions,
): Pool {
  return new Pool({
    folder,
    signal,
    jobs: jobs ?? provider.defaultJobs,
    keep: keep ?? false,
    switchedOff: FAULT_KINDS.filter((kind) => withoutFault === 'all' || withoutFault === kind),
    onStage({ path, spec, site }, stage) {
      if (stage === undefined) progress.finish(path);
      else progress.update(path, `${spec.id} on ${site.agent.label}: ${stage}`);
    },
  });
}
