import pLimit, { type LimitFunction } from 'p-limit';
import { type RoundOptions, type RoundOutcome, type RoundRequest, runRound } from './round.ts';

export interface PoolOptions extends Omit<RoundOptions, 'onStage'> {
  jobs: number;
  /** `stage` is undefined when the round is over. */
  onStage: (request: RoundRequest, stage: string | undefined) => void;
}

/** Runs rounds side by side, up to a number of clusters, in the order in which they are asked for. */
export class Pool {
  /** The names of the clusters that were left up. */
  readonly kept: string[] = [];
  private readonly limit: LimitFunction;

  constructor(private readonly options: PoolOptions) {
    this.limit = pLimit(options.jobs);
  }

  play(request: RoundRequest): Promise<RoundOutcome> {
    const { onStage } = this.options;
    return this.limit(async () => {
      const outcome = await runRound(request, { ...this.options, onStage: (stage) => onStage(request, stage) });
      onStage(request, undefined);
      if (outcome.kept) this.kept.push(outcome.kept);
      return outcome;
    });
  }
}
