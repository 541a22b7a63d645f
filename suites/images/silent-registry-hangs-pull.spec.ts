import { expect } from 'chai';
import {
  container,
  firstAt,
  imageName,
  inPod,
  podOf,
  POLITE,
  type Signature,
  spec,
  STALL,
  troubledRegistry,
  WORK,
} from '../../lib/index.ts';

const TIMEOUT = 3000;
/** The default is five minutes. Version 3 of config.toml has it in another table. */
const SHORT_TIMEOUT = { image_pull_progress_timeout: `${TIMEOUT}ms` };
const GIVEN_UP = { ms: 2 * TIMEOUT + WORK, why: 'the timeout, as much again until it is noticed, and 10 s of work' };

export default spec(
  {
    id: 'silent-registry-hangs-pull',
    title: 'A pull ends when the registry stops answering',
    story:
      'containerd had no limit on a pull that makes no progress. The kubelet pulls one image at a time, so one registry ' +
      'that had gone silent kept every new pod of the node from starting.',
    symptom: "Pods stay in ContainerCreating with the Event 'Pulling image', until containerd is restarted.",
    upstream: 'containerd/containerd#3833',
    remedy:
      "Set the kubelet's serializeImagePulls to false, so that other pulls go on. From containerd 2.1, set use_local_image_pull " +
      "to true. discard_unpacked_layers has the same effect, so kind's images are spared.",
    upgrades: [
      {
        program: 'containerd',
        to: '1.7.0',
        advice: 'containerd gives up from 1.7.0. From 2.1 it does so only with use_local_image_pull = true.',
      },
    ],
    signature: signature(),
    tags: ['images', 'runtime'],
    needs: ['registry', 'runtime-settings'],
    setup: { containerd: { 'io.containerd.grpc.v1.cri': SHORT_TIMEOUT, 'io.containerd.cri.v1.images': SHORT_TIMEOUT } },
    checks: { 'gives-up': 'The pull fails' },
    known: ['gives-up'],
    knownIn: { containerd: '>=2.1.0' },
    proof: {
      affected: { kubelet: '1.34.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' },
      fails: 'gives-up',
    },
  },
  async ({ pods, node, faults, given, check }) => {
    const image = imageName('remote');
    await node.registry.offer('remote');
    const silence = await faults.apply(troubledRegistry(image, 'silence'));
    const pod = await pods.create(podOf('app', { containers: [container('app', POLITE, { image })] }));
    const pulledAt = await given(pod.called('PullImage'));
    await silence.landed();
    await check('gives-up', () => expect(pod.event('Failed', pulledAt)).to.happenWithin(GIVEN_UP));
  },
);

function signature(): Signature {
  return inPod('The runtime did not give up a pull that the registry never answered', (pod, traces) => {
    const askedAt = firstAt(traces, (entry) => entry.kind === 'registry' && entry.stalled === true);
    return pod.pending('PullImage', askedAt, askedAt + 3 * STALL).length > 0 && pod.withheld([], askedAt, { ms: 3 * STALL });
  });
}
