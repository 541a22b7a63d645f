import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import { conditionOf, inPod, isTerminal, type Signature, spec, stubbornPod } from '../../lib/index.ts';

const isFailedAndReady = (pod: V1Pod): boolean => isTerminal(pod) && conditionOf(pod, 'Ready') === 'True';

export default spec(
  {
    id: 'failed-pod-stays-ready',
    title: 'A pod that has Failed is not Ready',
    story:
      'The kubelet set the phase of a pod that it was killing, and took the conditions from containers that still ran. So a ' +
      'pod could be Failed and Ready at once, and Services went on sending to it.',
    symptom: 'A pod that was evicted or passed its deadline is Failed, with the condition Ready still True.',
    upstream: 'kubernetes/kubernetes#108594',
    remedy: 'Delete Failed pods promptly.',
    upgrades: [{ program: 'kubelet', to: '1.24.2', backports: ['1.22.11', '1.23.8'] }],
    signature: signature(),
    breaks: ['ready-is-earned'],
    tags: ['termination'],
    needs: [],
    sharesCluster: true,
    checks: { 'never-both': 'No status shows the pod as Failed and Ready' },
    proof: {
      affected: { kubelet: '1.23.5', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.24.3', runtime: 'containerd@1.7.24' },
      fails: 'never-both',
    },
  },
  async ({ pods, given, check }) => {
    const pod = await pods.start(stubbornPod('app', { terminationGracePeriodSeconds: 3 }));
    await given(pod.ready());
    const overdueAt = await pod.patch({ spec: { activeDeadlineSeconds: 1 } });
    await given(pod.shows('has Failed', isTerminal, overdueAt));
    const wrong = pod.history().filter((state) => isFailedAndReady(state.pod));
    await check('never-both', () => expect(wrong).to.be.empty, {
      pass: 'It was unready when it Failed',
      fail: 'It was Failed and Ready',
    });
  },
);

function signature(): Signature {
  return inPod('The kubelet reported a pod as ended and as Ready at once', (pod) => pod.showed(isFailedAndReady));
}
