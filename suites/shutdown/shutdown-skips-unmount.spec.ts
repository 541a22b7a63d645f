import { expect } from 'chai';
import {
  announcedShutdown,
  firstAt,
  GRACEFUL_SHUTDOWN,
  heldCalls,
  HOUSEKEEPING,
  inPod,
  politePod,
  shutdownAt,
  type Signature,
  spec,
  withVolume,
} from '../../lib/index.ts';

export default spec(
  {
    id: 'shutdown-skips-unmount',
    title: 'A graceful shutdown unmounts the volumes of ordinary pods before it stops critical ones',
    story:
      'In a shutdown the kubelet went on to the critical pods as soon as the containers of the others had stopped. That ' +
      'killed the CSI driver before it had unmounted their volumes.',
    symptom: "After a node has shut down, its pods' replacements wait six minutes with 'Multi-Attach error for volume'.",
    upstream: 'kubernetes/kubernetes#115148',
    remedy: "Give the driver's pod a preStop hook that waits until its volumes are unmounted.",
    upgrades: [{ program: 'kubelet', to: '1.32.0' }],
    signature: signature(),
    tags: ['shutdown', 'csi'],
    needs: ['shutdown', 'graceful-shutdown', 'plugins'],
    setup: GRACEFUL_SHUTDOWN,
    checks: { 'driver-stops-last': 'The critical pod is stopped only after the volume is unpublished' },
    proof: {
      affected: { kubelet: '1.31.4', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.32.2', runtime: 'containerd@1.7.24' },
      fails: 'driver-stops-last',
    },
  },
  async ({ pods, plugins, faults, given, letPass, check }) => {
    const claim = await (await plugins.startCsiDriver()).claim('data');
    const [critical] = await Promise.all([
      pods.start(politePod('driver', { priorityClassName: 'system-node-critical' })),
      pods.start(withVolume(politePod('app'), claim.volume)),
    ]);

    const slowUnmount = await faults.apply(heldCalls({ method: 'NodeUnpublishVolume' }));
    await faults.inject(announcedShutdown());
    await slowUnmount.landed();
    await letPass(HOUSEKEEPING);
    const releasedAt = await slowUnmount.undo();
    const stoppedAt = await given(critical.called('StopContainer'));
    await check('driver-stops-last', () => expect(stoppedAt).to.be.above(releasedAt), {
      pass: 'The kubelet waited for the volume',
      fail: 'The kubelet stopped the critical pod while the volume was still published',
    });
  },
);

function signature(): Signature {
  return inPod('In a shutdown, the kubelet stopped a critical pod before an ordinary pod had lost its volume', (pod, traces) => {
    const stopAt = pod.calls('StopContainer')[0]?.t ?? Infinity;
    const unpublishedAt = firstAt(traces, (entry) => entry.kind === 'cri' && entry.call.method === 'NodeUnpublishVolume');
    const hadVolume = firstAt(traces, (entry) => entry.kind === 'cri' && entry.call.method === 'NodePublishVolume') < stopAt;
    return Boolean(pod.spec.priority) && hadVolume && shutdownAt(traces) < stopAt && stopAt < unpublishedAt;
  });
}
