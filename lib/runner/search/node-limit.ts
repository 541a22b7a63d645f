import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { recentSlowdown } from '../canary.ts';

/** Above this reading of the canary's no further node starts. More would play nothing sooner, and make sound pods look late. */
const BEARABLE_SLOWDOWN = 2.2;

export interface Machine {
  cores: number;
  slowdown: () => number;
  /** Time for the canary to feel one node before the next is started. */
  spacingMs: number;
}

/** Lets as many nodes run at once as the machine bears, and `jobs` at most. */
export class NodeLimit {
  private readonly limit: LimitFunction;
  private readonly door = pLimit(1);
  private started = 0;

  constructor(
    jobs: number,
    private readonly signal: AbortSignal,
    private readonly machine: Machine = { cores: availableParallelism(), slowdown: recentSlowdown, spacingMs: 1000 },
  ) {
    this.limit = pLimit(jobs);
  }

  get running(): number {
    return this.started;
  }

  /** Whether another node would start at once. */
  get hasRoom(): boolean {
    const asked = this.limit.activeCount + this.limit.pendingCount;
    return asked === this.started && asked < this.limit.concurrency && this.isBearable;
  }

  /** A node for each core is started whatever the load, which may be another program's. */
  private get isBearable(): boolean {
    return this.started < this.machine.cores || this.machine.slowdown() < BEARABLE_SLOWDOWN || this.signal.aborted;
  }

  inTurn<T>(play: () => Promise<T>): Promise<T> {
    return this.limit(async () => {
      await this.door(async () => {
        do await sleep(this.signal.aborted ? 0 : this.machine.spacingMs);
        while (!this.isBearable);
        this.started++;
      });
      return play().finally(() => this.started--);
    });
  }
}
