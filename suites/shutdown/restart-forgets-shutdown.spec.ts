import { expect } from 'chai';
import {
  announcedShutdown,
  FINAL_POD,
  firstAt,
  GRACEFUL_SHUTDOWN,
  inPod,
  nodeCondition,
  politePod,
  shutdownAt,
  type Signature,
  spec,
  stopped,
} from '../../lib/index.ts';

export default spec(
  {
    id: 'restart-forgets-shutdown',
    title: 'No new pod starts when the kubelet restarts during a shutdown',
    story:
      "The kubelet knows of a shutdown only by logind's signal, and does not ask whether one is under way. If it restarts " +
      'meanwhile, it reports the node as Ready and takes new pods.',
    symptom: 'A node that is shutting down turns Ready again, and pods start on it.',
    upstream: 'kubernetes/kubernetes#122674',
    remedy: 'Cordon a node before you shut it down.',
    signature: signature(),
    tags: ['shutdown', 'restart', 'open'],
    needs: ['shutdown', 'graceful-shutdown', 'services', 'cri-faults'],
    setup: GRACEFUL_SHUTDOWN,
    checks: { rejected: 'The kubelet rejects a new pod' },
    known: ['rejected'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'rejected' },
  },
  async ({ pods, faults, control, given, check, now }) => {
    const unready = nodeCondition('Ready', 'False', now());
    await faults.inject(announcedShutdown());
    await given(unready);
    if (!control) await (await faults.inject(stopped('kubelet'))).undo();

    const late = await pods.create(politePod('late'));
    await given(late.settled());
    await check('rejected', () => expect(late.calls('RunPodSandbox')).to.be.empty, {
      pass: 'The pod got no sandbox',
      fail: 'The kubelet started the pod',
    });
  },
);

function signature(): Signature {
  return inPod('A kubelet that had restarted during a shutdown started a new pod', (pod, traces) => {
    const restartedAt = firstAt(traces, (entry) => entry.kind === 'start' && entry.t > shutdownAt(traces));
    const startedAt = pod.succeededAt('RunPodSandbox');
    return restartedAt < startedAt && startedAt < Infinity && pod.name !== FINAL_POD;
  });
}
