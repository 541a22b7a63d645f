import { expect } from 'chai';
import { fileGone, inLog, politePod, powerOff, type Signature, spec, UNTIL_REMOVED, withVolume } from '../../lib/index.ts';

export default spec(
  {
    id: 'file-subpath-leaks-folder',
    title: 'The folder of a pod with a file as its subPath is removed after a reboot',
    story:
      'After a reboot, the mount point of a subPath that names a file is an empty file. The kubelet tried to remove it as a ' +
      'folder, so the folder of a pod that had been deleted meanwhile stayed for ever.',
    symptom: "Every 2 s the kubelet logs 'orphaned pod found, but failed to rmdir() subpath at path', with 'not a directory'.",
    upstream: 'kubernetes/kubernetes#106942',
    remedy: "Remove the empty file under the pod's volume-subpaths by hand.",
    upgrades: [{ program: 'kubelet', to: '1.29.3', backports: ['1.27.12', '1.28.8'] }],
    signature: signature(),
    tags: ['volumes', 'reboot'],
    needs: ['reboot', 'pod-files'],
    checks: { 'folder-goes': "The pod's folder is removed" },
    proof: {
      affected: { kubelet: '1.25.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.29.4', runtime: 'containerd@1.7.24' },
      fails: 'folder-goes',
    },
  },
  async ({ pods, faults, check }) => {
    const manifest = withVolume(
      politePod('app'),
      { name: 'host', hostPath: { path: '/etc' } },
      { subPath: 'passwd', readOnly: true },
    );
    const pod = await pods.start(manifest);

    const outage = await faults.inject(powerOff());
    await pod.delete(0);
    const gone = fileGone(pod.folder(), await outage.undo(), "The pod's folder");
    await check('folder-goes', () => expect(gone).to.happenWithin(UNTIL_REMOVED));
  },
);

function signature(): Signature {
  return inLog("The kubelet took the file of an orphaned pod's subPath for a folder", {
    kubelet: /failed to rmdir\(\) subpath.*not a directory/,
  });
}
