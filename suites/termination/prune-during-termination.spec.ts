import { expect } from 'chai';
import {
  HOUSEKEEPING,
  initContainer,
  inLog,
  politePod,
  prunedImage,
  RELIST,
  type Signature,
  spec,
  STATUS_SYNC,
  statusNeedsImage,
  stubbornPod,
  WORK,
} from '../../lib/index.ts';

// Long enough for the second prune to fall inside it.
const GRACE_SECONDS = 5;

const DELETION = {
  ms: GRACE_SECONDS * 1000 + RELIST + HOUSEKEEPING + STATUS_SYNC + WORK,
  why: 'the grace period, a relist, housekeeping, a status sync, and 10 s of work',
};

export default spec(
  {
    id: 'prune-during-termination',
    title: 'A pod is deleted although the image of its init container was pruned',
    story:
      'A prune job removed the image of an init container that had exited. dockershim inspected the image to give a ' +
      "container's status, so the whole pod's status failed for ever, and the pod stayed Terminating.",
    symptom: 'A pod stays Terminating after an image prune, and the kubelet logs "unable to inspect docker image".',
    upstream: 'kubernetes/kubernetes#84214',
    remedy: 'Load the pruned image again, and the pod will finish.',
    upgrades: [{ program: 'kubelet', to: '1.18.0' }],
    signature: signature(),
    breaks: ['converges'],
    tags: ['core', 'termination'],
    needs: ['images', 'image-pruning'],
    setup: { images: ['init-before', 'init-during'] },
    checks: { 'deleted-in-time': 'Both pods are gone' },
    proof: {
      affected: { kubelet: '1.17.2', runtime: 'docker@20.10' },
      fixed: { kubelet: '1.18.8', runtime: 'docker@20.10' },
      fails: 'deleted-in-time',
      injected: statusNeedsImage,
    },
  },
  async ({ pods, faults, given, check, sample, now }) => {
    const terminationGracePeriodSeconds = GRACE_SECONDS;
    const [before, during] = await Promise.all([
      pods.start(politePod('pruned-before', { terminationGracePeriodSeconds, initContainers: [initContainer('init-before')] })),
      pods.start(stubbornPod('pruned-during', { terminationGracePeriodSeconds, initContainers: [initContainer('init-during')] })),
    ]);

    await faults.inject(prunedImage('init-before'));
    const first = await before.delete();

    const second = await during.delete();
    await given(second.terminating);
    await faults.inject(prunedImage('init-during'));
    // Had the pod gone already, the prune would have come too late to test anything.
    await given({ ...second.terminating, since: now() }, 0);

    sample('deletionMs', [first.gone, second.gone]);
    await check('deleted-in-time', () => expect([first.gone, second.gone]).to.happenWithin(DELETION));
  },
);

function signature(): Signature {
  return inLog("ContainerStatus failed because the container's image was gone", {
    kubelet:
      /ContainerStatus.* from runtime service failed.*(unable to inspect docker image|the image of this container.* is gone)/,
  });
}
