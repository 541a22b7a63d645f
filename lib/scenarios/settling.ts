import { withSlack } from '../checks/slack.ts';
import type { PodTrace } from '../history/pod-history.ts';
import { patienceFor, progressOf } from '../invariants/converges.ts';
import { remainsOf, untilCleanOf } from '../invariants/nothing-left-behind.ts';
import { untruth, UNTIL_TRUE } from '../invariants/status-is-true.ts';
import { conditionOf, isTerminal } from '../moments/pod-moments.ts';
import type { Sight } from './observer.ts';

/** So that an inventory begins after each deadline. */
export const PAST_DEADLINE_MS = 3000;

/** Whether the node has done all that was asked of the pod, and the API says so. */
export function isSettled(pod: PodTrace, { history, inventory }: Sight, mustBeReady: boolean): boolean {
  if (!inventory) return false;
  const { t } = inventory;
  const shown = pod.stateAt(t);
  if (!pod.isWanted(t)) return progressOf(pod, t).arrived && remainsOf(pod, inventory.inventory, history).length === 0;
  if (
    pod.events.some(({ reason, message }) => reason === 'FailedMount' && /configmap "[^"]+" not found/.test(message)) &&
    pod.instances.length === 0
  )
    return true;
  const isReady = !mustBeReady || isTerminal(shown ?? {}) || conditionOf(shown, 'Ready') === 'True';
  return progressOf(pod, t).arrived && isReady && untruth(pod, inventory) === undefined;
}

/** Whether the pod has been quiet for so long that every invariant's deadline has passed. */
export function isOverdue(pod: PodTrace, { history }: Sight): boolean {
  const { from, to } = pod.quiet.at(-1) ?? { from: 0, to: 0 };
  const longest = Math.max(patienceFor(pod, from), UNTIL_TRUE.ms, untilCleanOf(pod));
  return to === history.end && to - from > withSlack(longest) + PAST_DEADLINE_MS;
}
