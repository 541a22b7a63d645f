import { expect } from 'chai';
import { AT_ONCE, inventoryShows, type Signature, spec, stalledOciRuntime, stopped } from '../../lib/index.ts';
import { crashDuring, leftByCrash } from './crash.ts';

export default spec(
  {
    id: 'crash-leaks-shim',
    title: 'A runtime that is killed while it makes a sandbox leaves no shim behind',
    story:
      'containerd starts a shim, and then asks it to make the task. Killed in between, it found that shim again as it ' +
      'restarted, and nothing ever told the shim to exit.',
    symptom: 'After containerd has crashed, containerd-shim-runc-v2 processes with no children pile up.',
    upstream: 'containerd/containerd#6860',
    remedy: 'Kill the shims that have no children and no sandbox.',
    upgrades: [{ program: 'containerd', to: '1.7.0' }],
    signature: signature(),
    breaks: ['nothing-left-behind'],
    tags: ['runtime'],
    needs: ['runtime-stalls', 'services', 'shims'],
    checks: { 'no-shim-left': 'Once the pod and its half-made sandbox are gone, no shim runs without a sandbox' },
    proof: {
      affected: { kubelet: '1.34.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' },
      fails: 'no-shim-left',
    },
  },
  async ({ pods, faults, inventory, given, check, excuse }) => {
    const { pod, ranAt } = await crashDuring(stalledOciRuntime('create'), { pods, faults, given });
    await given(inventoryShows("podproof sees the pod's shim", ranAt, ({ shims }) => Boolean(shims?.length)));
    const used = (await inventory()).containers[0]?.sandboxId;

    await given((await pod.delete()).gone);
    // A shim may last as long as its sandbox's record. A kubelet collects those as it starts, but may keep a pod's newest.
    const restartedAt = await (await faults.inject(stopped('kubelet'))).undo();
    const goneAt = await given(
      inventoryShows('the runtime has no unused sandbox', restartedAt, ({ sandboxes }) =>
        sandboxes.every(({ id }) => id === used),
      ),
    );
    const none = inventoryShows('no shim outlives its sandbox', goneAt, ({ shims, sandboxes }) =>
      Boolean(shims?.every(({ sandboxId }) => sandboxes.some(({ id }) => id === sandboxId))),
    );
    const words = {
      came: 'No shim had outlived its sandbox',
      missing: 'A shim was still running without its sandbox',
    };
    excuse(pod, 'Its shim is the one that leaked');
    await check('no-shim-left', () => expect({ ...none, words }).to.happenWithin(AT_ONCE));
  },
);

function signature(): Signature {
  return {
    shows: 'A shim stayed for a sandbox that the runtime was making when it was killed',
    find: (traces) => leftByCrash(traces, ({ shims }) => shims).map(({ pid }) => ({ where: `shim ${pid}` })),
  };
}
