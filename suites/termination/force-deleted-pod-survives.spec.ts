import { expect } from 'chai';
import {
  failingCalls,
  HOUSEKEEPING,
  inPod,
  type Moment,
  type PodView,
  politePod,
  RELIST,
  type Signature,
  spec,
  SYNC_BACKOFF,
  WORK,
} from '../../lib/index.ts';

// A removal reaches the kubelet as several updates, each good for one attempt. The errors must outlast them all.
const OUTAGE = 2 * RELIST + HOUSEKEEPING;

const RETRY = {
  ms: 1.5 * SYNC_BACKOFF + RELIST + WORK,
  why: 'the back-off after a failed sync with its jitter, a relist, and 10 s of work',
};

export default spec(
  {
    id: 'force-deleted-pod-survives',
    title: 'A force-deleted pod is stopped although the first attempt failed',
    story:
      'The kubelet retried a failed termination only for pods that were still in its configuration. After one runtime error, ' +
      'a pod that had been force-deleted, or whose manifest had been removed, ran on unseen until the kubelet was restarted.',
    symptom:
      'The containers of a force-deleted pod keep running. The kubelet logs "Error syncing pod, skipping" with ' +
      '"KillContainerError", and never tries again.',
    upstream: 'kubernetes/kubernetes#113145',
    remedy: 'Restart the kubelet, which then stops the containers.',
    upgrades: [{ program: 'kubelet', to: '1.27.0' }],
    signature: signature(),
    breaks: ['grace-is-kept', 'nothing-left-behind', 'converges'],
    tags: ['termination'],
    needs: ['cri-faults'],
    sharesCluster: true,
    checks: { 'process-ends': 'Once the runtime works again, the containers of every removed pod end' },
    proof: {
      affected: { kubelet: '1.25.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.29.4', runtime: 'containerd@1.6.20' },
      fails: 'process-ends',
    },
  },
  async ({ pods, staticPods, faults, has, letPass, check }) => {
    const removeDuringOutage = async (pod: PodView, remove: () => Promise<unknown>): Promise<Moment> => {
      const containerErrors = await faults.apply(failingCalls({ method: 'StopContainer', pod }, 'Unknown'));
      // Stopping the sandbox would kill its containers too.
      const sandboxErrors = await faults.apply(failingCalls({ method: 'StopPodSandbox', pod }, 'Unknown'));
      await remove();
      await containerErrors.landed();
      await sandboxErrors.landed();
      await letPass(OUTAGE);
      await containerErrors.undo();
      return pod.stopped(await sandboxErrors.undo());
    };

    const [forced, fromFile] = await Promise.all([
      pods.start(politePod('forced')),
      has('static-pods') ? staticPods.start(politePod('from-file')) : undefined,
    ]);
    const ends = await Promise.all([
      removeDuringOutage(forced, () => forced.delete(0)),
      ...(fromFile ? [removeDuringOutage(fromFile, () => fromFile.remove())] : []),
    ]);

    await check('process-ends', () => expect(ends).to.happenWithin(RETRY));
  },
);

function signature(): Signature {
  return inPod(
    'A call to stop a pod that the kubelet no longer had in its configuration failed, and the kubelet did not call it again',
    (pod) =>
      (pod.isStatic ? pod.deletedAt : pod.goneAt) < Infinity &&
      ['StopContainer', 'StopPodSandbox'].some((method) =>
        pod
          .answers(method)
          .some(({ t, outcome }) => outcome.code !== 'OK' && pod.withheld([method], t, { ms: 2 * SYNC_BACKOFF })),
      ),
  );
}
