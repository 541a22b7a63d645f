import { randomUUID } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { PreparedAgent } from '../node/provider.ts';
import type { RunFolder } from '../report/store/run-folder.ts';
import type { AgentReport } from '../results/schema.ts';
import { meets } from '../spec/needs.ts';
import { Admission } from './admission.ts';
import type { BatchResult, Outcome } from './batch.ts';
import { cellsOf } from './coverage.ts';
import { type Confirmed, FINDINGS_FOLDER, type Tally, tallySchema } from './findings.ts';
import { firstSightingsIn } from './first-sightings.ts';
import { Nodes } from './nodes.ts';
import { Planner, planSchema, type PlanTerms } from './planner.ts';
import { casesSchema, Triage } from './triage.ts';
import { type Bench, Trial } from './trial.ts';

const TICK_MS = 500;
/** The pods that are started each second for each core, while the machine keeps up. */
const PODS_PER_CORE = 0.6;
/** The end of the budget is kept for the trials of the last suspects. */
const RESERVE = { share: 0.35, mostMs: 240_000 };
/** So many nodes in a row that cannot play their scenarios end the search. */
const MAX_LOST_IN_A_ROW = 5;

export const progressSchema = z.object({ tally: tallySchema, plan: planSchema, cases: casesSchema });
export type SavedProgress = z.infer<typeof progressSchema>;

export interface SearchTerms extends Omit<PlanTerms, 'has'> {
  agent: PreparedAgent;
  reference?: PreparedAgent;
  folder: RunFolder;
  jobs: number;
  signal: AbortSignal;
  onFinding: (confirmed: Confirmed) => void;
}

/** Plays new scenarios for as long as its budget lasts, and tries each suspect. */
export class Search {
  readonly planner: Planner;
  readonly triage: Triage;
  readonly tally: Tally;
  readonly admission: Admission;
  /** As its running programs describe themselves. */
  agent: AgentReport;
  private readonly underWay = new Set<Promise<unknown>>();
  private readonly nodes: Nodes;
  private readonly bench: Bench;
  private lostInARow = 0;
  private failure?: Error;

  constructor(
    private readonly terms: SearchTerms,
    saved?: SavedProgress,
  ) {
    const { agent, reference, folder, jobs, signal } = terms;
    this.agent = agent.agent;
    this.planner = new Planner({ ...terms, has: (need) => meets(agent, need) }, saved?.plan);
    this.triage = new Triage(saved?.cases);
    this.tally = saved?.tally ?? { played: 0, missed: 0, unsettled: 0, replayed: 0, nodes: 0, lostNodes: 0, cells: [] };
    this.admission = new Admission(jobs, signal);
    this.nodes = new Nodes(
      agent,
      this.admission,
      signal,
      async (result, on) => {
        this.countNode(result);
        if (on === agent)
          for (const [violation, first] of await firstSightingsIn(result, folder)) this.triage.addFirst(violation, first);
      },
      () => ({
        folder,
        path: `${FINDINGS_FOLDER}/node-${randomUUID().slice(0, 8)}`,
        onlyFor: (each) => this.triage.lacksRecording(each),
      }),
    );
    this.bench = { nodes: this.nodes, folder, reference: reference?.identity === agent.identity ? 'identical' : reference };
  }

  save(): SavedProgress {
    return { tally: this.tally, plan: this.planner.save(), cases: this.triage.cases };
  }

  /** `onTick` is called twice a second. */
  async run(budgetMs: number, onTick: () => Promise<void>): Promise<void> {
    const { signal, jobs } = this.terms;
    const lastStart = performance.now() + budgetMs - Math.min(RESERVE.share * budgetMs, RESERVE.mostMs);
    let nextBatchAt = 0;
    for (;;) {
      const now = performance.now();
      const goesOn = !signal.aborted && !this.failure && this.lostInARow < MAX_LOST_IN_A_ROW;
      const explores = goesOn && now < lastStart;
      while (goesOn && this.triage.trials < jobs && this.tryNextSuspect(!explores));
      if (explores && now >= nextBatchAt && this.admission.hasRoom)
        nextBatchAt = now + (1000 * this.playNextBatch()) / (PODS_PER_CORE * availableParallelism());
      if (!explores && this.underWay.size === 0) break;
      await onTick();
      await sleep(TICK_MS);
    }
    if (this.failure) throw this.failure;
  }

  private start(work: Promise<unknown>): void {
    const watched = work.catch((error: Error) => (this.failure ??= error)).finally(() => this.underWay.delete(watched));
    this.underWay.add(watched);
  }

  /** Gives the number of its scenarios. */
  private playNextBatch(): number {
    const scenarios = this.planner.nextBatch();
    const play = async (): Promise<void> => {
      const { outcomes, ofNode, agent = this.agent } = await this.nodes.play(scenarios);
      this.agent = agent;
      this.tally.replayed -= outcomes.length;
      for (const outcome of outcomes) if (!outcome.isLost) this.learn(outcome);
      for (const violation of ofNode) this.triage.add(violation, { scenarios, ofNode: true });
    };
    if (scenarios.length > 0) this.start(play());
    return scenarios.length;
  }

  private learn(outcome: Outcome): void {
    const { tally } = this;
    const { scenario, missed, stuck, violations, undecided } = outcome;
    this.planner.learn(outcome);
    for (const violation of [...violations, ...undecided])
      this.triage.add(violation, { scenarios: [scenario], ofNode: violation.pod === undefined });
    if (missed !== undefined) return void tally.missed++;
    tally.played++;
    if (stuck && violations.length === 0) tally.unsettled++;
    for (const [step, fault] of cellsOf(scenario).map((key) => key.split('\t') as [string, string])) {
      let cell = tally.cells.find((each) => each.step === step && each.fault === fault);
      if (!cell) tally.cells.push((cell = { step, fault, played: 0, suspects: 0 }));
      cell.played++;
      if (violations.length > 0) cell.suspects++;
    }
  }

  private tryNextSuspect(onlyNew: boolean): boolean {
    const next = this.triage.next(onlyNew);
    if (!next) return false;
    const rule = async (): Promise<void> => {
      const ruling = await new Trial(this.bench, next.symptom, next.suspect).rule(next);
      const counts = 'confirmed' in ruling || !this.terms.signal.aborted;
      next.conclude(counts ? ruling : undefined);
      if ('confirmed' in ruling) this.terms.onFinding(ruling.confirmed);
    };
    this.start(rule());
    return true;
  }

  private countNode({ outcomes, trouble }: BatchResult): void {
    const { tally } = this;
    tally.replayed += outcomes.length;
    if (this.terms.signal.aborted) return;
    tally.nodes++;
    this.lostInARow = trouble === undefined ? 0 : this.lostInARow + 1;
    if (trouble !== undefined) Object.assign(tally, { lostNodes: tally.lostNodes + 1, lastTrouble: trouble });
  }
}
