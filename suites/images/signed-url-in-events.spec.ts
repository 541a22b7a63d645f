import { expect } from 'chai';
import { container, imageName, inPod, podOf, POLITE, type Signature, spec, troubledRegistry } from '../../lib/index.ts';

const SIGNED = /signature=podproof/;

export default spec(
  {
    id: 'signed-url-in-events',
    title: 'The error of a failed pull does not show a signed address',
    story:
      'Registries send a client for layers to an object store, with a credential in the address. When that request failed, ' +
      "containerd put the whole address in its error, and so in the pod's Events.",
    symptom: "An ErrImagePull Event has 'failed to do request', and an address with its signature or token.",
    upstream: 'containerd/containerd#5453',
    remedy: 'Limit who may read Events, and keep signed addresses short-lived.',
    upgrades: [{ program: 'containerd', to: '2.2.2', backports: ['1.7.31', '2.0.8', '2.1.7'] }],
    signature: signature(),
    tags: ['images', 'runtime'],
    needs: ['registry', 'cri-faults'],
    checks: { 'signature-hidden': "The pull's error lacks the signature" },
    known: ['signature-hidden'],
    proof: {
      affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@2.1.9' },
      fails: 'signature-hidden',
    },
  },
  async ({ pods, node, faults, given, check }) => {
    const image = imageName('remote');
    await node.registry.offer('remote');
    await faults.apply(troubledRegistry(image, 'broken-redirect'));
    const pod = await pods.create(podOf('app', { containers: [container('app', POLITE, { image })] }));
    await given(pod.settled());
    const error = pod.answers('PullImage')[0]?.outcome.error;
    await check('signature-hidden', () => expect(error).to.be.a('string').and.not.match(SIGNED), `The pull ended with: ${error}`);
  },
);

function signature(): Signature {
  return inPod("The runtime's error for a pull had the query of a signed address", (pod) => pod.failed('PullImage', SIGNED));
}
