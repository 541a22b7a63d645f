import { historyOf } from '../../recording/history/history.ts';
import type { Violation } from '../../judge/invariants/invariants.ts';
import type { PreparedAgent } from '../../node/provider.ts';
import type { Entry } from '../../recording/entry.ts';
import type { RoundRequest } from '../round.ts';
import { playScenarios, podsFor } from '../../spec/scenarios/play.ts';
import type { Played } from '../../spec/scenarios/scenario-player.ts';
import { nodeFaultOf, type Scenario, scenarioName, setupOf } from '../../spec/scenarios/scenario.ts';
import { rivalName } from '../../spec/scenarios/scenario-pod.ts';
import { type Step, stepsOf } from '../../spec/scenarios/steps.ts';
import { meets } from '../../spec/needs.ts';
import { type Spec, spec } from '../../spec/spec.ts';
import { otherBugBehind } from '../../judge/verdict/causes.ts';
import type { Cause, RoundOutcome } from '../../judge/verdict/inputs.ts';
import { ordersOf } from './coverage.ts';
import { DEVICE_COUNT } from '../../node/names.ts';
import { NODE_FAULTS, type NodeFault } from '../../spec/scenarios/node-faults.ts';

/** An older kubelet makes five API requests a second, and a node full of scenarios would wait for those. */
const QUICK_API = { kubeAPIQPS: 50, kubeAPIBurst: 100, eventRecordQPS: 50, eventBurst: 100 };

/** `resembles` is the spec whose signature shows for the same pod. It tells apart two causes that break an invariant alike. */
export type Symptom = Pick<Violation, 'invariant' | 'how'> & { resembles?: string };

/** What one playing of a scenario showed. */
export interface Outcome {
  scenario: Scenario;
  /** Why it was not played whole. What it broke until then is still suspect. */
  missed?: string;
  /** That was the node's doing, and not the scenario's. */
  isLost?: boolean;
  /** Its pod did not settle. */
  stuck?: boolean;
  violations: (Violation & Symptom)[];
  /** The deadlines that it missed while the machine was overloaded. */
  undecided: Outcome['violations'];
  steps: Step[];
  /** The orders of events in it. */
  orders: string[];
}

export interface BatchResult extends Pick<RoundOutcome, 'round' | 'agent' | 'trouble' | 'causes' | 'accounts'> {
  outcomes: Outcome[];
  /** Those that no one pod can be blamed for. On a node with one scenario they are that one's. */
  ofNode: Outcome['violations'];
}

/** Where the recording and the logs go, if the node shows a violation that is wanted. */
export interface Saving extends Pick<RoundRequest, 'folder' | 'path' | 'saved' | 'accounts'> {
  isWanted: (violation: Violation & Symptom) => boolean;
}

/** Scenarios that one node plays side by side, as one round of a spec. */
export class Batch {
  private pods: string[] = [];
  private played: Played[] = [];
  private entries: readonly Entry[] = [];
  /** Those that show without the logs, which do not say which of a node's pods a line is about. */
  private causes: Cause[] = [];

  constructor(readonly scenarios: Scenario[]) {}

  request(prepared: PreparedAgent, { isWanted, ...place }: Saving): RoundRequest {
    const savedFor: RoundRequest['savedFor'] = (broken, causes) => {
      this.causes = causes;
      return this.symptomsOf(broken).find(isWanted);
    };
    return { spec: this.specFor(prepared), prepared, side: 'agent', ...place, savedFor };
  }

  resultOf({ round, agent, trouble, causes, accounts, broken = [], undecided = [] }: RoundOutcome): BatchResult {
    const isAlone = this.scenarios.length === 1;
    const ofNode = this.symptomsOf(broken.filter(({ pod }) => pod === undefined));
    const hasCrashed = ofNode.some(({ invariant }) => invariant === 'agent-stays-up');
    const outcomes = this.scenarios.map((scenario, index): Outcome => {
      const own = (all: Violation[]): Outcome['violations'] =>
        this.symptomsOf(
          all.filter(({ pod }) => (pod === undefined ? isAlone : [this.pods[index], rivalName(this.pods[index]!)].includes(pod))),
        );
      const seen = { scenario, violations: own(broken), undecided: own(undecided), steps: [], orders: [] };
      // What follows a crash is no fault of the scenario's.
      const crashed = { ...seen, violations: isAlone ? ofNode : [], undecided: [] };
      if (hasCrashed) return isAlone ? crashed : { ...crashed, missed: 'The kubelet or the runtime crashed.' };
      if (trouble !== undefined) return { ...seen, missed: trouble, isLost: true };
      const { missed, stuck, settledAt } = this.played[index]!;
      const pod = historyOf(this.entries).pods.find(({ name }) => name === this.pods[index]);
      if (!pod || missed !== undefined) return { ...seen, missed: missed ?? 'The API never showed the pod.' };
      return { ...seen, stuck, steps: stepsOf(pod, settledAt).map(({ step }) => step), orders: ordersOf(pod) };
    });
    // Only a pod that went its whole way is like another.
    const ofSound = accounts?.flatMap((account) => {
      const { scenario, missed, stuck, violations, undecided } = outcomes[this.pods.indexOf(account.name)] ?? {};
      return scenario && !missed && !stuck && violations!.length + undecided!.length === 0
        ? { ...account, key: scenarioName(scenario) }
        : [];
    });
    return { outcomes, ofNode: isAlone ? [] : ofNode, round, agent, trouble, causes, accounts: ofSound };
  }

  private specFor(prepared: PreparedAgent): Spec {
    const { scenarios } = this;
    const setup = setupOf(scenarios);
    if (scenarios.length > 1 && !meets(prepared, 'fast-api-client')) setup.kubelet = { ...setup.kubelet, ...QUICK_API };
    const body: Spec['body'] = async (context) => {
      const scenarioPods = podsFor(context, scenarios);
      this.pods = scenarioPods.map(({ name }) => name);
      this.entries = context.entries;
      this.played = await playScenarios(context, scenarios, scenarioPods);
    };
    return { ...spec({ id: 'search', title: "A search's scenarios", setup, judgesRuntimeExit: true }, body), ofSearch: true };
  }

  private symptomsOf(violations: Violation[]): Outcome['violations'] {
    return violations.map((violation) => ({ ...violation, resembles: otherBugBehind(this.causes, violation)?.spec }));
  }
}

/** More would wait too long for each other at a fault of the node. */
export const PODS_PER_NODE = 30;
/** Each asks for CPU, of which a node may have one core. */
const RESIZED_PER_NODE = 8;

const hasRivalForDevice = ({ shape, faults }: Scenario): boolean =>
  shape.includes('device') && faults.some(({ fault }) => fault === 'rival');

/** Whether one node can play this scenario beside those. */
export function canJoin(batch: Scenario[], scenario: Scenario): boolean {
  const name = nodeFaultOf(scenario);
  const fault: NodeFault | undefined = name && NODE_FAULTS[name];
  const all = [...batch, scenario];
  const count = (part: string): number =>
    all.filter(({ shape, script }) => [...shape, ...script].some((each) => each === part)).length;
  return (
    batch.every((each) => nodeFaultOf(each) === name) &&
    all.length <= (fault?.pods ?? PODS_PER_NODE) &&
    count('device') + all.filter(hasRivalForDevice).length <= DEVICE_COUNT &&
    count('resize') <= RESIZED_PER_NODE &&
    // The kubelet pulls one image at a time, so a held pull would hold up the others.
    count('pulled-image') <= 1
  );
}
