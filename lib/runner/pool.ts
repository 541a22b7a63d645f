import pLimit from 'p-limit';
import type { RoundOutcome } from '../judge/verdict/inputs.ts';
import { afterSharing, lostKubelet, standsAsShared } from '../judge/verdict/sharing.ts';
import { canPlayTogether, playCases } from './case-round.ts';
import { type RoundOptions, type RoundRequest, runRound } from './round.ts';
import { canShare, SharedNamespace } from './shared-namespace.ts';
import { OwnCluster, type RoundCluster } from './round-cluster.ts';

/** The specs that a shared cluster runs at once. More would start pods faster than two cores can. */
const SPECS_AT_ONCE = 4;
/** Divided by the pool's size, the specs that it takes in all: one cluster on a small machine, and several on a large one. */
const BATCH_BUDGET = 120;

type Limit = <T>(play: () => Promise<T>) => Promise<T>;

export interface PoolOptions extends Omit<RoundOptions, 'onStage'> {
  jobs: number;
  share: boolean;
  /** Gives a cluster its turn. The default lets `jobs` of them run, whatever the load. */
  limit?: Limit;
  /** `stage` is undefined when the round is over. */
  onStage: (request: RoundRequest, stage: string | undefined) => void;
}

interface QueuedRound {
  request: RoundRequest;
  resolve: (outcome: RoundOutcome | Promise<RoundOutcome>) => void;
}

/** Runs rounds side by side, up to a number of clusters, in the order in which they are asked for. */
export class Pool {
  /** The names of the clusters that were left up. */
  readonly kept: string[] = [];
  private readonly limit: Limit;
  /** Each will share a cluster, and takes in more rounds until its turn comes. */
  private readonly waiting = new Set<QueuedRound[]>();
  private readonly hosted = new WeakMap<QueuedRound[], Promise<void>>();
  private readonly hosting: Promise<void>[] = [];

  constructor(private readonly options: PoolOptions) {
    this.limit = options.limit ?? pLimit(options.jobs);
  }

  play(request: RoundRequest): Promise<RoundOutcome> {
    if (!request.spec.case && !(this.options.share && canShare(request))) return this.limit(() => this.playAlone(request));
    return new Promise((resolve) => this.batchFor(request).push({ request, resolve }));
  }

  /** For a round that is settled only when its turn has come. */
  playInTurn(request: () => RoundRequest): Promise<RoundOutcome> {
    return this.limit(() => this.playAlone(request()));
  }

  /** A shared cluster is removed after its last round has ended. */
  async idle(): Promise<void> {
    await Promise.all(this.hosting);
  }

  private batchFor(asked: RoundRequest): QueuedRound[] {
    const { prepared, spec } = asked;
    const fits = ({ request }: QueuedRound): boolean =>
      request.prepared === prepared &&
      request.side === asked.side &&
      request.spec !== spec &&
      (spec.case ? canPlayTogether(request, asked) : !request.spec.case);
    const size = spec.case ? Infinity : Math.max(SPECS_AT_ONCE, BATCH_BUDGET / this.options.jobs);
    const found = [...this.waiting].find((batch) => batch.length < size && batch.every(fits));
    if (found) return found;
    const batch: QueuedRound[] = [];
    this.waiting.add(batch);
    this.hosting.push(this.limit(() => this.hostWithTwin(batch)));
    return batch;
  }

  /** The two sides of a node's cases start together, so that both meet the same load. The twin takes its own turn late. */
  private hostWithTwin(batch: QueuedRound[]): Promise<void> {
    const { request: own } = batch[0]!;
    const isTwin = (other: QueuedRound[]): boolean =>
      other.every(({ request }) => request.side !== own.side && canPlayTogether(request, own));
    const twin = own.spec.case && this.options.jobs > 1 && this.waiting.has(batch) ? [...this.waiting].find(isTwin) : undefined;
    for (const each of twin ? [batch, twin] : [batch]) if (!this.hosted.has(each)) this.hosted.set(each, this.host(each));
    return this.hosted.get(batch)!;
  }

  private async host(batch: QueuedRound[]): Promise<void> {
    this.waiting.delete(batch);
    const [{ request: first, resolve }] = batch as [QueuedRound];
    if (first.spec.case) {
      const requests = batch.map(({ request }) => request);
      const outcomes = await playCases(requests, (request) => this.playAlone(request));
      return batch.forEach((queued, index) => queued.resolve(outcomes[index]!));
    }
    if (batch.length === 1) return resolve(await this.playAlone(first));

    const cluster = new OwnCluster(first.prepared, {}, this.options.signal);
    this.options.onStage(first, `starting a cluster for ${batch.length} specs`);
    const opened = await cluster.open(() => Promise.resolve()).catch(() => undefined);
    if (opened) {
      const inTurn = pLimit(SPECS_AT_ONCE);
      const shared = batch.map(({ request }) => inTurn(() => this.playAt(new SharedNamespace(cluster, opened), request)));
      this.settle(batch, shared);
      await Promise.all(shared);
    } else {
      // Each then has its own account of the trouble, with the logs.
      this.options.onStage(first, undefined);
      for (const queued of batch) queued.resolve(this.limit(() => this.playAlone(queued.request)));
    }
    await cluster.leave().catch(() => this.options.onStage(first, 'could not remove its cluster; podproof clean will'));
  }

  private settle(batch: QueuedRound[], shared: Promise<RoundOutcome>[]): void {
    const alone = batch.map(async ({ request }, index) =>
      standsAsShared(request.spec, await shared[index]!)
        ? undefined
        : this.limit(() => this.playAlone({ ...request, path: `${request.path}-alone` })),
    );
    const outcomeFor = async ({ spec }: RoundRequest, index: number): Promise<RoundOutcome> => {
      const [first, second] = [await shared[index]!, await alone[index]];
      if (!second) return first;
      const culpritFound = lostKubelet(first) && (await Promise.all(alone)).some((each) => each && lostKubelet(each));
      return afterSharing(spec, first, second, culpritFound);
    };
    batch.forEach(({ request, resolve }, index) => resolve(outcomeFor(request, index)));
  }

  private playAlone(request: RoundRequest): Promise<RoundOutcome> {
    return this.playAt(new OwnCluster(request.prepared, request.spec, this.options.signal), request);
  }

  private async playAt(cluster: RoundCluster, request: RoundRequest): Promise<RoundOutcome> {
    const { onStage } = this.options;
    const outcome = await runRound(cluster, request, { ...this.options, onStage: (stage) => onStage(request, stage) });
    onStage(request, undefined);
    if (outcome.kept) this.kept.push(outcome.kept);
    return cluster instanceof SharedNamespace ? { ...outcome, round: { ...outcome.round, shared: true } } : outcome;
  }
}
