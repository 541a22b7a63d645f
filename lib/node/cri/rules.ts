import type { CriCall, CriRule } from '../../recording/cri.ts';

export interface ActiveRule {
  rule: CriRule;
  /** The calls that have matched, and those of them that it caught. */
  seen: number;
  caught: number;
  /** The pods for which the call that it waits for has come. */
  armedPods: Set<string | undefined>;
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
    this.#active.set(rule.id, { rule, seen: 0, caught: 0, armedPods: new Set(), waiting: new Set() });
  }

  /** Releases its calls in the order that they came. An unknown id is ignored, so that an undo can run twice. */
  remove(id: string): void {
    const waiting = this.#active.get(id)?.waiting ?? [];
    this.#active.delete(id);
    for (const release of waiting) release();
  }

  /** Finds the rule that catches a call, and counts the call against it. */
  catch(call: CriCall): ActiveRule | undefined {
    const ofItsPod = [...this.#active.values()].filter(
      ({ rule: { pod = call.pod?.name, namespace = call.pod?.namespace } }) =>
        pod === call.pod?.name && namespace === call.pod?.namespace,
    );
    const matching = ofItsPod.filter(
      ({ rule, armedPods }) => matches(rule, call) && (rule.after === undefined || armedPods.has(call.pod?.name)),
    );
    const catching = matching.find(({ rule: { skip = 0, times = Infinity }, seen, caught }) => seen >= skip && caught < times);
    for (const each of matching) each.seen++;
    if (catching) catching.caught++;
    for (const { rule, armedPods } of ofItsPod) if (rule.after === call.method) armedPods.add(call.pod?.name);
    return catching;
  }
}

function matches({ methods, container, volume, script }: CriRule, call: CriCall): boolean {
  const pairs = [
    [container, call.container],
    [volume, call.volume],
    [script, call.command?.at(-1)],
  ];
  return methods.includes(call.method) && pairs.every(([wanted, given]) => wanted === undefined || wanted === given);
}
