import { expect } from 'chai';
import { firstAt, inPod, lostReplies, type Signature, spec } from '../../lib/index.ts';
import { podOn, publishedUnstaged } from './common.ts';

export default spec(
  {
    id: 'failed-unstage-skips-stage',
    title: 'A volume is staged again after an unstage that timed out',
    story:
      'When NodeUnstageVolume timed out, the kubelet went on taking the volume for staged, although the driver had ' +
      "unmounted it. The next pod got an empty folder of the node's own disk.",
    symptom: "After 'UnmountDevice failed', a new pod finds its persistent volume empty, and what it writes is lost.",
    upstream: 'kubernetes/kubernetes#100182',
    remedy: 'Have the driver refuse NodePublishVolume for a volume that is not staged.',
    upgrades: [{ program: 'kubelet', to: '1.21.9' }],
    signature: signature(),
    breaks: ['volumes-outlive-containers'],
    tags: ['csi'],
    needs: ['plugins', 'pod-files'],
    checks: { 'has-its-data': "The next pod finds the first one's file" },
    proof: {
      affected: { kubelet: '1.21.2', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.22.4', runtime: 'containerd@1.7.24' },
      fails: 'has-its-data',
    },
  },
  async ({ pods, plugins, faults, given, check }) => {
    const claim = await (await plugins.startCsiDriver()).claim('data');
    const first = await pods.start(podOn(claim, 'first', 'touch /data/saved; echo > /scratch/done'));
    await first.awaitScratch('done');

    const timeouts = await faults.apply(lostReplies({ method: 'NodeUnstageVolume' }));
    await given((await first.delete()).gone);
    await timeouts.landed();
    const next = await pods.start(podOn(claim, 'next', 'echo $(ls /data) > /scratch/seen'));
    const seen = await next.awaitScratch('seen');
    await check('has-its-data', () => expect(seen).to.equal('saved'), {
      pass: 'The next pod found the file',
      fail: 'The next pod found its volume empty',
    });
  },
);

function signature(): Signature {
  return inPod('The kubelet published a volume without staging it, after NodeUnstageVolume had failed', (pod, traces) =>
    publishedUnstaged(
      pod,
      traces,
      firstAt(
        traces,
        (entry) => entry.kind === 'cri' && entry.call.method === 'NodeUnstageVolume' && entry.outcome.code !== 'OK',
      ),
    ),
  );
}
