import { expect } from 'chai';
import { pauseImageOn } from '../../../lib/capture/pause-image.ts';

const CONFIGS = [{ version: 2, plugins: { 'io.containerd.grpc.v1.cri': { sandbox_image: 'rancher/pause:3' } } }];
const PINNED = 'io.cri-containerd.image=managed,io.cri-containerd.pinned=pinned';

describe("a captured node's pause image", () => {
  const on = (listing) =>
    pauseImageOn({ look: async () => ({ kind: 'file' }), ask: async () => listing } as any, CONFIGS, '/bin/containerd');

  it('is pinned on the test node only if it is on the real one', async () => {
    expect((await on(`REF LABELS\ndocker.io/rancher/pause:3 a ${PINNED}`)).script).to.match(/pinned=pinned\n$/);
    expect((await on(`REF LABELS\ndocker.io/rancher/pause:3 a -\ndocker.io/other:1 a ${PINNED}`)).script).to.match(/pinned=\n$/);
  });

  it('is pulled through the CRI if the node lacks it, and is unknown if containerd does not answer', async () => {
    expect(await on('REF LABELS')).to.eql({ keys: { sandboxImage: { load: 'cri-pull' } } });
    expect(await on(undefined)).to.equal(undefined);
  });
});
