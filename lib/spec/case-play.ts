import { availableParallelism } from 'node:os';
import type { V1Pod } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import { messageOf } from '../errors.ts';
import { overloadBetween } from '../judge/checks/load.ts';
import type { CheckOutcome } from '../judge/checks/outcome.ts';
import { UNTIL_SHOWN } from '../judge/checks/usual-deadlines.ts';
import { timedFrom, timeOf } from '../recording/moments/moment.ts';
import { isAssertionError, noteOutcome } from './assertions.ts';
import type { Case, CaseContext, CaseNode, Fixture } from './cases.ts';
import type { SpecContext } from './context.ts';
import type { PodView } from './pod-view.ts';
import { SharedFault } from './shared-fault.ts';

const STARTS_PER_CORE = 3;
/** A pod that has not begun gives up its turn after this, unless the machine is busy. */
const TURN_MS = 5000;

/** One for all nodes, since they share the machine's cores. */
const starting = pLimit(STARTS_PER_CORE * availableParallelism());

class Missed extends Error {
  constructor(readonly outcome: CheckOutcome) {
    super(outcome.seen);
  }
}

function hasBegun({ status }: V1Pod): boolean {
  const all = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  return (
    status?.phase === 'Failed' ||
    all.some(({ state }) => !/^(ContainerCreating|PodInitializing)$/.test(state?.waiting?.reason ?? ''))
  );
}

/** Plays cases side by side on one node, each as the check of its id. */
export class CasePlay {
  /** By case, the pods that it made or used, and how long it took. */
  readonly played = new Map<string, { pods: Set<string>; notes: string[]; durationMs: number }>();
  private readonly fixtures = new Map<Fixture<unknown>, { made: Promise<unknown>; pods: Set<string> }>();
  /** So that a node with many pods does not keep the others waiting for all of them. */
  private readonly queue = pLimit(starting.concurrency);
  private readonly faults: SharedFault[];

  constructor(
    private readonly context: SpecContext,
    node: CaseNode,
    private readonly cases: Map<string, Case>,
  ) {
    this.faults = (node.faults ?? []).map((make) => new SharedFault(() => context.faults.inject(make()), [...cases.keys()]));
  }

  async play(): Promise<void> {
    await Promise.all([...this.cases].map(([id, each]) => this.context.check(id, () => this.playCase(id, each))));
  }

  private async playCase(id: string, { steps }: Case): Promise<void> {
    const began = this.context.now();
    const played = { pods: new Set<string>(), notes: [], durationMs: 0 };
    this.played.set(id, played);
    try {
      await steps(this.contextFor(played.pods, id));
    } catch (error) {
      if (isAssertionError(error)) throw error;
      noteOutcome(error instanceof Missed ? error.outcome : { verdict: 'inconclusive', seen: messageOf(error) });
    } finally {
      played.durationMs = Math.round(this.context.now() - began);
      for (const fault of this.faults) fault.leave(id);
    }
  }

  /** A fixture has no `id`. What it waits for is no case's assertion, but a miss fails each case that uses it. */
  private contextFor(pods: Set<string>, id?: string): CaseContext {
    const [{ context }, faults] = [this, [...this.faults]];
    const until: CaseContext['until'] = async (moment, deadline = UNTIL_SHOWN) => {
      const outcome = await context.watch([timedFrom(timeOf(moment, context.entries) ?? context.now(), moment)], deadline);
      if (outcome.verdict !== 'pass') throw new Missed(outcome);
      if (id) noteOutcome(outcome);
      return timeOf(moment, context.entries)!;
    };
    const inTurn = <Made extends PodView>(create: () => Promise<Made>): Promise<Made> =>
      new Promise((resolve, reject) => {
        const start = async (): Promise<void> => {
          const pod = await create();
          pods.add(pod.name);
          resolve(pod);
          await this.turnOf(pod);
        };
        this.queue(() => starting(start)).catch(reject);
      });
    return {
      ...context,
      until,
      create: (manifest) => inTurn(() => context.pods.create(manifest)),
      createStatic: (manifest) => inTurn(() => context.staticPods.create(manifest)),
      delete: (pod) =>
        new Promise((resolve, reject) => {
          const stop = async (): Promise<void> => {
            const deletion = await pod.delete();
            resolve(deletion);
            await context.given(deletion.gone, TURN_MS).catch(() => {});
          };
          this.queue(() => starting(stop)).catch(reject);
        }),
      use: (fixture) => this.use(fixture, pods),
      note: (text) => void this.played.get(id!)?.notes.push(text),
      during(steps) {
        const fault = faults.shift();
        if (!fault || !id) throw new Error('Only the steps of a case can call during, and only once for each fault of its node.');
        return fault.during(id, steps);
      },
      async answer(what, request) {
        let answeredAt = Infinity;
        const settled = Promise.allSettled([request]).finally(() => (answeredAt = context.now()));
        await until({ what: `${what} has answered`, since: context.now(), track: () => (entry) => entry.t >= answeredAt });
        const [result] = await settled;
        if (result.status === 'fulfilled') return result.value;
        throw new Missed({ verdict: 'fail', seen: `${what} failed: ${messageOf(result.reason)}` });
      },
      async shows(pod, what, holds, { since, within } = {}) {
        const moment = pod.shows(what, (shown) => Boolean(holds(shown)), since);
        const at = await until(moment, within);
        return pod.history().findLast((state) => state.t <= at && holds(state.pod))!.pod;
      },
    };
  }

  /** On a busy machine it lasts longer, or starts would pile up and make each other late. */
  private async turnOf(pod: PodView): Promise<void> {
    const { context } = this;
    const since = context.now();
    const isOver = (): boolean =>
      !overloadBetween(context.entries, since, context.now(), 'narrow') ||
      timeOf(pod.event('FailedMount'), context.entries) !== undefined;
    for (let patience = TURN_MS; patience < 2 * UNTIL_SHOWN.ms; patience += TURN_MS)
      if (await context.given(pod.shows('has begun', hasBegun), patience).then(() => true, isOver)) return;
  }

  private async use<Made>(fixture: Fixture<Made>, usersPods: Set<string>): Promise<Made> {
    if (!this.fixtures.has(fixture)) {
      const pods = new Set<string>();
      this.fixtures.set(fixture, { pods, made: fixture(this.contextFor(pods)) });
    }
    const { made, pods } = this.fixtures.get(fixture)!;
    return (made as Promise<Made>).finally(() => pods.forEach((pod) => usersPods.add(pod)));
  }
}
