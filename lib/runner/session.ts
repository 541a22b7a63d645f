import { join } from 'node:path';
import { allEnded } from '../all-ended.ts';
import { messageOf, UsageError } from '../errors.ts';
import { FAULT_KINDS, type FaultKind } from '../faults/fault.ts';
import { type PendingTest, runAsMochaTests } from '../report/formats/allure-tests.ts';
import { NodeLimit } from './node-limit.ts';
import { Pool } from './pool.ts';
import { emptyResult } from '../judge/verdict/account.ts';
import type { RoundOutcome } from '../judge/verdict/inputs.ts';
import type { RoundRequest } from './round.ts';
import type { Spec } from '../spec/spec.ts';
import { StateFolder } from '../providers/state.ts';
import { REPORT_FILES, SPECS_FOLDER } from '../report/store/files.ts';
import { folderWithin, OutputFolder, type RunFolder } from '../report/store/output-folder.ts';
import { appendSummary } from '../report/formats/summary.ts';
import { duration, nameOf, outcomeLabel } from '../report/wording.ts';
import { writeAllure, writeFinalResults, writeResults } from '../report/write-reports.ts';
import { type Baseline, underBaseline } from '../judge/verdict/baseline.ts';
import { combineRepeats } from '../judge/verdict/combine.ts';
import { type Run, SCHEMA_VERSION, type SpecResult } from '../judge/results.ts';
import { timeScale } from '../time-scale.ts';
import type { Provider } from '../node/provider.ts';
import { isRelative, type Policy } from '../judge/verdict/policy.ts';
import type { Progress } from './progress.ts';
import { Saver } from './saver.ts';

/** What a command that starts clusters works with. */
export interface Environment {
  provider: Provider;
  progress: Progress;
  /** Aborted when the user interrupts it. */
  signal: AbortSignal;
}

export interface SessionOptions extends Policy {
  out: string;
  /** Check the node at the end of a spec that has failed, too. */
  thorough?: boolean;
  accepting?: Baseline;
  allowSkips?: boolean;
  jobs?: number;
  share?: boolean;
  repeat?: number;
  keep?: boolean;
  summary?: string;
  withoutFault?: FaultKind | 'all';
}

/** `path` is the round's folder within the spec's. */
export type Play = (request: Omit<RoundRequest, 'folder'>) => Promise<RoundOutcome>;

/** One row of the results. `placeholder` stands for it in the reports until it is done. */
export interface Job {
  placeholder: SpecResult;
  /** The longest start first. */
  seconds: number;
  run(play: Play): Promise<SpecResult>;
}

/** Work on all the results of a run, once they are in. */
export interface LastJob {
  /** Without one, its result is left out if it passes. */
  placeholder?: SpecResult;
  /** Each round is played under its own spec's folder. */
  run(play: Play, results: SpecResult[]): Promise<{ result: SpecResult } & Pick<Run, 'changes' | 'compared'>>;
}

/** What becomes one `results.json`. */
export interface RunPlan extends Pick<Run, 'command' | 'required' | 'shard' | 'upgrade'> {
  jobs: Job[];
  last?: LastJob;
  /** Like `required`, but `--allow-skips` does not waive them. */
  owed?: string[];
  /** Its folder within the output folder, where that holds several runs. */
  within?: string;
  /** Asked each time that the reports are written, since versions are learnt from the running programs. */
  agents(): Pick<Run, 'agent' | 'reference'>;
}

/** While the canary reads less than this, the nodes mostly wait, and more than the usual number may run. */
const IDLE_SLOWDOWN = 1.35;

export const UNFINISHED = 'The run ended before this spec did.';

export function settledJob(result: SpecResult): Job {
  return { placeholder: result, seconds: 0, run: () => Promise.resolve(result) };
}

export async function inSession<T>(
  environment: Environment,
  options: SessionOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const folder = await OutputFolder.open(options.out);
  try {
    return await work(new Session(environment, options, folder));
  } finally {
    await folder.close();
  }
}

/** The runs of one command, which share a pool of clusters, an output folder and an Allure report. */
export class Session {
  private readonly pool: Pool;
  private readonly tests: PendingTest[] = [];
  /** A run may wait long for its turn in the pool, and its clock starts with its first round. */
  private readonly begun = new Map<RunFolder, Date>();
  private readonly finished = new Map<RunFolder, Run>();

  constructor(
    private readonly environment: Environment,
    private readonly options: SessionOptions,
    readonly folder: OutputFolder,
  ) {
    const { progress, provider, signal } = environment;
    const { jobs = provider.defaultJobs, keep = false, share = false, withoutFault } = options;
    const most = options.jobs ?? provider.mostJobs ?? jobs;
    const nodeLimit = new NodeLimit({ least: jobs, most, bearable: IDLE_SLOWDOWN }, signal);
    this.pool = new Pool({
      limit: (play) => nodeLimit.inTurn(play),
      signal,
      jobs,
      keep,
      thorough: options.thorough === true || isRelative(options.failOn),
      // A kept cluster should hold nothing but its spec's work.
      share: share && !keep,
      switchedOff: FAULT_KINDS.filter((kind) => withoutFault === 'all' || withoutFault === kind),
      onStage: ({ folder, path, spec, prepared }, stage) => {
        if (!this.begun.has(folder)) this.begun.set(folder, new Date());
        if (stage === undefined) progress.finish(join(folder.dir, path));
        else progress.update(join(folder.dir, path), `${spec.id} on ${prepared.agent.label}: ${stage}`);
      },
    });
  }

