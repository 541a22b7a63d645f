import { expect } from 'chai';
import { diskPressure, evicted, politePod, spec } from '../../lib/index.ts';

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
    remedy:
      'Set evictionMaxPodGracePeriod to the longest grace period of any pod. From 1.32 a pod that asks for less gets its own.',
    tags: ['eviction', 'open'],
    needs: ['cri-faults', 'disk-pressure'],
    setup: {
      kubelet: {
        // Out of the fault's reach, so that only the soft threshold is met.
        evictionHard: { 'imagefs.available': '1%' },
        evictionSoft: { 'imagefs.available': '15%' },
        // With 0 s the kubelet would take the threshold for a hard one.
        evictionSoftGracePeriod: { 'imagefs.available': '1s' },
        evictionMaxPodGracePeriod: -1,
      },
    },
    checks: { 'own-grace-applies': 'The pod is stopped with its own grace period' },
    known: ['own-grace-applies'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'own-grace-applies' },
  },
  async ({ pods, faults, control, given, check, now }) => {
    // The grace shows in the kubelet's call, so the pod need not sit it out.
    const pod = await pods.start(politePod('app', { terminationGracePeriodSeconds: GRACE_SECONDS }));

    if (control) {
      // The same kubelet stops the same pod, without the eviction manager.
      await pod.delete();
    } else {
      const eviction = evicted(pod, now());
      await faults.inject(diskPressure());
      await given(eviction);
    }
    await given(pod.called('StopContainer'));

    const { timeoutSeconds } = pod.calls('StopContainer')[0]!.call;
    await check('own-grace-applies', () => expect(timeoutSeconds, "StopContainer's timeout in seconds").to.equal(GRACE_SECONDS));
  },
);
