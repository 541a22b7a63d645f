import { z } from 'zod';
import type { Setup } from '../../node/provider.ts';
import type { Need } from '../needs.ts';
import { type Action, type ActionName, ACTIONS } from './actions.ts';
import { NODE_FAULTS, type NodeFault } from './node-faults.ts';
import { type FaultTerms, POD_FAULTS, type PodFault } from './pod-faults.ts';
import { containersOf, type Feature, type FeatureName, FEATURES, isSoundShape, neverStarts } from './shapes.ts';
import { isAmong, type Step, stepName, stepSchema, VOLUME_CALLS } from './steps.ts';

export type NodeFaultName = keyof typeof NODE_FAULTS;
export type FaultName = keyof typeof POD_FAULTS | NodeFaultName;
export const FAULTS: Record<FaultName, FaultTerms> = { ...POD_FAULTS, ...NODE_FAULTS };

export const namesOf = <Name extends string>(table: Record<Name, unknown>): Name[] => Object.keys(table) as Name[];

const MAX_PARTS = 10;

/** A pod's shape, what is done to it each time that it has settled, and the faults at its steps. It is deleted at the end. */
export const scenarioSchema = z.strictObject({
  shape: z.array(z.enum(namesOf<FeatureName>(FEATURES))),
  script: z.array(z.enum(namesOf<ActionName>(ACTIONS))).max(MAX_PARTS),
  faults: z.array(z.strictObject({ fault: z.enum(namesOf(FAULTS)), at: stepSchema })).max(MAX_PARTS),
});

export type Scenario = z.infer<typeof scenarioSchema>;

export function isNodeFault(name: FaultName): name is NodeFaultName {
  return name in NODE_FAULTS;
}

export function nodeFaultOf({ faults }: Scenario): NodeFaultName | undefined {
  return faults.map(({ fault }) => fault).find(isNodeFault);
}

export function podFaultsAt({ faults }: Scenario, step: Step): PodFault[] {
  return faults.flatMap(({ fault, at }) => (!isNodeFault(fault) && stepName(at) === stepName(step) ? POD_FAULTS[fault] : []));
}

export function actionsOf({ script }: Pick<Scenario, 'script'>): Action[] {
  return script.map((name) => ACTIONS[name]);
}

/** Why it cannot be played, if it cannot. */
export function flawOf(scenario: Scenario): string | undefined {
  const { shape, script, faults } = scenario;
  if (!isSoundShape(shape)) return 'Its shape has features that do not go together, or lacks one that another requires.';
  const misfit = actionsOf(scenario).findIndex(({ fits, revives = false, deletes }, index, all) => {
    const before = all[index - 1];
    return fits?.(shape) === false || revives !== (before?.deletes ?? false) || (before?.ends && !deletes);
  });
  if (misfit >= 0) return `The action ${script[misfit]} does not fit this pod, or the action before it.`;
  if (faults.filter(({ fault }) => isNodeFault(fault)).length > 1) return 'It has more than one fault of the whole node.';
  if (faults.length > 1 && faults.some(({ fault }) => fault === 'upgrade'))
    return 'An upgrade goes with no other fault, since the reference might be the one to meet that.';
  if (script.length > 0 && neverStarts(shape) && !actionsOf(scenario)[0]!.deletes)
    return 'A pod that never starts can only be deleted.';
  const rivals = faults.filter(({ fault }) => fault === 'rival').length;
  const troublesVolume = faults.some(
    ({ fault, at }) => fault !== 'rival' && (fault === 'object-deleted' || isAmong(at, VOLUME_CALLS)),
  );
  if (rivals > 1 || (rivals > 0 && troublesVolume)) return 'A rival goes with no second rival, and with no fault of the volume.';
  const containers = containersOf(shape);
  const misplaced = faults.find(
    ({ fault, at }) => !FAULTS[fault].fits(at, shape) || !containers.includes(at.container ?? 'app') || clashAt(scenario, at),
  );
  return misplaced && `The fault ${misplaced.fault} cannot be at ${stepName(misplaced.at)}.`;
}

function clashAt(scenario: Scenario, step: Step): boolean {
  const names = scenario.faults.flatMap(({ fault, at }) => (stepName(at) === stepName(step) ? fault : []));
  const ofPod = podFaultsAt(scenario, step);
  const ofNode = names.filter(isNodeFault).map((name): NodeFault => NODE_FAULTS[name]);
  // Only a call that is held can wait for other faults.
  const goesOn = ofPod.some(({ call }) => call && call.type !== 'hang');
  return (
    new Set(names).size < names.length ||
    (names.length > 1 && goesOn) ||
    ofPod.filter(({ reaches }) => reaches === 'sandbox').length > 1 ||
    (ofNode.some(({ stopsRuntime }) => stopsRuntime) && ofPod.some(({ reaches }) => reaches))
  );
}

/** What every scenario needs. */
export const BASIC_NEEDS: Need[] = ['cri-faults', 'pod-files'];

export function needsOf(scenario: Scenario): Need[] {
  const parts: (Feature | Action | FaultTerms)[] = [
    ...scenario.shape.map((name) => FEATURES[name]),
    ...actionsOf(scenario),
    ...scenario.faults.map(({ fault }) => FAULTS[fault]),
  ];
  return [...new Set([...BASIC_NEEDS, ...parts.flatMap(({ needs = [] }) => needs)])];
}

/** For a node that plays these, which have one fault of the node between them at most. */
export function setupOf(scenarios: Scenario[]): Setup {
  const name = scenarios.map(nodeFaultOf).find(Boolean);
  const fault: NodeFault | undefined = name && NODE_FAULTS[name];
  const parts = scenarios.flatMap((each): (Feature | Action)[] => [
    ...each.shape.map((name) => FEATURES[name]),
    ...actionsOf(each),
  ]);
  const images = [...new Set(parts.flatMap(({ image }) => image ?? []))];
  return { ...fault?.setup, ...(images.length > 0 && { images }) };
}

/** One line, which is the same for two scenarios only if they are. */
export function scenarioName({ shape, script, faults }: Scenario): string {
  const placed = faults.map(({ fault, at }) => `${fault} at ${stepName(at)}`).sort();
  return [shape.toSorted().join(' + ') || 'plain', script.join(', '), placed.join(' and ')].filter(Boolean).join('; ');
}

/** As sentences, each without its full stop. */
export function scenarioInWords(scenario: Scenario): string[] {
  const { shape, faults } = scenario;
  const actions = actionsOf(scenario);
  const when = (step: Step): string =>
    step.event === 'settled'
      ? `When it has settled${step.nth ? ` after action ${step.nth - 1}` : ' after its start'}`
      : `At the kubelet's ${stepName(step)}`;
  return [
    shape.length > 0
      ? `A pod is created: ${shape.map((name) => FEATURES[name].says).join('; ')}`
      : 'A pod with one container is created',
    ...actions.map(({ says }, index) => `Action ${index + 1}, once it has settled: ${says}`),
    ...faults.map(({ fault, at }) => `${when(at)}, ${FAULTS[fault].says}`),
    ...(actions.at(-1)?.deletes ? [] : ['At the end it is deleted']),
  ];
}
