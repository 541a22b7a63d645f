import { expect } from 'chai';
import { fileGone, inLog, politePod, powerOff, type Signature, spec, stoppedPlugin, UNTIL_REMOVED } from '../../lib/index.ts';
import { podOn } from './common.ts';

export default spec(
  {
    id: 'reboot-leaks-csi-folder',
    title: 'The folder of a pod with a CSI volume is removed after a reboot',
    story:
      'After a reboot no volume is mounted, so the kubelet gave up on those of pods that had been deleted meanwhile. It ' +
      "tried once to unpublish each, before the driver was up, and the volume's vol_data.json then kept the pod's folder " +
      'for ever.',
    symptom:
      "Every 2 s the kubelet logs 'orphaned pod found, but error not a directory occurred when trying to remove the volumes " +
      "dir'.",
    upstream: 'kubernetes/kubernetes#105536',
    remedy: "Remove the pod's vol_data.json by hand, once you have seen that nothing is mounted beside it.",
    upgrades: [
      {
        program: 'kubelet',
        to: '1.27.6',
        advice: "Upgrade the kubelet to 1.27.6 or later. With a driver that attaches nothing, as this spec's, 1.25.3 passes too.",
      },
    ],
    signature: signature(),
    tags: ['csi', 'reboot'],
    needs: ['plugins', 'reboot', 'pod-files'],
    checks: { 'folder-goes': "The pod's folder is removed" },
    proof: {
      affected: { kubelet: '1.24.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.25.3', runtime: 'containerd@1.7.24' },
      fails: 'folder-goes',
    },
  },
  async ({ pods, plugins, faults, given, check }) => {
    const claim = await (await plugins.startCsiDriver()).claim('data');
    const pod = await pods.start(podOn(claim, 'app'));

    const outage = await faults.inject(powerOff());
    const lateDriver = await faults.inject(stoppedPlugin('csi-driver'));
    await pod.delete(0);
    // A driver is a pod, and so comes up after the kubelet has looked at the disk.
    const driversPod = await pods.create(politePod('driver'));
    await given(driversPod.running(await outage.undo()));
    const gone = fileGone(pod.folder(), await lateDriver.undo(), "The pod's folder");
    await check('folder-goes', () => expect(gone).to.happenWithin(UNTIL_REMOVED));
  },
);

function signature(): Signature {
  return inLog("The kubelet gave up on an orphaned pod's CSI volume, since it was not mounted", {
    kubelet: /Could not construct volume information.*is not mounted/,
  });
}
