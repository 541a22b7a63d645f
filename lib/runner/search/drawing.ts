// Draws a pod and its script at random. The draw may have a flaw.
import { range } from 'd3-array';
import { type Action, type ActionName, ACTIONS } from '../../spec/scenarios/actions.ts';
import { namesOf, type Scenario } from '../../spec/scenarios/scenario.ts';
import { type Feature, type FeatureName, FEATURES, neverStarts, type Shape } from '../../spec/scenarios/shapes.ts';

export type Random = () => number;

const MAX_FEATURES = 6;
const MAX_ACTIONS = 2;
/** Most of the kubelet's decisions depend on the restartPolicy, which costs nothing to vary. */
const SHARES = { overHttp: 0.4, runsOnce: 0.4 };
/** An action that needs a certain feature can seldom be played, so it is drawn so many times as often where it can. */
const RARE_ACTION_WEIGHT = 3;

const featureOf = (name: FeatureName): Feature => FEATURES[name];

export function pick<T>(random: Random, from: readonly T[]): T {
  return from[Math.floor(random() * from.length)]!;
}

function some<T>(random: Random, from: T[], most: number): T[] {
  return range(Math.floor(random() * (most + 1))).map(() => pick(random, from));
}

function withRequired(name: FeatureName): FeatureName[] {
  const { requires } = featureOf(name);
  return requires ? [...withRequired(requires as FeatureName), name] : [name];
}

export function drawShape(random: Random, isStatic: boolean): Shape {
  const features = some(random, namesOf(FEATURES), MAX_FEATURES).flatMap(withRequired);
  if (features.includes('readiness-probe') && random() < SHARES.overHttp) features.push('http-probes');
  if (isStatic) features.push('static');
  if (features.every((name) => featureOf(name).group !== 'policy') && random() < SHARES.runsOnce)
    features.push(pick(random, ['never', 'on-failure'] as const));
  return [...new Set(features)];
}

export function drawScript(random: Random, shape: Shape): Scenario['script'] {
  // A pod that never starts can only be deleted, and any other is deleted at the end.
  if (neverStarts(shape)) return [];
  const fitting = namesOf(ACTIONS).flatMap((name) => {
    const { fits = () => true }: Action = ACTIONS[name];
    return fits(shape) ? range(fits([]) ? 1 : RARE_ACTION_WEIGHT).map(() => name) : [];
  });
  const first = shape.flatMap((name) => (featureOf(name).shownBy ?? []) as ActionName[]);
  const script = [...first, ...some(random, fitting, MAX_ACTIONS - first.length)].flatMap((name) =>
    name === 'put-back' ? (['delete', name] as const) : [name],
  );
  return script.at(-1) === 'delete' ? script.slice(0, -1) : script;
}
