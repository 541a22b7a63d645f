import { expect } from 'chai';
import {
  delayedCalls,
  entriesOf,
  logLines,
  nodeCondition,
  politePod,
  type Signature,
  spec,
  stopped,
  timeOf,
} from '../../lib/index.ts';

export default spec(
  {
    id: 'restart-flips-node-ready',
    title: 'A Ready node stays Ready when the kubelet restarts',
    story:
      "A starting kubelet began to report the node's status and to check the runtime at the same time. If the runtime was a " +
      'little slow, the node was NotReady for a while, and its pods were taken out of their Services.',
    symptom:
      "After a kubelet restart the node is briefly NotReady, with 'container runtime status check may not have completed " +
      "yet'.",
    upstream: 'kubernetes/kubernetes#124397',
    remedy: "Restart one node's kubelet at a time.",
    upgrades: [{ program: 'kubelet', to: '1.31.0' }],
    signature: signature(),
    tags: ['restart'],
    needs: ['services', 'cri-faults'],
    checks: { 'stays-ready': 'The node is never reported as NotReady' },
    proof: {
      affected: { kubelet: '1.30.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.31.4', runtime: 'containerd@1.7.24' },
      fails: 'stays-ready',
    },
  },
  async ({ pods, faults, entries, given, check }) => {
    const outage = await faults.inject(stopped('kubelet'));
    await faults.apply(delayedCalls({ method: 'Status', times: 2 }, 2000));
    const newcomer = await pods.create(politePod('newcomer'));
    const restartedAt = await outage.undo();
    await given(newcomer.running(restartedAt));
    await check('stays-ready', () => expect(timeOf(nodeCondition('Ready', 'False', restartedAt), entries)).to.be.undefined, {
      pass: 'The node stayed Ready',
      fail: 'The node turned NotReady',
    });
  },
);

function signature(): Signature {
  return {
    shows: 'A restarted kubelet reported the node before its first check of the runtime',
    find: (traces) => {
      const states = entriesOf(traces.entries, 'node').map(({ conditions }) => conditions.Ready);
      const flipped = states.lastIndexOf('False') > states.indexOf('True');
      const lines = logLines(traces, 'kubelet', /Node became not ready.*status check may not have completed yet/);
      return flipped && lines.length > 0 ? [{ where: 'the node' }] : [];
    },
  };
}
