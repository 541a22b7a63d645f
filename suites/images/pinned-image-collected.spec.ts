import { expect } from 'chai';
import {
  container,
  diskPressure,
  imageIn,
  imageName,
  imagesCollected,
  nodeCondition,
  pinImage,
  podOf,
  POLITE,
  type Signature,
  spec,
} from '../../lib/index.ts';

const PINNED = imageName('pinned');

export default spec(
  {
    id: 'pinned-image-collected',
    title: 'An image that the runtime has pinned survives image garbage collection',
    story:
      "From 1.23 the collector was to spare pinned images, but the kubelet dropped the flag as it read the runtime's list. " +
      'Disk pressure took images that had been pinned because the node could not pull them again.',
    symptom:
      'An image labelled io.cri-containerd.pinned=pinned is gone after disk pressure, with "Removing image to free bytes" in ' +
      "the kubelet's log.",
    upstream: 'kubernetes/kubernetes#119986',
    remedy: '',
    workaround: {
      advice: 'Keep a static pod running that uses the image. The kubelet evicts no static pod.',
      prepare: async ({ staticPods }) =>
        void (await staticPods.start(podOf('keeper', { containers: [container('app', POLITE, { image: PINNED })] }))),
    },
    upgrades: [
      { program: 'kubelet', to: '1.28.2', backports: ['1.25.14', '1.26.9', '1.27.6'] },
      { program: 'containerd', to: '1.7.10', backports: ['1.6.25'] },
    ],
    signature: signature(),
    tags: ['images'],
    needs: ['pinned-images', 'images', 'runtime-edits', 'disk-pressure'],
    setup: {
      images: ['pinned', 'decoy'],
      // Periodic collection comes every 5 minutes; the eviction manager runs the same collector within 10 s.
      kubelet: { evictionHard: { 'imagefs.available': '15%' }, imageMinimumGCAge: '1s', evictionPressureTransitionPeriod: '1s' },
    },
    checks: { 'pinned-image-kept': 'An unused, pinned image is still there after disk pressure' },
    proof: {
      affected: { kubelet: '1.25.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.29.4', runtime: 'containerd@1.7.24' },
      fails: 'pinned-image-kept',
    },
  },
  async ({ node, faults, inventory, given, check, note }) => {
    await pinImage(node, PINNED);
    note(`The runtime reports the labelled image with pinned=${imageIn(await inventory(), PINNED)?.pinned}.`);

    const pressure = await faults.inject(diskPressure('decoy'));
    // The kubelet looks at the disk again only when the collector has taken all that it will.
    await given(nodeCondition('DiskPressure', 'False', await pressure.undo()));

    const kept = (await inventory()).images.flatMap(({ tags }) => tags);
    await check('pinned-image-kept', () => expect(kept).to.include(PINNED), {
      pass: `The node still had the pinned image ${PINNED}`,
      fail: `The pinned image ${PINNED} was gone. Images left on the node: ${kept.join(', ') || 'none'}`,
    });
  },
);

function signature(): Signature {
  return {
    shows: 'The runtime listed an image as pinned, and the kubelet called RemoveImage for it',
    find: ({ entries }) =>
      imagesCollected(entries).flatMap(({ pinned, tags }) => (pinned ? [{ where: `the removal of ${tags.join(', ')}` }] : [])),
  };
}
