import { expect } from 'chai';
import { AT_ONCE, inventoryShows, type Signature, spec, stalledNetworkPlugin } from '../../lib/index.ts';
import { crashDuring, leftByCrash } from './crash.ts';

export default spec(
  {
    id: 'crash-leaks-address',
    title: "A runtime that is killed during a pod's network set-up loses no address",
    story:
      "From 1.7.23, containerd tore a sandbox's network down only if it had saved the result of setting it up. Killed in " +
      'between, it never gave back the address that had been handed out.',
    symptom: 'After containerd has crashed, /var/lib/cni/networks holds addresses of no pod.',
    upstream: 'containerd/containerd#12923',
    remedy: 'Remove each file in /var/lib/cni/networks/NETWORK that names a sandbox which crictl pods does not list.',
    upgrades: [{ program: 'containerd', to: '2.2.2', backports: ['1.7.31', '2.0.8', '2.1.7'] }],
    signature: signature(),
    breaks: ['nothing-left-behind'],
    tags: ['runtime'],
    needs: ['runtime-stalls', 'services', 'runtime-settings'],
    checks: { 'no-address-leaks': 'Once the pod is gone, no address is in use' },
    known: ['no-address-leaks'],
    proof: {
      affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@2.1.9' },
      fails: 'no-address-leaks',
    },
  },
  async ({ pods, faults, given, check, excuse }) => {
    const { pod, ranAt } = await crashDuring(stalledNetworkPlugin(), { pods, faults, given });
    await given(inventoryShows("podproof sees the pod's address", ranAt, ({ addresses }) => addresses.length > 0));

    const goneAt = await given((await pod.delete()).gone);
    const free = inventoryShows('no address is in use', goneAt, ({ addresses }) => addresses.length === 0);
    const words = { came: 'No address was in use', missing: 'An address was still in use' };
    excuse(pod, 'Its address is the one that leaked');
    await check('no-address-leaks', () => expect({ ...free, words }).to.happenWithin(AT_ONCE));
  },
);

function signature(): Signature {
  return {
    shows: 'An address stayed with a sandbox that the runtime was setting up when it was killed',
    find: (traces) => leftByCrash(traces, ({ addresses }) => addresses).map(({ ip }) => ({ where: `address ${ip}` })),
  };
}
