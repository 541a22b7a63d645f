import { expect } from 'chai';
import {
  inPod,
  politePod,
  RELIST,
  RUNTIME_CACHE,
  type Signature,
  spec,
  stubbornPod,
  SYNC_BACKOFF,
  WORK,
} from '../../lib/index.ts';

// An affected kubelet asks for the new sandbox within a second of the edit.
const GRACE = 6;

const START = {
  ms: RELIST + 1.5 * SYNC_BACKOFF + WORK,
  why: 'a relist, the back-off of a pod that had to wait, and 10 s of work',
};

export default spec(
  {
    id: 'static-pod-overlap',
    title: 'An edited static pod starts only when the old one has ended',
    story:
      'An edited manifest has a new UID, so the kubelet took it for an unrelated pod and started it while the old one was ' +
      'still in its grace period. Two copies of a pod such as etcd then competed for one port and one data folder.',
    symptom: 'After its manifest is edited, two copies of a static pod run at once, and the new one cannot have its host port.',
    upstream: 'kubernetes/kubernetes#97722',
    remedy: 'Move the manifest away, wait until its containers have ended, and only then write the new one.',
    upgrades: [{ program: 'kubelet', to: '1.22.5' }],
    signature: signature(),
    breaks: ['one-instance'],
    tags: ['static-pods'],
    needs: ['static-pods', 'cri-faults'],
    sharesCluster: true,
    checks: {
      'old-ends-first': "The kubelet asks for the new pod's sandbox only after the old container has ended",
      'new-pod-starts': 'The new pod then gets its container',
    },
    proof: {
      affected: { kubelet: '1.22.4', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.23.5', runtime: 'containerd@1.6.20' },
      fails: 'old-ends-first',
    },
  },
  async ({ staticPods, given, letPass, check }) => {
    const slowToEnd = { terminationGracePeriodSeconds: GRACE };
    const [edited, rewritten] = await Promise.all([
      staticPods.start(stubbornPod('edited', slowToEnd)),
      staticPods.start(stubbornPod('rewritten', slowToEnd)),
    ]);
    await letPass(RUNTIME_CACHE);

    // One file changes in place. The other is away until the kubelet has begun to stop its pod.
    const since = await edited.replace(politePod('edited'));
    await rewritten.remove();
    await given(rewritten.called('StopContainer', { since }));
    await rewritten.replace(politePod('rewritten'));

    const cases = await Promise.all(
      [edited, rewritten].map(async (pod) => ({ pod, oldEnded: await given(pod.answered('StopContainer', { since })) })),
    );
    const overlaps = cases.flatMap(({ pod, oldEnded }) => {
      const aheadMs = oldEnded - (pod.calls('RunPodSandbox', { since })[0]?.t ?? Infinity);
      const overlap = `Pod ${pod.name} began its new sandbox ${Math.round(aheadMs)} ms before its old container had ended`;
      return aheadMs > 0 ? [overlap] : [];
    });
    const inTurn = await check('old-ends-first', () => expect(overlaps).to.deep.equal([]), {
      pass: 'The kubelet asked for no new sandbox until the old container had ended',
      fail: overlaps,
    });
    if (!inTurn) return;
    await check('new-pod-starts', () =>
      expect(cases.map(({ pod, oldEnded }) => pod.newContainerStarted(oldEnded))).to.happenWithin(START),
    );
  },
);

function signature(): Signature {
  return inPod(
    "The kubelet asked for a sandbox under a static pod's new UID before it had stopped the container of the old UID",
    (pod) =>
      pod.isStatic &&
      pod
        .calls('RunPodSandbox')
        .some((run) =>
          pod
            .answers('StopContainer')
            .some(
              (stop) =>
                stop.t > run.t &&
                stop.call.pod?.uid !== run.call.pod?.uid &&
                stop.call.pod?.uid === pod.calls('RunPodSandbox')[0]?.call.pod?.uid,
            ),
        ),
  );
}
