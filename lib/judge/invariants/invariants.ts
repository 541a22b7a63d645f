import type { History } from '../../recording/history/history.ts';
import { agentStaysUp } from './agent-stays-up.ts';
import { claimsAreExclusive } from './claims-are-exclusive.ts';
import { conditionsAgree } from './conditions-agree.ts';
import { converges } from './converges.ts';
import { goneMeansStopped } from './gone-means-stopped.ts';
import { graceIsKept } from './grace-is-kept.ts';
import { healthyPodsUndisturbed } from './healthy-pods-undisturbed.ts';
import { hooksAreDelivered } from './hooks-are-delivered.ts';
import { initOrder } from './init-order.ts';
import type { Violation as AnyViolation } from './invariant.ts';
import { nothingLeftBehind } from './nothing-left-behind.ts';
import { oneInstance } from './one-instance.ts';
import { phaseMovesForward } from './phase-moves-forward.ts';
import { probesAreHeeded } from './probes-are-heeded.ts';
import { readyIsEarned } from './ready-is-earned.ts';
import { statusIsTrue } from './status-is-true.ts';
import { statusRemembers } from './status-remembers.ts';
import { specIsDelivered } from './spec-is-delivered.ts';
import { volumesOutliveContainers } from './volumes-outlive-containers.ts';
import { checkResult } from '../checks/outcome.ts';
import { END_CHECKS } from '../../recording/end-checks.ts';
import type { CheckResult } from '../results.ts';
import { entriesOf } from '../../recording/recording.ts';

/** The rules that every recording must keep. */
export const INVARIANTS = {
  'init-order': initOrder,
  'one-instance': oneInstance,
  'phase-moves-forward': phaseMovesForward,
  'status-is-true': statusIsTrue,
  'status-remembers': statusRemembers,
  'conditions-agree': conditionsAgree,
  'spec-is-delivered': specIsDelivered,
  'ready-is-earned': readyIsEarned,
  'probes-are-heeded': probesAreHeeded,
  'hooks-are-delivered': hooksAreDelivered,
  'grace-is-kept': graceIsKept,
  'gone-means-stopped': goneMeansStopped,
  'healthy-pods-undisturbed': healthyPodsUndisturbed,
  'volumes-outlive-containers': volumesOutliveContainers,
  'claims-are-exclusive': claimsAreExclusive,
  converges,
  'nothing-left-behind': nothingLeftBehind,
  'agent-stays-up': agentStaysUp,
} as const;

export type InvariantId = keyof typeof INVARIANTS;
export const INVARIANT_IDS = Object.keys(INVARIANTS) as InvariantId[];

export function isInvariant(id: string): id is InvariantId {
  return Object.hasOwn(INVARIANTS, id);
}

/** The invariant that a check which is no spec's own stands for, where another spec's bug can be why it fails. */
export function invariantOf(check: string): InvariantId | undefined {
  if (check === 'terminal-phase-stays') return 'phase-moves-forward';
  return isInvariant(check) ? check : undefined;
}

export type Violation = AnyViolation<InvariantId>;

/** For each pod, the first time that it broke an invariant in each way. The earliest comes first. What came before an upgrade is not the agent's. */
export function violationsIn(history: History): Violation[] {
  const all = INVARIANT_IDS.flatMap((invariant) => INVARIANTS[invariant].find(history).map((found) => ({ invariant, ...found })));
  const upgradedAt = entriesOf(history.entries, 'fault').find(({ fault }) => fault === 'upgrade')?.t ?? -Infinity;
  const first = new Map<string, Violation>();
  for (const violation of all.sort((a, b) => a.at - b.at))
    if (violation.at >= upgradedAt && !first.has(keyOf(violation))) first.set(keyOf(violation), violation);
  return [...first.values()];
}

/** The deadlines that were missed while the machine was overloaded. The recording neither proves these nor rules them out. */
export function undecidedIn(history: History, violations = violationsIn(history)): Violation[] {
  const proven = new Set(violations.map(keyOf));
  return violationsIn({ ...history, loads: [] }).filter((violation) => !proven.has(keyOf(violation)));
}

function keyOf({ invariant, how, pod }: Violation): string {
  return [invariant, how, pod].join('\n');
}

/** The checks that every spec gets, with what each expects. The first two are parts of invariants. */
export const STANDING_CHECKS = {
  'kubelet-stays-up': 'The kubelet never exits unasked',
  'terminal-phase-stays': 'A pod that has Succeeded or Failed keeps that phase',
  ...END_CHECKS,
} as const;

const HELD = { 'kubelet-stays-up': 'The kubelet never exited on its own', 'terminal-phase-stays': 'No pod left such a phase' };

export function standingCheck(id: keyof typeof HELD, violations: Violation[]): CheckResult {
  const own = violations.filter(({ check }) => check === id);
  const pods = own.flatMap(({ pod }) => pod ?? []);
  return checkResult(id, STANDING_CHECKS[id], { verdict: own[0] ? 'fail' : 'pass', seen: own[0]?.seen ?? HELD[id], pods });
}
