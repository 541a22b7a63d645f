import { expect } from 'chai';
import { pauseImageOn } from '../../../lib/providers/capture/pause-image.ts';

const CONFIGS = [{ version: 2, plugins: { 'io.containerd.grpc.v1.cri': { sandbox_image: 'rancher/pause:3' } } }];
const PINNED = 'io.cri-containerd.image=managed,io.cri-containerd.pinned=pinned';

describe("a captured node's pause image", () => {
  const on = (listing) =>
    pauseImageOn({ look: async () => ({ kind: 'file' }), ask: async () => listing } as any, CONFIGS, '/bin/containerd');

  it('is pinned on the test node only if it is on the real one', async () => {
    const labelFor = async (...rows) =>
      /pinned=(\w*)\n/.exec((await on(['REF TYPE DIGEST LABELS', ...rows].join('\n'))).script)[1];
    const PAUSE = 'docker.io/rancher/pause:3 t sha256:a';
    expect(await labelFor(`${PAUSE} ${PINNED}`)).to.equal('pinned');
    expect(await labelFor(`${PAUSE} -`, `sha256:c t sha256:a ${PINNED}`)).to.equal('pinned');
    expect(await labelFor(`${PAUSE} -`, `docker.io/other:1 t sha256:b ${PINNED}`)).to.equal('');
  });

  it('is pulled through the CRI if the node lacks it, and is unknown if containerd does not answer', async () => {
    expect(await on('REF LABELS')).to.eql({ keys: { sandboxImage: { load: 'cri-pull' } } });
    expect(await on(undefined)).to.equal(undefined);
  });
});
