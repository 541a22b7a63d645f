import { expect } from 'chai';
import { failingCalls, inLog, powerOff, type Signature, spec, UNTIL_REMOVED } from '../../lib/index.ts';
import { podOn } from './common.ts';

export default spec(
  {
    id: 'failed-publish-blocks-deletion',
    title: 'A pod whose volume could not be published after a reboot can be deleted',
    story:
      "When NodePublishVolume fails for good, the kubelet removes the volume's vol_data.json. After a reboot it also " +
      'remembers the volume as perhaps mounted, and without that file it can never unmount it.',
    symptom:
      "A pod stays Terminating, and the kubelet's log fills with 'UnmountVolume.NewUnmounter failed' and 'vol_data.json: no " +
      "such file or directory'.",
    upstream: 'kubernetes/kubernetes#136591',
    remedy: 'Restart the kubelet.',
    upgrades: [
      {
        program: 'kubelet',
        to: '1.36.2',
        advice: 'Upgrade the kubelet to 1.36.2 or later. No release note names the fix, so an earlier 1.36 may have it too.',
      },
    ],
    signature: signature(),
    breaks: ['converges'],
    tags: ['csi', 'reboot', 'open'],
    needs: ['plugins', 'reboot'],
    checks: { gone: 'The deleted pod is gone' },
    known: ['gone'],
    knownIn: { kubelet: '<1.36.2' },
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'gone' },
  },
  async ({ pods, plugins, faults, control, given, check, excuse }) => {
    const claim = await (await plugins.startCsiDriver()).claim('data');
    const pod = await pods.start(podOn(claim, 'app'));

    const outage = await faults.inject(powerOff());
    const errors = control ? undefined : await faults.apply(failingCalls({ method: 'NodePublishVolume' }, 'NotFound'));
    const since = await outage.undo();
    await errors?.landed();
    await given(claim.called('NodePublishVolume', since));

    const { gone } = await pod.delete();
    excuse(pod, 'The kubelet cannot unmount its volume');
    await check('gone', () => expect(gone).to.happenWithin(UNTIL_REMOVED));
  },
);

function signature(): Signature {
  return inLog('The kubelet could not unmount a volume, because it had removed its vol_data.json', {
    kubelet: /NewUnmounter failed.*vol_data.json: no such file/,
  });
}
