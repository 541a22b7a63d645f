import { expect } from 'chai';
import { inPod, politePod, type Signature, spec, STALL, stopped, UNTIL_REMOVED, withVolume } from '../../lib/index.ts';

export default spec(
  {
    id: 'lost-secret-blocks-deletion',
    title: 'A pod goes although it and its Secret were deleted while the kubelet was down',
    story:
      'A restarted kubelet learned of a wanted volume only by mounting it again. If its Secret had gone, that failed, and ' +
      'nothing ever unmounted the volume.',
    symptom:
      "After a kubelet restart, a pod stays Terminating, with 'MountVolume.SetUp failed' and 'secret not found'. Its " +
      'namespace cannot be deleted.',
    upstream: 'kubernetes/kubernetes#96635',
    remedy: 'Restart the kubelet once more, or unmount the volume by hand.',
    upgrades: [
      {
        program: 'kubelet',
        to: '1.28.0',
        advice:
          'The fix is in 1.25.0. Upgrade the kubelet to 1.28.0 or later, since until then the pod may still wait as in missing-volume-blocks-deletion.',
      },
    ],
    signature: signature(),
    breaks: ['converges'],
    tags: ['volumes', 'restart'],
    needs: ['services'],
    checks: { gone: 'The deleted pod is gone' },
    proof: {
      affected: { kubelet: '1.21.2', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.29.4', runtime: 'containerd@1.7.24' },
      fails: 'gone',
    },
  },
  async ({ pods, objects, faults, check }) => {
    const secret = await objects.create({ kind: 'Secret', metadata: { name: 'key' }, stringData: { key: 'none' } });
    const pod = await pods.start(withVolume(politePod('app'), { name: 'key', secret: { secretName: secret.name } }));

    const outage = await faults.inject(stopped('kubelet'));
    await secret.delete();
    await pod.delete();
    const gone = pod.gone(await outage.undo());
    await check('gone', () => expect(gone).to.happenWithin(UNTIL_REMOVED));
  },
);

function signature(): Signature {
  return inPod(
    'A restarted kubelet tried to mount the volume of a deleted pod again, and never unmounted it',
    (pod) =>
      pod.deletedAt < pod.kubeletRestartedAt &&
      pod.hadEvent('FailedMount', /not found|not registered/) &&
      pod.goneAt === Infinity &&
      pod.withheld(['RunPodSandbox'], pod.kubeletRestartedAt, { ms: 3 * STALL }),
  );
}
