import { expect } from 'chai';
import { fullVolume, inPod, scriptedPod, type Signature, spec, UNTIL_RETRIED, withVolume } from '../../lib/index.ts';

const WATCH = 'while :; do echo $(cat /data/colour 2>&1) > /scratch/seen; sleep 1; done & true';

export default spec(
  {
    id: 'failed-update-kills-volume',
    title: 'A running container keeps its volume when one update of it fails',
    story:
      'When the kubelet cannot write an update to a configMap, secret or downwardAPI volume, it tears the volume down and ' +
      'makes a new one. The running container is left with the old one, which is empty or never changes again.',
    symptom:
      "After 'MountVolume.SetUp failed' with 'no space left on device', a container's ConfigMap or token is missing or " +
      'stale for good.',
    upstream: 'kubernetes/kubernetes#113242',
    remedy: 'Free some space, and then restart the container.',
    signature: signature(),
    tags: ['volumes', 'open'],
    needs: ['pod-files'],
    sharesCluster: true,
    checks: { 'gets-updates': 'The container sees the next update, once there is room again' },
    known: ['gets-updates'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'gets-updates' },
  },
  async ({ pods, faults, control, given, check }) => {
    const items = [{ path: 'colour', fieldRef: { fieldPath: "metadata.annotations['colour']" } }];
    const manifest = scriptedPod('app', WATCH, {}, { annotations: { colour: 'red' } });
    const pod = await pods.start(withVolume(manifest, { name: 'info', downwardAPI: { items } }));
    const paint = (colour: string): Promise<number> => pod.patch({ metadata: { annotations: { colour } } });

    const full = control ? undefined : await faults.inject(fullVolume(pod.volumeFolder('downward-api', 'info')));
    const paintedAt = await paint('green');
    await given(full ? pod.event('FailedMount', paintedAt) : pod.scratchShows('seen', /green/));
    await full?.undo();

    const updated = pod.scratchShows('seen', /blue/, await paint('blue'));
    await check('gets-updates', () => expect(updated).to.happenWithin(UNTIL_RETRIED));
  },
);

function signature(): Signature {
  return inPod(
    "An update of a running pod's volume failed for lack of room",
    (pod) =>
      pod.succeededAt('StartContainer') < pod.eventAt('FailedMount', /no space left/) &&
      pod.hadEvent('FailedMount', /no space left/),
  );
}
