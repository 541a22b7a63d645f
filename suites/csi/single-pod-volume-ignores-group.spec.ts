import { expect } from 'chai';
import { inLog, type Signature, spec } from '../../lib/index.ts';
import { podOn } from './common.ts';

const GROUP = 1000;

export default spec(
  {
    id: 'single-pod-volume-ignores-group',
    title: "A pod's fsGroup is given its ReadWriteOncePod volume",
    story:
      "By default the kubelet gives a CSI volume to the pod's fsGroup only if no other node can have it. It knew that of " +
      "ReadWriteOnce and not of ReadWriteOncePod, so such a volume stayed root's.",
    symptom: "A container that does not run as root gets 'Permission denied' in a ReadWriteOncePod volume.",
    upstream: 'kubernetes/kubernetes#127817',
    remedy: "Use ReadWriteOnce, or set the CSIDriver's fsGroupPolicy to File.",
    upgrades: [{ program: 'kubelet', to: '1.32.0' }],
    signature: signature(),
    tags: ['csi'],
    needs: ['plugins', 'pod-files', 'single-pod-volumes'],
    checks: { 'can-write': 'The container can write to the volume' },
    proof: {
      affected: { kubelet: '1.31.4', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.32.2', runtime: 'containerd@1.7.24' },
      fails: 'can-write',
    },
  },
  async ({ pods, plugins, check }) => {
    const claim = await (await plugins.startCsiDriver()).claim('data', 'ReadWriteOncePod');
    const securityContext = { runAsUser: GROUP, runAsGroup: GROUP, fsGroup: GROUP };
    const pod = await pods.start(podOn(claim, 'app', 'echo $(touch /data/file 2>&1) > /scratch/error', { securityContext }));
    const error = await pod.awaitScratch('error');
    await check('can-write', () => expect(error).to.be.empty, {
      pass: 'It made a file there',
      fail: `The container got: ${error}`,
    });
  },
);

function signature(): Signature {
  return inLog("The kubelet left out a volume's fsGroup for its access mode", {
    kubelet: /skipping fsGroup, only support ReadWriteOnce access mode/,
  });
}
