import { expect } from 'chai';
import { imageName, inPod, POLITE, politePod, runsAgain, sidecar, type Signature, spec, UNTIL_SHOWN } from '../../lib/index.ts';

export default spec(
  {
    id: 'sidecar-ignores-new-image',
    title: 'A sidecar is restarted when its image is changed',
    story:
      'The kubelet restarts a container whose image is changed in the pod. It did not look at sidecars, which went on with ' +
      'their old image.',
    symptom: "After kubectl set image on a sidecar, the pod's spec has the new image, and its status the old one.",
    upstream: 'kubernetes/kubernetes#121333',
    remedy: 'Make the sidecar exit, or make the pod again.',
    upgrades: [{ program: 'kubelet', to: '1.32.0' }],
    signature: signature(),
    tags: ['init'],
    needs: ['sidecars', 'registry'],
    sharesCluster: true,
    checks: { restarted: 'The sidecar runs again' },
    proof: {
      affected: { kubelet: '1.31.4', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.32.2', runtime: 'containerd@1.7.24' },
      fails: 'restarted',
    },
  },
  async ({ pods, node, check }) => {
    await node.registry.offer('update');
    const pod = await pods.start(politePod('app', { initContainers: [sidecar('proxy', POLITE)] }));
    const changedAt = await pod.patchAt('', { spec: { initContainers: [{ name: 'proxy', image: imageName('update') }] } });
    const restarted = pod.shows('runs its sidecar again', (shown) => runsAgain(shown, 'proxy'), changedAt);
    await check('restarted', () => expect(restarted).to.happenWithin(UNTIL_SHOWN));
  },
);

function signature(): Signature {
  return inPod('The kubelet did not stop a sidecar whose image had been changed', (pod) =>
    pod.sidecars.some(({ name, image }, index) => {
      const changedAt = pod.shownAt(
        ({ spec }) => spec?.initContainers?.filter(({ restartPolicy }) => restartPolicy)[index]?.image !== image,
      );
      return pod.withheld(['StopContainer'], changedAt, { container: name });
    }),
  );
}
