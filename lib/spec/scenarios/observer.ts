import { type History, historyOf } from '../../recording/history/history.ts';
import type { EntryOf } from '../../recording/entry.ts';
import type { Tools } from '../tools.ts';
import { withSlack } from '../../judge/checks/load.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { lacksVolume, patienceFor, progressOf } from '../../judge/invariants/converges.ts';
import { remainsOf, untilCleanOf } from '../../judge/invariants/nothing-left-behind.ts';
import { untruth, UNTIL_TRUE } from '../../judge/invariants/status-is-true.ts';
import { conditionOf, isTerminal } from '../../recording/moments/pod-moments.ts';
import { type Instance, isUp } from '../../recording/history/instances.ts';
import { ENDLESS_HOOK, ENDLESS_INIT } from './workload.ts';

const LOOK_EVERY_MS = 2500;

export interface Snapshot {
  history: History;
  /** Absent while the runtime is down. */
  inventory?: EntryOf<'inventory'>;
}

/** Takes one inventory at a time for all the scenarios of a node. */
export class Observer {
  private coming?: Promise<Snapshot>;

  constructor(private readonly tools: Tools) {}

  /** The first snapshot that `accepts`. */
  async until(accepts: (snapshot: Snapshot) => boolean): Promise<Snapshot> {
    for (;;) {
      const snapshot = await (this.coming ??= this.look().finally(() => (this.coming = undefined)));
      if (accepts(snapshot)) return snapshot;
    }
  }

  private async look(): Promise<Snapshot> {
    const { tools } = this;
    await tools.letPass(LOOK_EVERY_MS);
    const taken = await tools.inventory().catch(() => undefined);
    const history = historyOf(tools.entries);
    return { history, inventory: taken && history.inventories.at(-1) };
  }
}

/** So that an inventory begins after each deadline. */
export const PAST_DEADLINE_MS = 3000;

/** Whether the node has done all that was asked of the pod, and the API says so. */
export function isSettled(pod: PodTrace, { history, inventory }: Snapshot, mustBeReady: boolean): boolean {
  if (!inventory) return false;
  const { t } = inventory;
  const shown = pod.stateAt(t);
  if (!pod.isWanted(t)) return progressOf(pod, t).arrived && remainsOf(pod, inventory.inventory, history).length === 0;
  if ((lacksVolume(pod, Infinity) && pod.instances.length === 0) || waitsForEver(pod, t)) return true;
  const isReady = !mustBeReady || isTerminal(shown ?? {}) || conditionOf(shown, 'Ready') === 'True';
  return progressOf(pod, t).arrived && isReady && untruth(pod, inventory) === undefined;
}

function waitsForEver(pod: PodTrace, at: number): boolean {
  const isEndless = (instance: Instance): boolean =>
    pod.containerOf(instance)?.command?.at(-1) === ENDLESS_INIT ||
    instance.calls.some(({ command, ended }) => command?.at(-1) === ENDLESS_HOOK && ended > at);
  return pod.instances.some((instance) => isUp(instance, at) && isEndless(instance));
}

/** Whether the pod has been quiet for so long that every invariant's deadline has passed. */
export function isOverdue(pod: PodTrace, { history }: Snapshot): boolean {
  const { from, to } = pod.quiet.at(-1) ?? { from: 0, to: 0 };
  const longest = Math.max(patienceFor(pod, from), UNTIL_TRUE.ms, untilCleanOf(pod));
  return to === history.end && to - from > withSlack(longest) + PAST_DEADLINE_MS;
}
