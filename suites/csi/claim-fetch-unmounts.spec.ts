import { expect } from 'chai';
import { entriesOf, failingRequests, inPod, type Signature, spec, STALL, stopped } from '../../lib/index.ts';
import { podOn, startMarker, unpublishedInUse } from './common.ts';

export default spec(
  {
    id: 'claim-fetch-unmounts',
    title: 'A running pod keeps its volume when a restarted kubelet cannot fetch its claim',
    story:
      'A restarted kubelet takes its list of wanted volumes for complete after one pass, even if the API server failed it. ' +
      'It then unmounts the volumes whose claims it could not read, under their running pods.',
    symptom: "After a kubelet restart, 'failed to fetch PVC from API server', and then UnmountVolume for a pod that runs.",
    upstream: 'kubernetes/kubernetes#120150',
    remedy: 'Restart kubelets only while the API server is well. Restart the pods that were hit.',
    signature: signature(),
    breaks: ['volumes-outlive-containers'],
    tags: ['csi', 'restart', 'open'],
    needs: ['plugins', 'services', 'api-faults'],
    checks: { 'stays-published': "The pod's volume is not unpublished" },
    known: ['stays-published'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'stays-published' },
  },
  async ({ pods, plugins, faults, control, given, letPass, check }) => {
    const driver = await plugins.startCsiDriver();
    const claim = await driver.claim('data');
    const [marker] = await Promise.all([startMarker({ pods, given, letPass }, driver), pods.start(podOn(claim, 'app'))]);

    const outage = await faults.inject(stopped('kubelet'));
    await marker.pod.delete(0);
    const errors = control ? undefined : await faults.apply(failingRequests('persistentvolumeclaims', 'get'));
    const restartedAt = await outage.undo();
    await errors?.landed();
    await given(driver.registered(restartedAt));
    await letPass(STALL);
    await errors?.undo();
    await marker.swept(restartedAt);
    await check('stays-published', () => expect(claim.calls('NodeUnpublishVolume')).to.be.empty, {
      pass: "The kubelet unmounted a deleted pod's volume, and left this one alone",
      fail: 'The kubelet unpublished the volume of pod app, which was running',
    });
  },
);

function signature(): Signature {
  return inPod(
    "A restarted kubelet unpublished a running pod's volume, because it could not fetch its claim",
    // A pod that is being deleted gets no such Event.
    (pod, { entries }) =>
      unpublishedInUse(pod) &&
      (pod.hadEvent('FailedMount', /failed to fetch PVC/) ||
        entriesOf(entries, 'fault').some(({ name }) => name.includes('persistentvolumeclaims'))),
  );
}
