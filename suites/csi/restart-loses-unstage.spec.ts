import { expect } from 'chai';
import { entriesOf, failingCalls, fileGone, type Signature, spec, STALL, stopped, UNTIL_RETRIED } from '../../lib/index.ts';
import { podOn } from './common.ts';

export default spec(
  {
    id: 'restart-loses-unstage',
    title: 'A volume is unstaged although the kubelet restarted after its last pod had gone',
    story:
      'A restarted kubelet finds volumes only by the folders of their pods. If it had yet to unstage one whose pod is gone, ' +
      'it never does, and the volume is then detached while it is still mounted.',
    symptom: 'A globalmount stays mounted with no pod, and the driver gets no further NodeUnstageVolume.',
    upstream: 'kubernetes/kubernetes#85476',
    remedy: 'Unmount the staging path by hand.',
    signature: signature(),
    tags: ['csi', 'restart', 'open'],
    needs: ['plugins', 'services', 'pod-files'],
    checks: { unstaged: 'The volume is unstaged once the driver works again' },
    known: ['unstaged'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'unstaged' },
  },
  async ({ pods, plugins, faults, control, given, check }) => {
    const claim = await (await plugins.startCsiDriver()).claim('data');
    const pod = await pods.start(podOn(claim, 'app'));

    const errors = await faults.apply(failingCalls({ method: 'NodeUnstageVolume' }, 'Unavailable'));
    const { at } = await pod.delete();
    await errors.landed();
    await given(fileGone(pod.folder(), at, "The pod's folder"));
    const outage = control ? undefined : await faults.inject(stopped('kubelet'));
    const unstaged = claim.answered('NodeUnstageVolume', await errors.undo());
    await outage?.undo();
    await check('unstaged', () => expect(unstaged).to.happenWithin(UNTIL_RETRIED));
  },
);

function signature(): Signature {
  return {
    shows: 'A kubelet that restarted between NodeUnpublishVolume and NodeUnstageVolume never unstaged the volume',
    find: ({ entries }) => {
      const answers = entriesOf(entries, 'cri');
      const last = answers.findLast(({ call }) => call.method === 'NodeUnstageVolume');
      const restart = entriesOf(entries, 'start').find(({ t, service }) => service === 'kubelet' && t > (last?.t ?? Infinity));
      const isLost = last && restart && last.outcome.code !== 'OK' && answers.at(-1)!.t > restart.t + 3 * STALL;
      return isLost ? [{ where: `volume ${last.call.volume}` }] : [];
    },
  };
}
