import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { recentSlowdown } from './canary.ts';

export interface NodeTerms {
  /** So many run whatever the load, which may be another program's. */
  least: number;
  most: number;
  /** Above this reading of the canary's no further node starts. More would play nothing sooner, and make sound pods look late. */
  bearable: number;
  /** Time for the canary to feel one node before the next is started. */
  spacingMs?: number;
  slowdown?: () => number;
}

/** Lets as many nodes run at once as the machine bears. */
export class NodeLimit {
  private readonly terms: Required<NodeTerms>;
  private readonly limit: LimitFunction;
  private readonly door = pLimit(1);
  private started = 0;
  private lastStartAt = -Infinity;

  constructor(
    terms: NodeTerms,
    private readonly signal: AbortSignal,
  ) {
    this.terms = { spacingMs: 1000, slowdown: recentSlowdown, ...terms };
    this.limit = pLimit(terms.most);
  }

  get running(): number {
    return this.started;
  }

  /** Whether another node would start at once. */
  get hasRoom(): boolean {
    const asked = this.limit.activeCount + this.limit.pendingCount;
    return asked === this.started && asked < this.limit.concurrency && this.isOpen;
  }

  private get isOpen(): boolean {
    const { least, bearable, spacingMs, slowdown } = this.terms;
    return (
      this.started < least || this.signal.aborted || (slowdown() < bearable && performance.now() - this.lastStartAt >= spacingMs)
    );
  }

  inTurn<T>(play: () => Promise<T>): Promise<T> {
    return this.limit(async () => {
      await this.door(async () => {
        while (!this.isOpen) await sleep(this.terms.spacingMs / 20);
        this.started++;
        this.lastStartAt = performance.now();
      });
      return play().finally(() => this.started--);
    });
  }
}
