import { withSlack } from '../../judge/checks/load.ts';
import { messageOf } from '../../errors.ts';
import { CALL_ACTIONS, caughtCalls } from '../../faults/caught-calls.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { isTerminal } from '../../recording/moments/pod-moments.ts';
import type { AppliedFault } from '../injector.ts';
import type { CsiDriver } from '../plugins.ts';
import type { Action } from './actions.ts';
import type { SharedNodeFault } from './shared-node-fault.ts';
import { isOverdue, isSettled, type Observer, type Snapshot } from './observer.ts';
import { FAULT_MS } from './pod-faults.ts';
import { actionsOf, isNodeFault, podFaultsAt, type Scenario } from './scenario.ts';
import { selectorOf, type Step, stepName } from './steps.ts';
import type { ScenarioPod } from './scenario-pod.ts';

/** For a pod that never comes to rest, as in a loop of restarts. */
const LONGEST_RUN_MS = 240_000;

export interface Played {
  pod: string;
  /** Why it does not count: a step never came, or a fault could not be made. */
  missed?: string;
  /** The pod did not settle, so the rest was not played. */
  stuck: boolean;
  /** The times at which the pod had settled, and was to stay. */
  settledAt: number[];
}

/** Plays one scenario on a node that may play others. It judges nothing. */
export class ScenarioPlayer {
  private readonly settledAt: number[] = [];
  /** By name, the steps whose faults have yet to be made. */
  private readonly ahead: Map<string, Step>;
  private readonly armed: AppliedFault[] = [];
  private stepsUnderWay = 0;
  private mustBeReady = true;
  private stuck = false;
  private missed?: string;
  private endsAt = Infinity;

  constructor(
    private readonly scenario: Scenario,
    private readonly scenarioPod: ScenarioPod,
    private readonly observer: Observer,
    private readonly nodeFault?: SharedNodeFault,
  ) {
    this.ahead = new Map(scenario.faults.map(({ at }) => [stepName(at), at]));
  }

  async play(driver?: CsiDriver): Promise<Played> {
    const { scenarioPod, settledAt } = this;
    this.endsAt = scenarioPod.tools.now() + withSlack(LONGEST_RUN_MS);
    try {
      await scenarioPod.createObjects(driver);
      for (const step of this.ahead.values()) if (step.event !== 'settled') await this.watchFor(step);
      await scenarioPod.create();
      await this.followScript();
      if (scenarioPod.rival && !this.stuck) await this.seeOff(scenarioPod.rival);
    } catch (error) {
      this.missed ??= messageOf(error);
    }
    const [unreached] = this.ahead.keys();
    this.ahead.clear();
    this.nodeFault?.withdraw(scenarioPod);
    await Promise.allSettled(this.armed.map((fault) => fault.undo()));
    const missed = this.missed ?? (unreached && `The pod never reached ${unreached}.`);
    return { pod: scenarioPod.name, settledAt, stuck: this.stuck, ...(missed && { missed }) };
  }

  /** It stops where the pod is stuck, so that the recording ends in that state. */
  private async followScript(): Promise<void> {
    const { scenarioPod } = this;
    if (!(await this.rest())) return;
    for (const action of actionsOf(this.scenario)) {
      // A fault may have deleted the pod, or put it back, and one that has ended can only be deleted.
      const hasEnded = scenarioPod.isWanted && isTerminal(scenarioPod.view.latest() ?? {});
      if (scenarioPod.isWanted === (action.revives ?? false) || (hasEnded && !action.deletes)) continue;
      const since = scenarioPod.tools.now();
      await action.perform(scenarioPod);
      if (action.harms) this.mustBeReady = false;
      if (!(await this.rest(action, since))) return;
    }
    // A manifest that a fault puts back is removed once more.
    while (scenarioPod.isWanted) {
      await scenarioPod.delete();
      if (!(await this.settle())) return;
    }
  }

  private async seeOff(rival: ScenarioPod): Promise<void> {
    if (!(await this.settle(undefined, rival))) return;
    await rival.delete();
    await this.settle(undefined, rival);
  }

  private async rest(action?: Action, since = 0): Promise<boolean> {
    const { scenarioPod, settledAt } = this;
    if (!(await this.settle((pod, { history }) => action?.hasShown?.(pod, since, history.end) ?? true))) return false;
    if (!scenarioPod.isWanted) return true;
    settledAt.push(scenarioPod.tools.now());
    const step: Step = { event: 'settled', ...(settledAt.length > 1 && { nth: settledAt.length }) };
    if (!this.ahead.has(stepName(step))) return true;
    await this.reach(step, () => Promise.resolve());
    return this.settle();
  }

  /** Whether the pod settled before it was overdue. */
  private async settle(
    hasShown: (pod: PodTrace, snapshot: Snapshot) => boolean = () => true,
    scenarioPod = this.scenarioPod,
  ): Promise<boolean> {
    const since = scenarioPod.tools.now();
    let settled = false;
    await this.observer.until((snapshot) => {
      if (this.missed !== undefined) return true;
      if (snapshot.history.end > this.endsAt) throw new Error('The pod never came to rest.');
      const pod = snapshot.history.pods.find(({ name }) => name === scenarioPod.name);
      if (!pod || this.stepsUnderWay > 0 || (snapshot.inventory?.t ?? Infinity) < since) return false;
      settled = hasShown(pod, snapshot) && isSettled(pod, snapshot, this.mustBeReady);
      return settled || isOverdue(pod, snapshot);
    });
    this.stuck = !settled;
    if (scenarioPod.isWanted) await scenarioPod.lookAtVolume();
    return settled && this.missed === undefined;
  }

  private async watchFor(step: Step): Promise<void> {
    const { scenarioPod } = this;
    const { call = CALL_ACTIONS.hold, lasts } = podFaultsAt(this.scenario, step).find((each) => each.call) ?? {};
    const rule = { ...selectorOf(step, scenarioPod), action: call, times: lasts ? undefined : 1 };
    const target = `${stepName({ ...step, after: undefined })} of pod ${scenarioPod.name}`;
    const fault = await scenarioPod.tools.faults.arm(caughtCalls(target, scenarioPod, rule, LONGEST_RUN_MS));
    this.armed.push(fault);
    void fault.landed().then(
      () => this.reach(step, () => fault.undo()),
      () => {},
    );
  }

  /** Makes the step's faults. It never rejects. */
  private async reach(step: Step, release: () => Promise<unknown>): Promise<void> {
    const { scenario, scenarioPod } = this;
    if (!this.ahead.delete(stepName(step))) return;
    const miss = (error: unknown): void => void (this.missed ??= messageOf(error));
    const faults = podFaultsAt(scenario, step);
    const proceed = async (): Promise<void> => {
      try {
        for (const { make } of faults) await make?.(scenarioPod);
        if (faults.some(({ lasts }) => lasts)) await scenarioPod.tools.letPass(FAULT_MS);
      } catch (error) {
        miss(error);
      }
      await release().catch(miss);
    };
    const isShared = scenario.faults.some(({ fault, at }) => isNodeFault(fault) && stepName(at) === stepName(step));
    this.stepsUnderWay++;
    await (isShared ? this.nodeFault!.arrive({ scenarioPod, proceed }).catch(miss) : proceed());
    this.stepsUnderWay--;
  }
}
