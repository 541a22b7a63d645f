import { expect } from 'chai';
import { container, diskPressure, inPod, type Pod, podOf, type Signature, spec, STUBBORN, stubbornPod } from '../../lib/index.ts';

const GRACE_SECONDS = 60;
/** The kubelet gives any container this long, however urgent its end. */
const SHORTEST_GRACE_SECONDS = 2;

const overfilling = podOf('overfilling', {
  terminationGracePeriodSeconds: GRACE_SECONDS,
  containers: [container('app', `cat /bin/busybox > /scratch/file; ${STUBBORN}`)],
  // On disk, since a volume in memory cannot grow past its limit.
  volumes: [{ name: 'scratch', emptyDir: { sizeLimit: '64Ki' } }],
});

export default spec(
  {
    id: 'hard-eviction-waits',
    title: 'A hard eviction does not wait out the grace period',
    story:
      'A hard eviction asked for a grace period of 0, which the pod worker took for "none given" and replaced with the ' +
      "pod's own. A pod that ignored SIGTERM went on filling the disk for as long as its terminationGracePeriodSeconds said.",
    symptom:
      'An evicted pod runs on, with the event "Container runtime did not kill the pod within specified grace period." and ' +
      '"timeout waiting to kill pod" in the kubelet\'s log.',
    upstream: 'kubernetes/kubernetes#115819',
    remedy: 'Keep terminationGracePeriodSeconds short on pods that may be evicted.',
    upgrades: [{ program: 'kubelet', to: '1.31.0' }],
    signature: signature(),
    tags: ['eviction'],
    needs: ['cri-faults', 'disk-pressure'],
    // By default a volume is measured only every one to two minutes.
    setup: { kubelet: { evictionHard: { 'imagefs.available': '15%' }, volumeStatsAggPeriod: '1s' } },
    checks: {
      'over-limit-killed-at-once': "A pod that is evicted for exceeding its emptyDir's limit gets 2 s at most",
      'under-pressure-killed-at-once': 'A pod that is evicted at a hard threshold of the node gets 2 s at most',
    },
    proof: {
      affected: { kubelet: '1.30.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.31.4', runtime: 'containerd@1.6.20' },
      fails: 'over-limit-killed-at-once',
    },
  },
  async ({ pods, faults, given, check }) => {
    const killedAtOnce = async (
      id: 'over-limit-killed-at-once' | 'under-pressure-killed-at-once',
      pod: Pod,
    ): Promise<boolean> => {
      await given(pod.event('Evicted'));
      await given(pod.called('StopContainer'));
      const { timeoutSeconds } = pod.calls('StopContainer')[0]!.call;
      const seen = `The kubelet evicted pod ${pod.name}, and gave it ${timeoutSeconds} s of its ${GRACE_SECONDS} s grace period`;
      return check(id, () => expect(timeoutSeconds).to.be.at.most(SHORTEST_GRACE_SECONDS), seen);
    };
    const [overLimit, bystander] = await Promise.all([
      pods.create(overfilling),
      pods.start(stubbornPod('bystander', { terminationGracePeriodSeconds: GRACE_SECONDS })),
    ]);

    // An affected kubelet evicts nothing else while it waits for this pod.
    if (!(await killedAtOnce('over-limit-killed-at-once', overLimit))) return;

    await faults.inject(diskPressure());
    await killedAtOnce('under-pressure-killed-at-once', bystander);
  },
);

function signature(): Signature {
  return inPod(
    "The kubelet evicted a pod for exceeding a limit, and passed the pod's own grace period to StopContainer",
    (pod) => pod.hadEvent('Evicted', /exceeds/) && pod.calls('StopContainer')[0]?.call.timeoutSeconds === pod.graceSeconds,
  );
}