  /** Stands in the reports while programs are fetched, so that a run which ends there does not look like no run at all. */
  reportUnbegun(command: Run['command'], specs: Spec[], commandFor: (words: string[]) => string): Promise<void> {
    const results = specs.map((spec) =>
      emptyResult(spec, commandFor([command, spec.file ?? spec.id]), 'inconclusive', UNFINISHED),
    );
    const runPlan = { command, jobs: [], agents: () => ({ agent: null, reference: null }) };
    return writeResults(this.folder, this.runOf(runPlan, results, new Date(), true)).catch(() => {});
  }

  /** Runs the jobs, and keeps the run's reports up to date as each ends. */
  async play(runPlan: RunPlan): Promise<Run> {
    const { jobs, last, within } = runPlan;
    const { progress, provider, signal } = this.environment;
    const folder = within === undefined ? this.folder : folderWithin(this.folder, within);
    const agent = runPlan.agents().agent?.label;
    const where = within === undefined ? '' : ` on ${agent}`;
    const startedAt = (): Date => this.begun.get(folder) ?? new Date();
    const results = [...jobs, last].flatMap((job) => job?.placeholder ?? []);
    // A disk that stays full is reported by the last write, after the verdicts are printed.
    const soFar = new Saver(() => writeResults(folder, this.runOf(runPlan, results, startedAt(), true), false).catch(() => {}));
    soFar.changed();

    const testOf = (placeholder: SpecResult, index: number, ending: Promise<SpecResult>): PendingTest => {
      const ended = ending.then((result) => {
        results[index] = result;
        progress.line(`${nameOf(result)}${where}: ${outcomeLabel(result)} (${duration(result.durationMs)})`);
        soFar.changed();
        return { result, endedAt: Date.now() };
      });
      const parameters = { provider: provider.name, ...(agent && { agent }) };
      return { title: `${nameOf(placeholder)}${where}: ${placeholder.title}`, dir: folder.dir, parameters, ended };
    };
    const tests = jobs
      .toSorted((a, b) => b.seconds - a.seconds)
      .map((job) => testOf(job.placeholder, jobs.indexOf(job), this.repeat(job, folder)));
    const concluding = Promise.all(tests.map(({ ended }) => ended)).then(async () => {
      const play: Play = (request) =>
        this.pool.play({ ...request, folder, path: `${SPECS_FOLDER}/${request.spec.id}/${request.path}` });
      const found = await last?.run(play, results.slice(0, jobs.length));
      return found && { ...found, result: underBaseline(found.result, this.options.accepting) };
    });
    if (last?.placeholder)
      tests.push(
        testOf(
          last.placeholder,
          jobs.length,
          concluding.then((found) => found!.result),
        ),
      );
    this.tests.push(...tests);
    await Promise.all(tests.map(({ ended }) => ended));
    const { result, ...compared } = (await concluding) ?? {};
    await soFar.flush();
    if (result && result.verdict !== 'pass') results[jobs.length] = result;
    const run = { ...this.runOf(runPlan, results, startedAt(), signal.aborted), ...compared };
    this.finished.set(folder, run);
    return run;
  }

  /**
   * Waits for the runs that have been started, and writes the last reports. `present` prints the outcome first, so
   * that a full disk does not lose it, and may go on to write files of its own.
   */
  async conclude<T>(outcome: Promise<T>, present: (outcome: T) => void | Promise<void>): Promise<T> {
    const { folder, options } = this;
    const scratch = await StateFolder.create('report');
    try {
      const allureResultsDir = join(scratch.dir, 'allure');
      await Promise.all([outcome, runAsMochaTests(this.tests, { allureResultsDir, policy: options })]);
      await this.pool.idle();
      this.environment.progress.close();
      try {
        await present(await outcome);
        // Allure works in a process of its own.
        await allEnded([writeAllure(folder, allureResultsDir), this.writePages()]);
      } catch (error) {
        throw new UsageError(`The reports could not all be written to ${folder.dir}: ${messageOf(error)}`);
      }
    } finally {
      await scratch.remove();
    }
    console.log(`Report: ${join(folder.dir, REPORT_FILES.html)}`);
    for (const name of this.pool.kept)
      console.log(`Kept a cluster. Enter it with: podproof shell ${name}    Remove it with: podproof clean`);
    if (options.summary !== undefined) await appendSummary(options.summary, [...this.finished.values()]);
    return outcome;
  }

  private async writePages(): Promise<void> {
    for (const [folder, run] of this.finished) await writeFinalResults(folder, run, folder === this.folder);
  }

  private async repeat(job: Job, folder: RunFolder): Promise<SpecResult> {
    const { repeat = 1 } = this.options;
    const runs = Array.from({ length: repeat }, (_, index) => {
      const under = `${SPECS_FOLDER}/${job.placeholder.spec}/${repeat > 1 ? `run-${index + 1}-` : ''}`;
      return job.run((request) => this.pool.play({ ...request, folder, path: `${under}${request.path}` }));
    });
    return underBaseline(combineRepeats(await Promise.all(runs), this.options), this.options.accepting);
  }

  private runOf(runPlan: RunPlan, results: SpecResult[], startedAt: Date, interrupted: boolean): Run {
    const { strict, failOn, allowSkips } = this.options;
    return {
      schemaVersion: SCHEMA_VERSION,
      command: runPlan.command,
      provider: this.environment.provider.name,
      ...runPlan.agents(),
      startedAt: startedAt.toISOString(),
      durationMs: Date.now() - startedAt.getTime(),
      interrupted,
      strict,
      failOn,
      baseline: this.options.accepting?.file,
      timeScale: timeScale() > 1 ? timeScale() : undefined,
      shard: runPlan.shard,
      upgrade: runPlan.upgrade,
      required: allowSkips ? (runPlan.owed ?? []) : runPlan.required,
      results: [...results],
    };
  }
}
