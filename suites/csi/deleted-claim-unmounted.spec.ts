import { expect } from 'chai';
import { inPod, logLines, type Signature, spec, stopped } from '../../lib/index.ts';
import { podOn, startMarker, unpublishedInUse } from './common.ts';

const ERROR = /PVC is being deleted/;

export default spec(
  {
    id: 'deleted-claim-unmounted',
    title: 'A running pod keeps its volume when its claim is Terminating and the kubelet restarts',
    story:
      'A claim that is deleted stays for as long as a pod uses it. A restarted kubelet left such a claim out of the volumes ' +
      'that it wanted, and unmounted it under the running pod.',
    symptom: "After a kubelet restart, 'PVC is being deleted', and then UnmountVolume for a pod that runs.",
    upstream: 'kubernetes/kubernetes#130335',
    remedy: 'Delete a pod before its claim.',
    upgrades: [{ program: 'kubelet', to: '1.32.4', backports: ['1.30.12', '1.31.8'] }],
    signature: signature(),
    breaks: ['volumes-outlive-containers'],
    tags: ['csi', 'restart'],
    needs: ['plugins', 'services'],
    checks: { 'stays-published': "The pod's volume is not unpublished" },
    proof: {
      affected: { kubelet: '1.32.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.33.4', runtime: 'containerd@1.7.24' },
      fails: 'stays-published',
    },
  },
  async ({ pods, plugins, faults, given, letPass, check }) => {
    const driver = await plugins.startCsiDriver();
    const claim = await driver.claim('data');
    const [marker] = await Promise.all([startMarker({ pods, given, letPass }, driver), pods.start(podOn(claim, 'app'))]);

    await claim.delete();
    const outage = await faults.inject(stopped('kubelet'));
    await marker.pod.delete(0);
    await marker.swept(await outage.undo());
    await check('stays-published', () => expect(claim.calls('NodeUnpublishVolume')).to.be.empty, {
      pass: "The kubelet unmounted a deleted pod's volume, and left this one alone",
      fail: 'The kubelet unpublished the volume of pod app, which was running',
    });
  },
);

function signature(): Signature {
  return inPod(
    "A restarted kubelet unpublished a running pod's volume, because its claim was being deleted",
    // An older kubelet sends few requests a second, so its Event may come after the round.
    (pod, traces) =>
      unpublishedInUse(pod) && (pod.hadEvent('FailedMount', ERROR) || logLines(traces, 'kubelet', ERROR).length > 0),
  );
}
