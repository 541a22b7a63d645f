import { flawOf, type Scenario } from '../../spec/scenarios/scenario.ts';
import { type Feature, type FeatureName, FEATURES } from '../../spec/scenarios/shapes.ts';

/** A feature of a scenario, or an action or a fault by its place. */
export type Part = FeatureName | `action ${number}` | `fault ${number}`;

export function sizeOf({ shape, script, faults }: Scenario): number {
  return shape.length + 2 * script.length + 3 * faults.length;
}

/** Undefined if what is left cannot be played. */
export function without({ shape, script, faults }: Scenario, parts: Part[]): Scenario | undefined {
  const keeps = (name: FeatureName): boolean => {
    const { requires }: Feature = FEATURES[name];
    return !parts.includes(name) && (requires === undefined || keeps(requires as FeatureName));
  };
  const keptActions = (count: number): Scenario['script'] =>
    script.slice(0, count).filter((_, index) => !parts.includes(`action ${index}`));
  const rest = {
    shape: shape.filter(keeps),
    script: keptActions(script.length),
    faults: faults
      .filter((_, index) => !parts.includes(`fault ${index}`))
      .map(({ fault, at }) => {
        if (at.event !== 'settled') return { fault, at };
        const nth = keptActions((at.nth ?? 1) - 1).length + 1;
        return { fault, at: { event: at.event, ...(nth > 1 && { nth }) } };
      }),
  };
  return flawOf(rest) === undefined ? rest : undefined;
}

/** Each scenario that lacks one part of this one. */
export function simplerThan(scenario: Scenario): { part: Part; scenario: Scenario }[] {
  const parts: Part[] = [
    ...scenario.faults.map((_, index): Part => `fault ${index}`),
    ...scenario.script.map((_, index): Part => `action ${index}`),
    ...scenario.shape,
  ];
  return parts.flatMap((part) => {
    const simpler = without(scenario, [part]);
    return simpler ? { part, scenario: simpler } : [];
  });
}

/** It lacks the faults or, if there are none, the script or, if there is none, the features. */
export function controlOf(scenario: Scenario): Scenario | undefined {
  if (scenario.faults.length > 0) return { ...scenario, faults: [] };
  if (scenario.script.length > 0) return { ...scenario, script: [] };
  return scenario.shape.length > 0 ? { ...scenario, shape: [] } : undefined;
}
