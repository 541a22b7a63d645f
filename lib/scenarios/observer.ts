import { type History, historyOf } from '../history/history.ts';
import type { EntryOf } from '../recording/entry.ts';
import type { Tools } from '../spec/tools.ts';

const LOOK_EVERY_MS = 1500;

export interface Sight {
  history: History;
  /** Absent while the runtime is down. */
  inventory?: EntryOf<'inventory'>;
}

/** Takes one inventory at a time for all the scenarios of a node. */
export class Observer {
  private coming?: Promise<Sight>;

  constructor(private readonly tools: Tools) {}

  /** The first sight that `accepts`. */
  async until(accepts: (sight: Sight) => boolean): Promise<Sight> {
    for (;;) {
      const sight = await (this.coming ??= this.look().finally(() => (this.coming = undefined)));
      if (accepts(sight)) return sight;
    }
  }

  private async look(): Promise<Sight> {
    const { tools } = this;
    await tools.letPass(LOOK_EVERY_MS);
    const taken = await tools.inventory().catch(() => undefined);
    const history = historyOf(tools.entries);
    return { history, inventory: taken && history.inventories.at(-1) };
  }
}
