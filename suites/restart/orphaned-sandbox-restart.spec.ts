import { expect } from 'chai';
import {
  HOUSEKEEPING,
  inLog,
  inventoryShows,
  nodeCondition,
  orphansOf,
  politePod,
  RELIST,
  removedSandbox,
  type Signature,
  spec,
  STATUS_SYNC,
  stopped,
  SYNC_BACKOFF,
  WORK,
} from '../../lib/index.ts';

const GRACE_SECONDS = 5;

const RECOVERY = {
  ms: 5000 + RELIST + STATUS_SYNC + WORK,
  why: "the kubelet's 5 s check of the runtime, a relist, a status sync, and 10 s of work",
};
const CLEAN_UP = {
  ms: GRACE_SECONDS * 1000 + 1.5 * SYNC_BACKOFF + HOUSEKEEPING + STATUS_SYNC + WORK,
  why: 'the grace period, one failed sync, housekeeping, a status sync, and 10 s of work',
};

export default spec(
  {
    id: 'orphaned-sandbox-restart',
    title: 'The kubelet starts although a container has lost its sandbox',
    story:
      'As it started, the kubelet mapped each container to its sandbox, and exited with "no PodsandBox found" when one ' +
      'was missing. It did so on every restart, so one orphaned container took the whole node down.',
    symptom: 'The kubelet exits at each start, with "Failed to start ContainerManager" and "no PodsandBox found with Id".',
    upstream: 'kubernetes/kubernetes#98218',
    remedy: 'Remove the orphaned container (crictl rm --force ID), and the kubelet will start.',
    upgrades: [{ program: 'kubelet', to: '1.24.0' }],
    signature: signature(),
    breaks: ['agent-stays-up'],
    tags: ['core', 'restart'],
    needs: ['services', 'sandbox-removal'],
    // With NRI on, containerd 2.1 itself panics on removing an orphaned container: that is orphan-crashes-runtime.
    setup: { containerd: { 'io.containerd.nri.v1.nri': { disable: true } } },
    checks: {
      'new-pod-runs': 'A new pod runs after the restart',
      'node-ready': 'The node is Ready',
      'orphan-cleaned-up': 'Once its pod is deleted, the pod goes and the orphaned container stops',
    },
    proof: {
      affected: { kubelet: '1.21.2', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.25.3', runtime: 'containerd@1.6.20' },
      fails: 'new-pod-runs',
    },
  },
  async ({ pods, faults, check, sample, now }) => {
    const orphan = await pods.start(politePod('orphan', { terminationGracePeriodSeconds: GRACE_SECONDS }));

    const outage = await faults.inject(stopped('kubelet'));
    await faults.inject(removedSandbox(orphan));
    const newcomer = await pods.create(politePod('newcomer'));
    const restartedAt = await outage.undo();

    // That the kubelet is still alive shows nothing: an affected one lives for some seconds each time.
    sample('recoveryMs', newcomer.running(restartedAt));
    if (!(await check('new-pod-runs', () => expect(newcomer.running(restartedAt)).to.happenWithin(RECOVERY)))) return;
    await check('node-ready', () => expect(nodeCondition('Ready', 'True', now())).to.happenWithin(RECOVERY));

    const { gone } = await orphan.delete();
    const stoppedToo = inventoryShows('the orphaned container no longer runs', gone.since, (inventory) =>
      orphansOf(orphan, inventory).every(({ state }) => state !== 'running'),
    );
    const words = { came: 'The orphaned container had stopped', missing: 'The orphaned container was still running' };
    await check('orphan-cleaned-up', () => expect([gone, { ...stoppedToo, words }]).to.happenWithin(CLEAN_UP));
  },
);

function signature(): Signature {
  return inLog('The kubelet could not start its container manager, because a container had no sandbox', {
    kubelet: /Failed to start ContainerManager.*no PodsandBox found/,
  });
}
