import { withSlack } from '../../judge/checks/load.ts';
import { HOUSEKEEPING } from '../../recording/periods.ts';
import type { Tools } from '../tools.ts';
import { politePod } from '../workloads.ts';
import type { NodeFault } from './node-faults.ts';
import { FAULT_MS } from './pod-faults.ts';
import type { ScenarioPod } from './scenario-pod.ts';

/** Less than the two minutes after which the kubelet gives a held call up. */
const LONGEST_HOLD_MS = 75_000;
const RECOVERY_MS = 45_000;
export const WITNESS = 'witness';

/** A pod that waits at its step. */
export interface Arrival {
  scenarioPod: ScenarioPod;
  /** Makes the faults of its own that belong to the same step, and lets its call go on. It never rejects. */
  proceed: () => Promise<void>;
}

/** Makes one fault of the node for many pods, when each has reached its step or never will. */
export class SharedNodeFault {
  /** Resolves when the node is at work again, and rejects if the fault could not be made. */
  readonly done: Promise<void>;
  private readonly arrivals: Arrival[] = [];
  private readonly awaited: Set<ScenarioPod>;
  private begin = (): void => {};
  private hasBegun = false;
  private impatience?: NodeJS.Timeout;

  constructor(
    private readonly tools: Tools,
    private readonly fault: NodeFault,
    scenarioPods: ScenarioPod[],
  ) {
    this.awaited = new Set(scenarioPods);
    this.done = new Promise<void>((resolve) => (this.begin = resolve)).then(() => this.make());
    this.done.catch(() => {});
  }

  async arrive(arrival: Arrival): Promise<void> {
    if (this.hasBegun) throw new Error('The pod reached its step after the fault of the node had begun.');
    this.arrivals.push(arrival);
    this.impatience ??= setTimeout(this.begin, LONGEST_HOLD_MS).unref();
    this.withdraw(arrival.scenarioPod);
    await this.done;
  }

  withdraw(scenarioPod: ScenarioPod): void {
    this.awaited.delete(scenarioPod);
    if (this.awaited.size === 0) this.begin();
  }

  private async make(): Promise<void> {
    const { tools, fault, arrivals } = this;
    this.hasBegun = true;
    clearTimeout(this.impatience);
    if (arrivals.length === 0) return;
    const applied = [];
    try {
      for (const each of fault.before(arrivals.map(({ scenarioPod }) => scenarioPod)))
        applied.push(await tools.faults.apply(each));
      await Promise.all(arrivals.map(({ proceed }) => proceed()));
      await Promise.all(applied.map((each) => each.landed()));
      await tools.letPass(fault.during ? HOUSEKEEPING : FAULT_MS);
      if (fault.during) applied.unshift(await tools.faults.inject(fault.during()));
    } finally {
      for (const each of applied.toReversed()) await each.undo();
    }
    // Until the kubelet has taken up its pods again, each looks as settled as it was. One that has not is the invariants' matter.
    const witness = await tools.pods.create(politePod(WITNESS, { hostNetwork: true }));
    await tools.given(witness.settled(), withSlack(RECOVERY_MS)).catch(() => {});
    await tools.letPass(HOUSEKEEPING);
  }
}
