import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  container,
  failingCalls,
  inPod,
  type Moment,
  podOf,
  type PodTrace,
  POLITE,
  prunedContainer,
  RELIST,
  type Signature,
  spec,
  STALL,
  statusOf,
  SYNC_BACKOFF,
  UNREPORTED,
  UNTIL_SHOWN,
  WORK,
} from '../../lib/index.ts';

const STARTING = {
  ms: 1.5 * SYNC_BACKOFF + 2 * RELIST + 2 * WORK,
  why: 'the back-off after a failed sync, two relists, and 10 s of work for each try',
};

const EXITS_WHEN_TOLD = 'until [ -e /scratch/exit ]; do sleep 1; done';

/** Only a relist after the pruning can have told the kubelet of the witness's exit. */
function isUpToDate(shown: V1Pod): boolean {
  const initDone = statusOf(shown, 'init')?.state?.terminated?.exitCode === 0;
  const { state, lastState } = statusOf(shown, 'witness') ?? {};
  return initDone && shown.status?.phase === 'Running' && Boolean(state?.terminated ?? lastState?.terminated);
}

export default spec(
  {
    id: 'pruned-init-waits-again',
    title: 'A pod whose init container took two tries stays initialised when that container is pruned',
    story:
      'A failed start leaves an init container that was made and never started. If the try that completed is removed first, ' +
      'the kubelet takes that leftover for the init container, and reports it as waiting. Under restartPolicy Never or ' +
      'OnFailure its own check forbids that change, so it drops each later status of the pod.',
    symptom:
      'After a prune job, a working pod goes back to Pending and Init:0/1 for ever. Or its status stops changing, and the ' +
      'kubelet logs "terminated init container … attempted illegal transition to non-terminated state".',
    upstream: UNREPORTED,
    remedy: "Remove the created init container (crictl rm ID). Leave the kubelet's exited containers out of prune jobs.",
    signature: signature(),
    breaks: ['status-is-true', 'conditions-agree'],
    tags: ['init', 'open'],
    needs: ['cri-faults', 'runtime-edits', 'pod-files'],
    checks: {
      'stays-running': 'A pod with restartPolicy Always is still Running, with its init container completed',
      'status-goes-on': "The API shows a container's exit in a pod with restartPolicy Never",
    },
    known: ['stays-running', 'status-goes-on'],
    knownIn: { kubelet: '>=1.22.10 <1.23.0 || >=1.23.6' },
    proof: {
      affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.23.5', runtime: 'containerd@1.7.24' },
      fails: 'stays-running',
    },
  },
  async ({ pods, faults, now, given, watch, untilGcIsAtLeast, check }) => {
    // The kubelet's garbage collection would remove the leftover, if it came before the pruning.
    await untilGcIsAtLeast(STARTING.ms);
    const shownAfterPruning = async (restartPolicy: string): Promise<Moment> => {
      const name = restartPolicy.toLowerCase();
      const firstStart = { method: 'StartContainer', pod: { name }, container: 'init', times: 1 };
      await faults.apply(failingCalls(firstStart, 'DeadlineExceeded'));
      const containers = [container('app', POLITE), container('witness', EXITS_WHEN_TOLD)];
      const pod = await pods.create(podOf(name, { restartPolicy, initContainers: [container('init', 'true')], containers }));
      // A kubelet with the bug of init-stuck-created makes no second try, and fails the checks for that.
      const running = pod.running();
      if ((await watch([running], STARTING)).verdict !== 'pass') return running;

      await faults.inject(prunedContainer(pod, 'init'));
      await pod.writeScratch('exit');
      const exitedAt = await given(pod.stopped(now(), 'witness'));
      return pod.shows("is Running and initialised after its witness's exit", isUpToDate, exitedAt);
    };
    const [ofAlways, ofNever] = await Promise.all([shownAfterPruning('Always'), shownAfterPruning('Never')]);

    await check('stays-running', () => expect(ofAlways).to.happenWithin(UNTIL_SHOWN));
    await check('status-goes-on', () => expect(ofNever).to.happenWithin(UNTIL_SHOWN));
  },
);

function signature(): Signature {
  return inPod(
    "An init container's completed run was removed, and the kubelet went by an older try that had never started",
    (pod) =>
      pod.faults.some(
        ({ kind, from }) => kind === 'prune-container' && pod.inits.some(({ name }) => isForgotten(pod, name, from)),
      ),
  );
}

function isForgotten(pod: PodTrace, init: string, prunedAt: number): boolean {
  const removed = pod.calls('RemoveContainer', init).flatMap(({ t, call }) => (t < prunedAt ? call.containerId : []));
  const tries = pod.instancesOf(init).filter(({ id }) => !removed.includes(id));
  const hasBoth =
    tries.some(({ startedAt, endedAt }) => startedAt === Infinity && endedAt > prunedAt) &&
    tries.some(({ exitCode }) => exitCode === 0);
  const waits = pod.showed((shown) => Boolean(statusOf(shown, init)?.state?.waiting), prunedAt);
  const isUnshown = (at: number): boolean =>
    at > prunedAt && at + STALL < pod.unwantedAt && !pod.states.some(({ t }) => t > at && t < pod.unwantedAt);
  const isSilent = pod.instances.some(({ startedAt, reportedAt }) => [startedAt, reportedAt].some(isUnshown));
  return hasBoth && (waits || isSilent) && pod.withheld(['CreateContainer'], prunedAt, { container: init });
}
