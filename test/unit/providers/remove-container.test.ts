import { expect } from 'chai';
import { removeContainer } from '../../../lib/providers/outpost-node.ts';

/** A runtime that refuses the removal, and lists the container so many more times. */
function runtime(refusal: string, listings: number) {
  const seen = { looks: 0 };
  const outpost = {
    removeContainer: () => Promise.reject(new Error(`CRI call RemoveContainer ${refusal}`)),
    inventory: () => Promise.resolve({ containers: seen.looks++ < listings ? [{ id: 'a' }] : [{ id: 'b' }] }),
  };
  return { outpost, seen };
}

describe('removing a container that the kubelet removes too', () => {
  for (const refusal of [
    'failed with Unknown: container is already in removing state',
    'failed with NotFound: get container info: container "a" in namespace "k8s.io": not found',
    'failed with Unknown: removal of container a is already in progress',
  ])
    it(`waits until it is gone, after "${refusal}"`, async () => {
      const { outpost, seen } = runtime(refusal, 1);
      await removeContainer(outpost, 'a', new AbortController().signal);
      expect(seen.looks).to.equal(2);
    });

  it('does not take the word of a runtime that still lists it', async () => {
    const { outpost } = runtime('failed with NotFound: no such container', Infinity);
    const outcome = await removeContainer(outpost, 'a', AbortSignal.timeout(300)).catch((error) => error.name);
    expect(outcome).to.equal('TimeoutError');
  });

  it('passes any other refusal on', async () => {
    const { outpost } = runtime('failed with Internal: the disk is full', 0);
    const outcome = await removeContainer(outpost, 'a', new AbortController().signal).catch((error) => error.message);
    expect(outcome).to.include('the disk is full');
  });
});
