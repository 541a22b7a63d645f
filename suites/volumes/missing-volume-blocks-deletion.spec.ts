import { expect } from 'chai';
import { inPod, politePod, type Signature, spec, STALL, UNTIL_REMOVED, withVolume } from '../../lib/index.ts';

export default spec(
  {
    id: 'missing-volume-blocks-deletion',
    title: 'A pod that waits for a missing ConfigMap or Secret is deleted at once',
    story:
      "A pod's worker waited up to two minutes for its volumes, and a deletion could not interrupt it. So a pod that could " +
      'never start took minutes to go.',
    symptom:
      'A pod in ContainerCreating, with \'MountVolume.SetUp failed for volume "conf" : configmap "conf" not found\', stays ' +
      'Terminating for up to two minutes.',
    upstream: 'kubernetes/kubernetes#115459',
    remedy: 'Create the missing object, or mark the volume as optional.',
    upgrades: [{ program: 'kubelet', to: '1.28.0' }],
    signature: signature(),
    breaks: ['converges', 'nothing-left-behind'],
    tags: ['volumes'],
    needs: [],
    sharesCluster: true,
    checks: { gone: 'The deleted pods are gone' },
    proof: {
      affected: { kubelet: '1.25.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.29.4', runtime: 'containerd@1.7.24' },
      fails: 'gone',
    },
  },
  async ({ pods, given, check }) => {
    const volumes = [
      { name: 'conf', configMap: { name: 'absent' } },
      { name: 'key', secret: { secretName: 'absent' } },
    ];
    const gone = await Promise.all(
      volumes.map(async (volume) => {
        const pod = await pods.create(withVolume(politePod(`lacks-${volume.name}`), volume));
        await given(pod.event('FailedMount'));
        return (await pod.delete()).gone;
      }),
    );
    await check('gone', () => expect(gone).to.happenWithin(UNTIL_REMOVED));
  },
);

function signature(): Signature {
  return inPod("The kubelet went on waiting for a deleted pod's volume", (pod) => {
    const lateAt = pod.deletedAt + 3 * STALL;
    const failures = pod.events.filter(({ reason }) => reason === 'FailedMount');
    // A pod that is deleted by force leaves the API at once, and only its mounts tell that its worker still waits.
    const waited = failures.some(({ t }) => (t <= pod.deletedAt && pod.goneAt > lateAt) || t > lateAt);
    return waited && pod.calls('RunPodSandbox').length === 0 && pod.withheld(['RunPodSandbox'], pod.deletedAt, { ms: 3 * STALL });
  });
}
