import { expect } from 'chai';
import { inPod, type Signature, spec, UNTIL_SHOWN, withVolume } from '../../lib/index.ts';
import { podOn } from './common.ts';

export default spec(
  {
    id: 'claim-named-twice',
    title: 'A pod starts although two of its volumes name one claim',
    story:
      'The kubelet mounts a claim once for a pod, under only one of the volumes that name it. It then waits for the other ' +
      'for ever.',
    symptom: "A pod stays in ContainerCreating, with 'unmounted volumes' and 'context deadline exceeded' in the kubelet's log.",
    upstream: 'kubernetes/kubernetes#127004',
    remedy: 'Name the claim in one volume, and mount that volume twice.',
    upgrades: [{ program: 'kubelet', to: '1.35.0' }],
    signature: signature(),
    tags: ['csi', 'open'],
    needs: ['plugins'],
    checks: { runs: 'The pod runs' },
    known: ['runs'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'runs' },
  },
  async ({ pods, plugins, control, check, excuse }) => {
    const driver = await plugins.startCsiDriver();
    const claim = await driver.claim('data');
    const second = control ? await driver.claim('other') : claim;
    const pod = await pods.create(
      withVolume(podOn(claim, 'app'), { ...second.volume, name: 'second' }, { mountPath: '/second' }),
    );
    excuse(pod, 'It waits for its volumes, and an older kubelet does not delete it until that wait times out');
    await check('runs', () => expect(pod.running()).to.happenWithin(UNTIL_SHOWN));
  },
);

function signature(): Signature {
  return inPod('The kubelet went on waiting for a volume that the pod names twice, although it had published it', (pod) => {
    const claims = (pod.spec.volumes ?? []).flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []);
    return new Set(claims).size < claims.length && pod.withheld(['RunPodSandbox'], pod.succeededAt('NodePublishVolume'));
  });
}
