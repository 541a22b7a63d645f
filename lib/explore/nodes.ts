import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import type { PreparedAgent } from '../node/provider.ts';
import { recentSlowdown } from '../runner/canary.ts';
import type { Scenario } from '../scenarios/scenario.ts';
import { type BatchResult, type Outcome, playBatch, type Saving } from './batch.ts';
import { canJoin } from './sharing.ts';

/** Time for the replays of other suspects to join a node. */
const GATHER_MS = 2000;
/** Above this reading of the canary's no further node starts. More would play nothing sooner, and make sound pods look late. */
const BEARABLE_SLOWDOWN = 2.2;
/** Time for the canary to feel one node before the next is started. */
const SPACING_MS = 1000;

interface Waiting {
  scenario: Scenario;
  resolve: (outcome: Outcome) => void;
}

/** Plays scenarios, each batch on a clean node, on as many nodes at once as the machine bears, and `jobs` at most. */
export class Nodes {
  private readonly limit: LimitFunction;
  private readonly door = pLimit(1);
  private running = 0;
  /** Each takes in more scenarios until its turn comes. */
  private readonly forming = new Set<Waiting[]>();

  constructor(
    private readonly agent: PreparedAgent,
    jobs: number,
    private readonly signal: AbortSignal,
    private readonly onPlayed: (result: BatchResult) => void,
  ) {
    this.limit = pLimit(jobs);
  }

  get busy(): number {
    return this.running;
  }

  /** Whether another node would start at once. */
  get hasRoom(): boolean {
    const asked = this.limit.activeCount + this.limit.pendingCount;
    return asked === this.running && asked < this.limit.concurrency && this.isBearable;
  }

  /** A node for each core is started whatever the load, which may be another program's. */
  private get isBearable(): boolean {
    return this.running < availableParallelism() || recentSlowdown() < BEARABLE_SLOWDOWN || this.signal.aborted;
  }

  play(scenarios: Scenario[], { on = this.agent, saving }: { on?: PreparedAgent; saving?: Saving } = {}): Promise<BatchResult> {
    return this.inTurn(() => this.playNow(scenarios, on, saving));
  }

  /** Beside whatever else is asked for at about this time. */
  playShared(scenario: Scenario): Promise<Outcome> {
    const scenariosOf = (batch: Waiting[]): Scenario[] => batch.map((each) => each.scenario);
    const batch = [...this.forming].find((each) => canJoin(scenariosOf(each), scenario)) ?? [];
    const outcome = new Promise<Outcome>((resolve) => batch.push({ scenario, resolve }));
    if (this.forming.has(batch)) return outcome;
    this.forming.add(batch);
    const playAll = async (): Promise<void> => {
      this.forming.delete(batch);
      const { outcomes } = await this.playNow(scenariosOf(batch), this.agent);
      batch.forEach(({ resolve }, index) => resolve(outcomes[index]!));
    };
    void sleep(GATHER_MS).then(() => this.inTurn(playAll));
    return outcome;
  }

  private inTurn<T>(play: () => Promise<T>): Promise<T> {
    return this.limit(async () => {
      await this.door(async () => {
        do await sleep(this.signal.aborted ? 0 : SPACING_MS);
        while (!this.isBearable);
        this.running++;
      });
      return play().finally(() => this.running--);
    });
  }

  private async playNow(scenarios: Scenario[], on: PreparedAgent, saving?: Saving): Promise<BatchResult> {
    const result = await playBatch(on, scenarios, this.signal, saving);
    this.onPlayed(result);
    return result;
  }
}
