import { named } from '../../recording/history/calls.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { isUp, type Instance } from '../../recording/history/instances.ts';
import { statusOf } from '../../recording/moments/pod-moments.ts';
import { type PodViolation, capitalised, inEachPod, type Invariant, inWords, LIFECYCLE, roleIn, SKEW } from './invariant.ts';
import { RELIST } from '../../recording/periods.ts';

export const oneInstance: Invariant = {
  holds: 'No container runs twice at once, and none that must not restart runs again',
  source: `${LIFECYCLE}#restart-policy`,
  excuses:
    'A container that never started, or was removed before the API showed its exit. Under OnFailure, one that the kubelet stopped. ' +
    'An init container that was removed, while no app container runs. A static pod whose manifest was written ' +
    'again. A pod that a restart rule starts over. A pod that took the name of one that was deleted by force. ' +
    'A container whose shim was killed, which the runtime lists as running after it has stopped it',
  find: inEachPod((pod) => [...overlaps(pod), ...reruns(pod), ...needlessSandboxes(pod)]),
};

function pairsOf(pod: PodTrace): [earlier: Instance, later: Instance][] {
  const started = pod.instances.filter(({ startedAt }) => startedAt < Infinity);
  return started.flatMap((earlier) =>
    started
      .filter(({ name, startedAt }) => name === earlier.name && startedAt > earlier.startedAt)
      .map((later): [Instance, Instance] => [earlier, later]),
  );
}

function overlaps(pod: PodTrace): PodViolation[] {
  return pairsOf(pod)
    .filter(([earlier, later]) => (pod.isStatic || earlier.podUid === later.podUid) && earlier.runningAt > later.startedAt)
    .filter(([earlier, later]) => !(pod.suffered(['kill-shim'], later.startedAt) && earlier.endedAt <= later.startedAt))
    .map(([earlier, later]) => ({
      how: `${roleIn(pod, later.name)} ran twice at once${earlier.podUid === later.podUid ? '' : ', under two UIDs'}`,
      at: later.startedAt,
      seen: `${capitalised(inWords(pod, later.name))} started again while its earlier run went on`,
    }));
}

/** Whether the kubelet knew by this time that the run had ended, and nothing since has asked for the pod anew. */
function isKnownEnded(pod: PodTrace, instance: Instance, by: number): boolean {
  const wasShown = pod.states.some(({ t, pod: shown }) => {
    const status = statusOf(shown, instance.name);
    return t < by && status?.state?.terminated && pod.instanceWithId(status.containerID) === instance;
  });
  const isRenewed = pod.requests.some(({ t, verb }) => verb !== 'delete' && t > instance.askedAt && t < by);
  return (
    instance.startedAt < by && instance.reportedAt < by && !isRenewed && (wasShown || !pod.suffered(['prune-container'], by))
  );
}

/** The documentation has a pod initialised again if the record of that is lost while no app container runs. */
function beginsAnew(pod: PodTrace, at: number): boolean {
  return (
    pod.suffered(['prune-container'], at) &&
    !pod.instances.some((instance) => pod.roleOf(instance.name) === 'app container' && isUp(instance, at))
  );
}

function reruns(pod: PodTrace): PodViolation[] {
  const staysEnded = (earlier: Instance, later: Instance): boolean => {
    const role = pod.roleOf(earlier.name);
    if (pod.startedOver(earlier.askedAt, later.askedAt)) return false;
    if (role === 'init container')
      return (
        earlier.sandboxId === later.sandboxId &&
        (earlier.exitCode === 0 || pod.endsFor(earlier.name, earlier.exitCode)) &&
        !beginsAnew(pod, later.askedAt)
      );
    const wasKilled = pod.restartPolicyOf(earlier.name) === 'OnFailure' && named(earlier.calls, 'StopContainer').length > 0;
    return role === 'app container' && pod.endsFor(earlier.name, earlier.exitCode) && !wasKilled;
  };
  return pairsOf(pod)
    .filter(([earlier, later]) => earlier.podUid === later.podUid && staysEnded(earlier, later))
    .filter(([earlier, later]) => later.askedAt < Infinity && isKnownEnded(pod, earlier, later.askedAt))
    .map(([{ name, exitCode }, later]) => ({
      how: `${roleIn(pod, name)} ran again after it had ended for good`,
      at: later.askedAt,
      seen: `${capitalised(inWords(pod, name))} ran again after it had exited with ${exitCode}, under the policy ${pod.restartPolicyOf(name)}`,
    }));
}

function needlessSandboxes(pod: PodTrace): PodViolation[] {
  const hasFinished = (name: string, uid: string, by: number): boolean =>
    pod
      .instancesOf(name)
      .some((instance) => instance.podUid === uid && pod.endsFor(name, instance.exitCode) && isKnownEnded(pod, instance, by));
  // The kubelet decides on a new sandbox before it stops the old one, which a fault may hold up.
  const decidedAt = (began: number): number =>
    named(pod.criCalls, 'StopPodSandbox').find(
      ({ rule, ended }) => rule !== undefined && ended <= began && ended > began - RELIST,
    )?.began ?? began - SKEW;
  return named(pod.criCalls, 'RunPodSandbox')
    .filter(({ began, pod: owner }) => pod.spec.containers.every(({ name }) => hasFinished(name, owner!.uid, decidedAt(began))))
    .map(({ began }) => ({
      how: 'a pod that had finished got a new sandbox',
      at: began,
      seen: `Pod ${pod.name} got a new sandbox after all its containers had ended for good`,
    }));
}
