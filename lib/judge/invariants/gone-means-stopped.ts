import { uidOnNode } from '../../recording/moments/pod-moments.ts';
import { capitalised, inEachPod, type Invariant, inWords, LIFECYCLE, SKEW } from './invariant.ts';

export const goneMeansStopped: Invariant = {
  holds: 'The kubelet takes a pod from the API only when none of its containers runs',
  source: `${LIFECYCLE}#pod-termination`,
  excuses:
    'A forced or second deletion. A static pod that was put back, or whose manifest a new kubelet never read. ' +
    "A container that a fault took from the kubelet's sight",
  find: inEachPod((pod) => {
    const deletions = pod.requests.filter(({ verb }) => verb === 'delete');
    const gone = pod.states.find(({ t, event }) => event === 'DELETED' && t > (deletions[0]?.t ?? Infinity));
    if (!gone) return [];
    const wasGraceful =
      pod.isStatic || pod.states.some(({ t, pod: { metadata } }) => t <= gone.t && metadata?.deletionGracePeriodSeconds);
    if (!wasGraceful || pod.suffered(['remove-sandbox'], gone.t) || pod.isWanted(gone.t)) return [];
    if (deletions.filter(({ t }) => t < gone.t).length > 1 || pod.wasOrphaned(gone.t)) return [];
    const what = pod.isStatic ? 'mirror pod' : 'pod';
    return pod.instances
      .filter(({ podUid, askedAt, runningAt }) => podUid === uidOnNode(gone.pod) && askedAt < gone.t && runningAt > gone.t + SKEW)
      .map(({ name }) => ({
        how: `a ${what} left the API while a container ran`,
        at: gone.t,
        seen: `${capitalised(inWords(pod, name))} still ran after the ${what} had left the API`,
      }));
  }),
};
