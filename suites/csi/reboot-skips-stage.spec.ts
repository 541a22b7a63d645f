import { expect } from 'chai';
import { inPod, politePod, poweredOffAt, powerOff, type Signature, spec, stoppedPlugin } from '../../lib/index.ts';
import { podOn, publishedUnstaged } from './common.ts';

export default spec(
  {
    id: 'reboot-skips-stage',
    title: 'A volume is staged again after a reboot, for the pod that replaces its last user',
    story:
      "After a reboot the kubelet found the folders of a deleted pod's volume, and took it for staged without looking. The " +
      "pod that replaced it got an empty folder of the node's own disk.",
    symptom:
      "After a reboot, a StatefulSet's new pod finds its persistent volume empty. The driver gets NodePublishVolume and no " +
      'NodeStageVolume.',
    upstream: 'kubernetes/kubernetes#117513',
    remedy: 'Drain a node before you reboot it. Have the driver refuse NodePublishVolume for a volume that is not staged.',
    upgrades: [{ program: 'kubelet', to: '1.28.0' }],
    signature: signature(),
    breaks: ['volumes-outlive-containers'],
    tags: ['csi', 'reboot'],
    needs: ['plugins', 'reboot', 'pod-files'],
    checks: { 'has-its-data': "The next pod finds the first one's file" },
    proof: {
      affected: { kubelet: '1.25.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.29.4', runtime: 'containerd@1.7.24' },
      fails: 'has-its-data',
    },
  },
  async ({ pods, plugins, faults, given, check }) => {
    const claim = await (await plugins.startCsiDriver()).claim('data');
    const first = await pods.start(podOn(claim, 'first', 'touch /data/saved; echo > /scratch/done'));
    await first.awaitScratch('done');

    const outage = await faults.inject(powerOff());
    const lateDriver = await faults.inject(stoppedPlugin('csi-driver'));
    await first.delete(0);
    const next = await pods.create(podOn(claim, 'next', 'echo $(ls /data) > /scratch/seen'));
    // A driver is a pod, and so comes up after the kubelet has looked at the disk.
    const driversPod = await pods.create(politePod('driver'));
    await given(driversPod.running(await outage.undo()));
    await given(next.running(await lateDriver.undo()));
    const seen = await next.awaitScratch('seen');
    await check('has-its-data', () => expect(seen).to.equal('saved'), {
      pass: 'The next pod found the file',
      fail: 'The next pod found its volume empty',
    });
  },
);

function signature(): Signature {
  return inPod('After a reboot, the kubelet published a volume without staging it', (pod, traces) =>
    publishedUnstaged(pod, traces, poweredOffAt(traces)),
  );
}
