import { expect } from 'chai';
import { fullDisk, inLog, politePod, type Signature, spec, stopped } from '../../lib/index.ts';

export default spec(
  {
    id: 'full-disk-forgets-containers',
    title: 'A runtime that restarts on a full disk still knows its containers',
    story:
      "As it starts, containerd writes each container's status again, and skips the container if it cannot. The kubelet " +
      'then makes a second one beside the first, and the two with one name can keep containerd from ever starting again.',
    symptom:
      "containerd logs 'Failed to load container' with 'no space left on device'. At a later start it dies with 'failed to " +
      "recover state: failed to reserve container name'.",
    upstream: 'containerd/containerd#7247',
    remedy: 'Free some space before you restart containerd.',
    signature: signature(),
    tags: ['runtime', 'open'],
    needs: ['services', 'disk-pressure', 'runtime-settings'],
    checks: { 'still-listed': 'The runtime still lists the running container' },
    known: ['still-listed'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'still-listed' },
  },
  async ({ pods, faults, control, inventory, check }) => {
    await pods.start(politePod('app'));
    // It would make the second container, and the node would then be past saving.
    await faults.inject(stopped('kubelet'));
    const outage = await faults.inject(stopped('runtime'));
    const full = control ? undefined : await faults.inject(fullDisk());
    await outage.undo();
    const listed = (await inventory()).containers.filter(({ state }) => state === 'running');

    await full?.undo();
    await (await faults.inject(stopped('runtime'))).undo();
    await check('still-listed', () => expect(listed).to.have.length(1), {
      pass: 'It was listed',
      fail: 'The runtime listed no running container',
    });
  },
);

function signature(): Signature {
  return inLog('The runtime skipped a container as it started, for lack of room', {
    runtime: /Failed to load container.*no space left on device/i,
  });
}
