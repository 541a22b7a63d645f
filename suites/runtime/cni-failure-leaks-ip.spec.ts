import { expect } from 'chai';
import {
  CONTAINER_GC,
  entriesOf,
  failingNetworkPlugin,
  inventoryShows,
  politePod,
  RELIST,
  type Signature,
  spec,
  STATUS_SYNC,
  SYNC_BACKOFF,
  WORK,
} from '../../lib/index.ts';

const RETRY = {
  ms: 2 * 1.5 * SYNC_BACKOFF + RELIST + STATUS_SYNC + WORK,
  why: 'two failed syncs, as one may be under way, a relist, a status sync, and 10 s of work',
};
const TEARDOWN = { ms: CONTAINER_GC + WORK, why: 'a container garbage collection, and 10 s of work' };

export default spec(
  {
    id: 'cni-failure-leaks-ip',
    title: 'A network plugin that fails for a while costs the node no pod addresses',
    story:
      'When a chained plugin failed ADD and then the DEL that was to undo it, containerd forgot the sandbox, so nothing tried ' +
      'the DEL again, and each attempt to start the pod lost an address. The fix kept such a sandbox; later releases lose the ' +
      'address again, as they do not insist on the DEL after a failed ADD (containerd/containerd#12130).',
    symptom:
      'After "failed to setup network for sandbox" and "Failed to destroy network for sandbox", /var/lib/cni/networks holds ' +
      'addresses of no pod, until the range runs out.',
    upstream: 'containerd/containerd#5768',
    remedy: 'Remove each file in /var/lib/cni/networks/NETWORK that names a sandbox which crictl pods does not list.',
    upgrades: [
      {
        program: 'containerd',
        to: '1.6.9',
        advice: 'The first fix is in containerd 1.5.15 and 1.6.9, but 1.7.24 and 2.1.9 leak again.',
      },
    ],
    signature: signature(),
    breaks: ['nothing-left-behind'],
    tags: ['runtime'],
    needs: ['cri-faults', 'runtime-edits'],
    checks: {
      'pod-runs': 'The pod runs once the plugin works again',
      'sandboxes-torn-down': 'Once the pod is deleted, each of its sandboxes is stopped or gone',
      'no-address-leaks': 'No address is left in use',
    },
    known: ['no-address-leaks'],
    proof: {
      affected: { kubelet: '1.25.3', runtime: 'containerd@1.4.13' },
      fixed: { kubelet: '1.25.3', runtime: 'containerd@1.6.20' },
      fails: 'no-address-leaks',
    },
  },
  async ({ pods, faults, inventory, check, excuse }) => {
    const outage = await faults.apply(failingNetworkPlugin());
    const pod = await pods.create(politePod('app'));
    await outage.landed();
    const mendedAt = await outage.undo();
    if (!(await check('pod-runs', () => expect(pod.running(mendedAt)).to.happenWithin(RETRY)))) return;

    const { at } = await pod.delete();
    const wasStopped = (id: string): boolean =>
      pod.answers('StopPodSandbox').some(({ call, outcome }) => call.sandboxId === id && outcome.code === 'OK');
    const tornDown = inventoryShows('each sandbox of the pod is stopped or gone', at, ({ sandboxes }) =>
      sandboxes.every((sandbox) => sandbox.pod.name !== pod.name || wasStopped(sandbox.id)),
    );
    const words = { came: 'Each sandbox of the pod was stopped or gone', missing: 'The pod still had a sandbox to stop' };
    if (!(await check('sandboxes-torn-down', () => expect({ ...tornDown, words }).to.happenWithin(TEARDOWN)))) return;

    // The CRI has StopPodSandbox give back a sandbox's address, so nothing is left to wait for.
    excuse(pod, 'Its address is the one that leaked');
    const inUse = (await inventory()).addresses.map(({ ip }) => ip);
    await check('no-address-leaks', () => expect(inUse).to.deep.equal([]), {
      pass: 'No address was in use after the pod was torn down',
      fail: `After the pod was torn down, the network plugin still held ${inUse.join(', ')}`,
    });
  },
);

function signature(): Signature {
  return {
    shows: 'An address stayed with a sandbox whose network set-up had failed',
    find: ({ entries }) => {
      const errors = entriesOf(entries, 'cri').flatMap(
        ({ call, outcome }) => (call.method === 'RunPodSandbox' && outcome.error) || [],
      );
      const addresses = entriesOf(entries, 'inventory').at(-1)?.inventory.addresses ?? [];
      return addresses
        .filter(({ sandboxId }) => errors.some((error) => error.includes(sandboxId)))
        .map(({ ip }) => ({ where: `address ${ip}` }));
    },
  };
}
