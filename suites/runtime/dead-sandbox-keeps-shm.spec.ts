import { expect } from 'chai';
import {
  AT_ONCE,
  entriesOf,
  inPod,
  type Inventory,
  inventoryShows,
  killedShim,
  politePod,
  type Signature,
  spec,
  STALL,
  UNREPORTED,
} from '../../lib/index.ts';

const mountsShm = ({ mounts }: Inventory, sandboxId: string): boolean =>
  mounts.some((path) => path.endsWith(`/${sandboxId}/shm`));

/** Anything more has another cause. */
const keepsOnlyShm = (inventory: Inventory, id: string): boolean =>
  mountsShm(inventory, id) && ![...inventory.addresses, ...(inventory.shims ?? [])].some(({ sandboxId }) => sandboxId === id);

export default spec(
  {
    id: 'dead-sandbox-keeps-shm',
    title: 'A sandbox that has died gives back its shared memory when it is stopped',
    story:
      "From 2.0, containerd unmounts a sandbox's /dev/shm only if the sandbox still runs when it is asked to stop it. That of " +
      "one whose pause process or shim has died stays, and counts against the pod's memory, until the sandbox is collected. " +
      'containerd 1.7 unmounts it. That is a regression, though no documentation promises either.',
    symptom:
      'After a SandboxChanged Event, a pod that uses /dev/shm is OOMKilled below its limit. The node has a mount ' +
      'sandboxes/ID/shm for a sandbox that is NotReady.',
    upstream: UNREPORTED,
    remedy: 'Remove the NotReady sandbox with crictl rmp.',
    signature: signature(),
    breaks: ['nothing-left-behind'],
    tags: ['runtime', 'open'],
    needs: ['shims', 'cri-faults'],
    checks: { 'unmounts-shm': "The stopped sandbox's /dev/shm is unmounted" },
    known: ['unmounts-shm'],
    knownIn: { containerd: '>=2.0.0' },
    proof: {
      affected: { kubelet: '1.34.3', runtime: 'containerd@2.1.9' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' },
      fails: 'unmounts-shm',
    },
  },
  async ({ pods, faults, given, check, excuse, now }) => {
    const pod = await pods.start(politePod('app'));
    const sandboxId = pod.answers('RunPodSandbox').at(-1)!.call.sandboxId!;
    await given(inventoryShows("podproof sees the sandbox's /dev/shm", now(), (inventory) => mountsShm(inventory, sandboxId)));

    const since = now();
    await faults.inject(killedShim(pod));
    const stoppedAt = await given(pod.answered('StopPodSandbox', { since }));
    const freed = inventoryShows(
      "the sandbox's /dev/shm is unmounted",
      stoppedAt,
      (inventory) => !mountsShm(inventory, sandboxId),
    );
    const words = {
      came: "The stopped sandbox's /dev/shm was unmounted",
      missing: "The stopped sandbox's /dev/shm was still mounted",
    };
    excuse(pod, 'Its first sandbox is the one that died');
    await check('unmounts-shm', () => expect({ ...freed, words }).to.happenWithin(AT_ONCE));
    // An old kubelet leaks the sandbox of a pod that is deleted while it starts.
    await given(pod.running(await given(pod.answered('StartContainer', { since }))));
  },
);

function signature(): Signature {
  return inPod("The runtime answered a StopPodSandbox, and kept that sandbox's /dev/shm mounted", (pod, { entries }) =>
    pod
      .answers('StopPodSandbox')
      .some(
        ({ t, call: { sandboxId }, outcome }) =>
          outcome.code === 'OK' &&
          entriesOf(entries, 'inventory').some((later) => later.t > t + STALL && keepsOnlyShm(later.inventory, sandboxId!)),
      ),
  );
}
