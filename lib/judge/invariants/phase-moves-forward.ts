import { pairs } from 'd3-array';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import type { History } from '../../recording/history/history.ts';
import { whenIn } from '../../recording/explain.ts';
import { isTerminal } from '../../recording/moments/pod-moments.ts';
import { type PodViolation, inEachPod, type Invariant, LIFECYCLE, SKEW } from './invariant.ts';

export const phaseMovesForward: Invariant = {
  holds: 'A terminal phase stays, and comes only when nothing of the pod runs',
  source: `${LIFECYCLE}#pod-phase`,
  excuses: "A static pod, whose mirror may show its next run. A container that a fault took from the kubelet's sight",
  find: inEachPod((pod, history) => (pod.isStatic ? [] : [...changes(pod, history), ...tooEarly(pod)])),
};

function changes(pod: PodTrace, { entries }: History): PodViolation[] {
  return pairs(pod.states).flatMap(([{ pod: before }, { t, pod: after }]) => {
    const [from, to] = [before.status?.phase, after.status?.phase];
    if (!isTerminal(before) || from === to || before.metadata?.uid !== after.metadata?.uid) return [];
    const seen = `Pod ${pod.name} went from ${from} to ${to}, ${whenIn(entries, t)}`;
    return { how: `a pod went from ${from} to ${to}`, at: t, seen, check: 'terminal-phase-stays' };
  });
}

function tooEarly(pod: PodTrace): PodViolation[] {
  const ended = pod.states.find((state) => isTerminal(state.pod));
  if (!ended || pod.suffered(['remove-sandbox'], ended.t)) return [];
  return pod.instances
    .filter(({ podUid, runningAt }) => podUid === ended.pod.metadata?.uid && runningAt > ended.t + SKEW)
    .map(({ name, askedAt }) => ({
      how: `a container ${askedAt > ended.t ? 'started after' : 'still ran when'} its pod was shown as ended`,
      at: ended.t,
      seen: `Container ${name} of pod ${pod.name} ran after the API had shown the pod as ${ended.pod.status!.phase}`,
    }));
}
