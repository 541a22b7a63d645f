import type { CriCall, CriRule } from './types.ts';

export interface ActiveRule {
  rule: CriRule;
  caught: number;
  armed: boolean;
  /** Each lets one held or delayed call go on. */
  waiting: Set<() => void>;
}

/** The rules in force, oldest first. */
export class Rules {
  readonly #active = new Map<string, ActiveRule>();

  add(rule: CriRule): void {
    if (this.#active.has(rule.id)) {
      throw new Error(`The CRI proxy already has a rule "${rule.id}". Remove it first, or use another id.`);
    }
    this.#active.set(rule.id, { rule, caught: 0, armed: rule.after === undefined, waiting: new Set() });
  }

  /** Releases its calls in the order that they came. An unknown id is ignored, so that an undo can run twice. */
  remove(id: string): void {
    const waiting = this.#active.get(id)?.waiting ?? [];
    this.#active.delete(id);
    for (const release of waiting) release();
  }

  /** Finds the rule that catches a call, and counts the call against it. */
  catch(call: CriCall): ActiveRule | undefined {
    for (const active of this.#active.values()) {
      const { methods, pod, container, after, times = Infinity } = active.rule;
      if (pod !== undefined && pod !== call.pod?.name) continue;
      if (!active.armed) {
        active.armed = call.method === after;
        continue;
      }
      if (active.caught >= times || !methods.includes(call.method)) continue;
      if (container !== undefined && container !== call.container) continue;
      active.caught++;
      return active;
    }
    return undefined;
  }
}
