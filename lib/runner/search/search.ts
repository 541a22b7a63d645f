import { setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { PreparedAgent } from '../../node/provider.ts';
import type { RunFolder } from '../../report/store/output-folder.ts';
import type { AgentReport, SpecResult } from '../../judge/results.ts';
import { Pool } from '../pool.ts';
import { meets } from '../../spec/needs.ts';
import { NodeLimit } from '../node-limit.ts';
import type { BatchResult, Outcome } from './batch.ts';
import { ChangeSearch, dismissedSchema } from './changes.ts';
import type { Spec } from '../../spec/spec.ts';
import { cellsOf } from './coverage.ts';
import { differencesSchema, type Opening, openingSchema, type Tally, tallySchema } from '../../report/search/findings.ts';
import { Nodes } from './nodes.ts';
import { Planner, planSchema, type PlanTerms } from './planner.ts';
import { casesSchema, Triage } from './triage.ts';
import { Reproduction } from './reproduction.ts';

const TICK_MS = 500;
const BEARABLE_SLOWDOWN = 2.2;
/** The pods that are started each second for each core, while the machine keeps up. */
const PODS_PER_CORE = 0.95;
/** The end of the budget is kept for playing the last suspects again. */
const RESERVE = { share: 0.3, mostMs: 150_000 };
/** For removing the nodes, and writing the reports. */
const WIND_DOWN_MS = 5000;
/** So many nodes in a row that cannot play their scenarios end the search. */
const MAX_LOST_IN_A_ROW = 5;

export const progressSchema = z.object({
  tally: tallySchema,
  plan: planSchema,
  cases: casesSchema,
  opening: openingSchema.optional(),
  differences: differencesSchema.optional(),
  dismissed: dismissedSchema.optional(),
});
export type SavedProgress = z.infer<typeof progressSchema>;

export interface SearchTerms extends Omit<PlanTerms, 'has'> {
  agent: PreparedAgent;
  reference?: PreparedAgent;
  folder: RunFolder;
  jobs: number;
  signal: AbortSignal;
  /** Those of the lifecycle suite, with which it begins. */
  cases: Spec[];
  commandFor: (words: string[]) => string;
  isKnown: (spec?: string) => boolean;
  /** Of a case. */
  onFailure: (words: string) => void;
}

/** A search that is resumed may play its cases again, and that must not turn a failure into a pass. */
export function openingAfter(earlier: Opening | undefined, results: SpecResult[]): Opening | undefined {
  if (results.length === 0) return earlier;
  const failures = results.filter(({ verdict }) => verdict === 'fail');
  const standing = earlier?.failures.filter(({ spec }) => failures.every((each) => each.spec !== spec)) ?? [];
  const unjudged = results.filter(({ verdict }) => verdict === 'inconclusive').length;
  return { cases: results.length, unjudged, failures: [...standing, ...failures] };
}

/** Plays new scenarios for as long as its budget lasts, and tries each suspect. */
export class Search {
  readonly planner: Planner;
  readonly triage: Triage;
  readonly tally: Tally;
  readonly nodeLimit: NodeLimit;
  /** As its running programs describe themselves. */
  agent: AgentReport;
  opening?: Opening;
  private readonly changes?: ChangeSearch;
  private readonly underWay = new Set<Promise<unknown>>();
  private readonly nodes: Nodes;
  private readonly budget = new AbortController();
  /** It ends every round, when the search is interrupted or its budget is spent. */
  private readonly signal: AbortSignal;
  private lostInARow = 0;
  private failure?: Error;

  constructor(
    private readonly terms: SearchTerms,
    saved?: SavedProgress,
  ) {
    const { agent, folder, jobs } = terms;
    const signal = (this.signal = AbortSignal.any([terms.signal, this.budget.signal]));
    setMaxListeners(0, signal);
    this.agent = agent.agent;
    this.planner = new Planner({ ...terms, has: (need) => meets(agent, need) }, saved?.plan);
    this.triage = new Triage(saved?.cases, terms.isKnown);
    this.tally = saved?.tally ?? { played: 0, missed: 0, unsettled: 0, replayed: 0, nodes: 0, lostNodes: 0, cells: [] };
    this.nodeLimit = new NodeLimit({ least: availableParallelism(), most: jobs, bearable: BEARABLE_SLOWDOWN }, signal);
    const quiet = { share: false, keep: false, thorough: false, switchedOff: [], onStage: () => {} };
    const pool = new Pool({ ...quiet, jobs, signal, limit: (play) => this.nodeLimit.inTurn(play) });
    const onPlayed = (result: BatchResult, isOfAgent: boolean): void => {
      this.countNode(result);
      if (isOfAgent) this.triage.addFirsts(result);
    };
    this.nodes = new Nodes({ agent, pool, folder, onPlayed, isWanted: (each) => this.triage.lacksRecording(each) });
    this.opening = saved?.opening;
    const { reference } = terms;
    const differences = saved?.differences ?? { changes: [], compared: { pods: 0, outOf: 0, varied: [], unsure: [] } };
    if (reference && reference.identity !== agent.identity)
      this.changes = new ChangeSearch(this.nodes, reference, differences, saved?.dismissed ?? []);
  }

  save(): SavedProgress {
    const { tally, opening, changes } = this;
    return {
      tally,
      plan: this.planner.save(),
      cases: this.triage.cases,
      opening,
      differences: changes?.found,
      dismissed: changes?.dismissed,
    };
  }

  /** `onTick` is called twice a second. */
  async run(budgetMs: number, onTick: () => Promise<void>): Promise<void> {
    const [{ signal }, { jobs }] = [this, this.terms];
    const end = performance.now() + budgetMs - WIND_DOWN_MS;
    const lastStart = performance.now() + budgetMs - Math.min(RESERVE.share * budgetMs, RESERVE.mostMs);
    let nextBatchAt = 0;
    if (this.terms.cases.length > 0) this.start(this.playCases());
    for (;;) {
      const now = performance.now();
      if (now >= end) this.budget.abort();
      const goesOn = !signal.aborted && !this.failure && this.lostInARow < MAX_LOST_IN_A_ROW;
      const explores = goesOn && now < lastStart;
      while (goesOn && this.triage.reproducing < jobs && this.tryNextSuspect(!explores));
      if (explores && now >= nextBatchAt && this.nodeLimit.hasRoom)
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

  private async playCases(): Promise<void> {
    const { cases, commandFor } = this.terms;
    const announce = async (coming: Promise<SpecResult>): Promise<SpecResult> => {
      const result = await coming;
      if (result.verdict === 'fail') this.terms.onFailure(`${result.spec}: ${result.title}`);
      return result;
    };
    const results = await Promise.all(this.nodes.resultsOf(cases, commandFor).map(announce));
    this.opening = openingAfter(this.opening, results);
  }

  /** Gives the number of its scenarios. */
  private playNextBatch(): number {
    const scenarios = this.planner.nextBatch();
    if (scenarios.length === 0) return 0;
    const onPlayed = ({ outcomes, ofNode, agent, trouble }: BatchResult): void => {
      if (trouble === undefined) this.agent = agent;
      this.tally.replayed -= outcomes.length;
      for (const outcome of outcomes) if (!outcome.isLost) this.learn(outcome);
      for (const violation of ofNode) this.triage.add(violation, { scenarios, ofNode: true });
    };
    const changes = scenarios.every(({ faults }) => faults.length === 0) ? this.changes : undefined;
    this.start(changes?.play(scenarios, onPlayed) ?? this.nodes.play(scenarios).then(onPlayed));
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
    const reproduce = async (): Promise<void> => {
      const { agent, reference } = this.terms;
      const other = reference?.identity === agent.identity ? 'identical' : reference;
      const result = await new Reproduction(this.nodes, next.symptom, next.suspect, other).reproduce(next);
      // A trial that was cut short proves nothing, and its suspect waits for the next search.
      next.conclude(this.signal.aborted ? undefined : result);
    };
    this.start(reproduce());
    return true;
  }

  private countNode({ outcomes, trouble }: BatchResult): void {
    const { tally } = this;
    tally.replayed += outcomes.length;
    if (this.signal.aborted) return;
    tally.nodes++;
    this.lostInARow = trouble === undefined ? 0 : this.lostInARow + 1;
    if (trouble !== undefined) Object.assign(tally, { lostNodes: tally.lostNodes + 1, lastTrouble: trouble });
  }
}
