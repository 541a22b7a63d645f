import { expect } from 'chai';
import { diskPressure, inPod, type Pod, politePod, type Signature, softEvictionWithin, spec } from '../../lib/index.ts';

const SHORT_GRACE_SECONDS = 5;
const MAX_GRACE_SECONDS = 60;
const LONG_GRACE_SECONDS = 600;

export default spec(
  {
    id: 'soft-eviction-lengthens-grace',
    title: "A soft eviction grants the smaller of the pod's grace period and the node's maximum",
    story:
      'evictionMaxPodGracePeriod is meant to cap the grace period in a soft eviction, but it replaced it. A pod that had ' +
      'asked for less got the whole maximum, while the node stayed short of what the eviction was to free.',
    symptom: 'In a soft eviction, a pod that ignores SIGTERM outlives its terminationGracePeriodSeconds.',
    upstream: 'kubernetes/kubernetes#64530',
    remedy: '',
    workaround: {
      advice: 'Set evictionMaxPodGracePeriod no higher than any pod may take.',
      setup: softEvictionWithin(SHORT_GRACE_SECONDS),
    },
    upgrades: [{ program: 'kubelet', to: '1.32.0' }],
    signature: signature(),
    tags: ['eviction'],
    needs: ['cri-faults', 'disk-pressure'],
    setup: softEvictionWithin(MAX_GRACE_SECONDS),
    checks: {
      'short-grace-kept': 'A pod whose grace period is below the maximum gets its own',
      'long-grace-capped': 'A pod whose grace period is above the maximum gets the maximum',
    },
    proof: {
      affected: { kubelet: '1.31.4', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.32.2', runtime: 'containerd@1.6.20' },
      fails: 'short-grace-kept',
    },
  },
  async ({ setup, pods, faults, given, check }) => {
    const evictedWith = async (id: 'short-grace-kept' | 'long-grace-capped', pod: Pod, seconds: number): Promise<void> => {
      await given(pod.event('Evicted'));
      await given(pod.called('StopContainer'));
      const { timeoutSeconds } = pod.calls('StopContainer')[0]!.call;
      const seen = `The kubelet evicted pod ${pod.name}, and gave it ${timeoutSeconds} s to stop`;
      await check(id, () => expect(timeoutSeconds).to.equal(seconds), { pass: seen, fail: `${seen}, not ${seconds} s` });
    };
    // The grace shows in the kubelet's call, so the pods need not sit it out.
    const [short, long] = await Promise.all([
      pods.start(politePod('short', { terminationGracePeriodSeconds: SHORT_GRACE_SECONDS })),
      pods.start(politePod('long', { terminationGracePeriodSeconds: LONG_GRACE_SECONDS })),
    ]);

    await faults.inject(diskPressure());

    await evictedWith('short-grace-kept', short, SHORT_GRACE_SECONDS);
    await evictedWith('long-grace-capped', long, Number(setup.kubelet?.evictionMaxPodGracePeriod));
  },
);

function signature(): Signature {
  return inPod(
    "The kubelet passed StopContainer the node's maximum for an evicted pod that had asked for less",
    (pod) =>
      pod.hadEvent('Evicted') &&
      pod.graceSeconds < MAX_GRACE_SECONDS &&
      pod.calls('StopContainer')[0]?.call.timeoutSeconds === MAX_GRACE_SECONDS,
  );
}
