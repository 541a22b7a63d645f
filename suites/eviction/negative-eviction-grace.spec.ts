import { expect } from 'chai';
import { diskPressure, inPod, politePod, type Signature, softEvictionWithin, spec } from '../../lib/index.ts';

const GRACE_SECONDS = 20;

export default spec(
  {
    id: 'negative-eviction-grace',
    title: 'A negative evictionMaxPodGracePeriod leaves a pod its own grace period',
    story:
      "The kubelet's help says of --eviction-max-pod-grace-period that a negative value defers to the pod's. The eviction " +
      'manager uses the negative number as the grace period itself, so a soft eviction kills the pod as a hard one would.',
    symptom: 'With evictionMaxPodGracePeriod: -1, pods in a soft eviction are killed within 2 s, with exit code 137.',
    upstream: 'kubernetes/kubernetes#118172',
    remedy: '',
    workaround: {
      advice:
        'Set evictionMaxPodGracePeriod to the longest grace period of any pod. From 1.32 a pod that asks for less gets its own.',
      setup: softEvictionWithin(30 * GRACE_SECONDS),
    },
    signature: signature(),
    tags: ['eviction', 'open'],
    needs: ['cri-faults', 'disk-pressure'],
    setup: softEvictionWithin(-1),
    checks: { 'own-grace-applies': 'The pod is stopped with its own grace period' },
    known: ['own-grace-applies'],
    proof: {
      affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' },
      fixed: null,
      fails: 'own-grace-applies',
      controlSetup: softEvictionWithin(GRACE_SECONDS),
    },
  },
  async ({ pods, faults, given, check }) => {
    // The grace shows in the kubelet's call, so the pod need not sit it out.
    const pod = await pods.start(politePod('app', { terminationGracePeriodSeconds: GRACE_SECONDS }));

    await faults.inject(diskPressure());
    await given(pod.event('Evicted'));
    await given(pod.called('StopContainer'));

    const { timeoutSeconds } = pod.calls('StopContainer')[0]!.call;
    const seen = `The kubelet gave the evicted pod ${timeoutSeconds} s to stop. Its own grace period is ${GRACE_SECONDS} s`;
    await check('own-grace-applies', () => expect(timeoutSeconds).to.equal(GRACE_SECONDS), seen);
  },
);

function signature(): Signature {
  return inPod(
    'In a soft eviction, the kubelet passed StopContainer no more than the 2 s that it grants any container',
    (pod) => {
      const [stop] = pod.calls('StopContainer');
      return pod.hadEvent('Evicted', /low on resource/) && stop !== undefined && (stop.call.timeoutSeconds ?? 0) <= 2;
    },
  );
}
