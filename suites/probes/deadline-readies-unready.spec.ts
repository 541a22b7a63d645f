import { expect } from 'chai';
import {
  container,
  exec,
  heldCalls,
  inPod,
  isTerminal,
  lacksPass,
  podOf,
  POLITE,
  type Signature,
  spec,
  statusOf,
  UNREPORTED,
} from '../../lib/index.ts';

const PERIOD_MS = 1000;
const NEVER_PASSES = { ...exec('false'), periodSeconds: PERIOD_MS / 1000, timeoutSeconds: 30 };

export default spec(
  {
    id: 'deadline-readies-unready',
    title: 'A container whose readiness probe fails stays unready when its pod runs out of time',
    story:
      "When activeDeadlineSeconds run out, the kubelet notes the pod as Failed, and the readiness probe's worker ends at that. " +
      'The kubelet takes a container with no worker to have no probe, so it reports it as ready while it stops the pod.',
    symptom: 'A pod that is past its deadline shows READY 1/1 until it has stopped, though its readiness probe fails.',
    upstream: UNREPORTED,
    remedy: "Go by the pod's Ready condition, and not by the ready field of its containers.",
    signature: signature(),
    breaks: ['ready-is-earned'],
    tags: ['probes', 'open'],
    needs: ['cri-faults'],
    checks: { 'stays-unready': 'The container is never shown as ready' },
    known: ['stays-unready'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'stays-unready' },
  },
  async ({ pods, faults, control, given, letPass, check }) => {
    const pod = await pods.create(podOf('late', { containers: [container('app', POLITE, { readinessProbe: NEVER_PASSES })] }));
    await given(pod.event('Unhealthy'));
    await letPass(2 * PERIOD_MS);

    // Before it stops the pod, the kubelet waits for a relist. A turn of the probe's must come first.
    const relist = control ? undefined : await faults.apply(heldCalls({ method: 'ListContainers' }));
    const stop = await faults.apply(heldCalls({ method: 'StopContainer', pod }));
    const at = control ? (await pod.delete()).at : await pod.patch({ spec: { activeDeadlineSeconds: 1 } });
    await relist?.landed();
    await letPass(3 * PERIOD_MS);
    await relist?.undo();
    await stop.landed();
    await letPass(PERIOD_MS);
    await stop.undo();
    await given(pod.stopped(at));

    const wasReady = pod.history().some((state) => statusOf(state.pod, 'app')?.ready);
    await check('stays-unready', () => expect(wasReady).to.equal(false), {
      pass: 'It stayed unready to its end',
      fail: 'The container of pod late was shown as ready, though its readiness probe had never passed',
    });
  },
);

function signature(): Signature {
  return inPod('The kubelet reported an unready container as ready after the deadline of its pod had passed', (pod) => {
    const limitedAt = pod.shownAt(({ spec }) => Boolean(spec?.activeDeadlineSeconds));
    return pod.instances.some((instance) => {
      const claimedAt = pod.shownAt((shown) => {
        const status = statusOf(shown, instance.name);
        return !isTerminal(shown) && Boolean(status?.ready) && pod.instanceWithId(status!.containerID) === instance;
      });
      const isUnproven = (['startupProbe', 'readinessProbe'] as const).some((probe) =>
        lacksPass(pod, instance, probe, claimedAt),
      );
      return limitedAt < claimedAt && claimedAt < Infinity && pod.hadEvent('DeadlineExceeded') && isUnproven;
    });
  });
}
