import type { V1Pod } from '@kubernetes/client-node';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { conditionOf, isTerminal, statusOf } from '../../recording/moments/pod-moments.ts';
import { inEachPod, type Invariant, LIFECYCLE, roleIn, wasEvicted } from './invariant.ts';

export const conditionsAgree: Invariant = {
  holds: "A pod's conditions agree with each other, and with what its status says of its containers",
  source: `${LIFECYCLE}#pod-conditions`,
  excuses:
    'A pod that has ended, which is for ready-is-earned to judge. A pod that the kubelet is ending may be unready with ready containers',
  find: inEachPod((pod) =>
    pod.states.flatMap(({ t, pod: shown }) => {
      const how = !isTerminal(shown) && disagreement(pod, shown, t);
      return how ? { how, at: t, seen: `For pod ${pod.name}, ${how}` } : [];
    }),
  ),
};

function disagreement(pod: PodTrace, shown: V1Pod, at: number): string | undefined {
  const holds = (type: string): boolean => conditionOf(shown, type) === 'True';
  const lasting = [...pod.sidecars, ...pod.spec.containers].map(({ name }) => ({ name, ...statusOf(shown, name) }));
  const idle = lasting.find(({ ready, state }) => ready && !state?.running);
  if (idle) return `${roleIn(pod, idle.name)} was shown as ready and as not running`;
  const unready = lasting.find(({ ready }) => !ready);
  if (holds('ContainersReady') && unready) return `ContainersReady was True and ${roleIn(pod, unready.name)} was not ready`;
  if (holds('Ready') && conditionOf(shown, 'ContainersReady') === 'False') return 'Ready was True and ContainersReady was not';
  const isEnding = shown.status?.reason !== undefined || wasEvicted(pod, at);
  if (conditionOf(shown, 'ContainersReady') === 'False' && !unready && !isEnding)
    return 'every container was ready and ContainersReady was False';
  const neverRan = ({ name }: { name: string }): boolean =>
    pod.criCalls.length > 0 && pod.instancesOf(name).every(({ askedAt }) => askedAt > at);
  return holds('Initialized') && pod.inits.some(neverRan) ? 'Initialized was True before an init container had run' : undefined;
}
