import { type ScenarioSpec, specOfScenario } from '../scenarios/scenario-spec.ts';
import type { SpecContext } from '../spec/context.ts';
import { type Spec, type SpecDefinition, spec as plainSpec } from '../spec/spec.ts';
import { noteSpecMade } from './loaded-files.ts';

/** Each spec's file exports one of these as its default. Where mocha is given that file, the spec is one of its tests. */
export function spec<Check extends string>(
  definition: SpecDefinition<Check>,
  body: (context: SpecContext<Check>) => Promise<void>,
): Spec {
  noteSpecMade();
  return plainSpec(definition, body);
}

/** The same for a scenario of `podproof explore`. */
export function scenarioSpec(terms: ScenarioSpec): Spec {
  noteSpecMade();
  return specOfScenario(terms);
}
