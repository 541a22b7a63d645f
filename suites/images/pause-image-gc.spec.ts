import { expect } from 'chai';
import {
  diskPressure,
  entriesOf,
  imageIn,
  imagesCollected,
  inventoryShows,
  nodeCondition,
  podOf,
  politePod,
  refusedImage,
  type Signature,
  spec,
  UNTIL_SHOWN,
} from '../../lib/index.ts';

export default spec(
  {
    id: 'pause-image-gc',
    title: 'The pause image survives image garbage collection',
    story:
      "From 1.29 only the runtime's pinned flag protects the pause image, and older containerd does not set it. Disk " +
      "pressure took the image, and the runtime, which pulls without the kubelet's credentials, got 401: no pod could start.",
    symptom: 'After disk pressure no pod starts, with "failed to get sandbox image" and "401 Unauthorized".',
    upstream: 'awslabs/amazon-eks-ami#1740',
    remedy:
      'Load the image under the very name in sandbox_image, which for containerd 2 must include its registry. From ' +
      'containerd 1.6.25 and 1.7.10 it also serves to label it: "ctr -n k8s.io images label IMAGE io.cri-containerd.pinned=pinned".',
    workaround: {
      advice: 'Keep a static pod running that has the pause image as one of its containers.',
      prepare: async ({ node, staticPods }) =>
        void (await staticPods.start(podOf('keeper', { containers: [{ name: 'pause', image: node.sandboxImage.name }] }))),
    },
    upgrades: [{ program: 'containerd', to: '1.7.14', backports: ['1.6.29'] }],
    signature: signature(),
    tags: ['core', 'images'],
    needs: ['images', 'registry', 'disk-pressure'],
    setup: {
      images: ['decoy'],
      // Periodic collection comes every 5 minutes; the eviction manager runs the same collector within 10 s.
      kubelet: { evictionHard: { 'imagefs.available': '15%' }, imageMinimumGCAge: '1s', evictionPressureTransitionPeriod: '1s' },
    },
    checks: {
      'pause-image-kept': 'The pause image is still there after disk pressure',
      'new-pod-runs': 'A new pod runs once the pressure is over',
    },
    proof: {
      affected: { kubelet: '1.29.4', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.29.4', runtime: 'containerd@1.7.24' },
      fails: 'pause-image-kept',
    },
  },
  async ({ node, pods, faults, inventory, given, check, sample, note, now }) => {
    const pause = node.sandboxImage;
    await pods.start(politePod('earlier'));
    await given(inventoryShows(`the runtime lists the pause image as ${pause.name}`, now(), (all) => !!imageIn(all, pause.name)));
    note(
      `The pause image ${pause.name} arrived by ${pause.load}, with pinned=${imageIn(await inventory(), pause.name)?.pinned}.`,
    );

    await faults.inject(refusedImage(pause.name));
    const pressure = await faults.inject(diskPressure('decoy'));
    await given(nodeCondition('DiskPressure', 'False', await pressure.undo()));

    const kept = (await inventory()).images.flatMap(({ tags }) => tags);
    await check('pause-image-kept', () => expect(kept).to.include(pause.name), {
      pass: `The node still had the pause image ${pause.name}`,
      fail: `The pause image ${pause.name} was gone. Images left on the node: ${kept.join(', ') || 'none'}`,
    });

    const later = await pods.create(politePod('later'));
    sample('recoveryMs', later.running());
    await check('new-pod-runs', () => expect(later.running()).to.happenWithin(UNTIL_SHOWN));
  },
);

function signature(): Signature {
  return {
    shows: 'The runtime listed the pause image as not pinned, and the kubelet called RemoveImage for it',
    find: ({ entries }) => {
      const isPause = (tag: string): boolean =>
        tag.includes('pause') || entriesOf(entries, 'event').some(({ message }) => message.includes(`sandbox image "${tag}"`));
      const unpinned = imagesCollected(entries).filter(({ pinned }) => !pinned);
      return unpinned.flatMap(({ tags }) => tags.filter(isPause)).map((tag) => ({ where: `the removal of ${tag}` }));
    },
  };
}
