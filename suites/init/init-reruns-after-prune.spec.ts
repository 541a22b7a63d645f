import { expect } from 'chai';
import { container, inPod, podOf, POLITE, prunedContainer, type Signature, spec, statusOf } from '../../lib/index.ts';

/** Its first run exits when told to. Its second run stays. */
const EXITS_ONCE = `
  if [ -e /scratch/exit ]; then ${POLITE}; fi
  until [ -e /scratch/exit ]; do sleep 1; done`;

export default spec(
  {
    id: 'init-reruns-after-prune',
    title: 'A finished init container does not run again when it is pruned',
    story:
      "The exited init container was the kubelet's only record that a pod had been initialised. Once a prune job removed " +
      'it, the next sync ran it again, beside the running app.',
    symptom: 'Some time after docker container prune or crictl rm, a running pod goes back to Init:0/1 or Init:CrashLoopBackOff.',
    upstream: 'kubernetes/kubernetes#86531',
    remedy: "Leave the kubelet's exited containers out of prune jobs.",
    upgrades: [{ program: 'kubelet', to: '1.21.0' }],
    signature: signature(),
    breaks: ['one-instance'],
    tags: ['init'],
    needs: ['runtime-edits', 'pod-files'],
    sharesCluster: true,
    checks: { 'init-runs-once': 'The init container does not run again while an app container runs' },
    proof: {
      affected: { kubelet: '1.20.1', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.21.0', runtime: 'containerd@1.6.20' },
      fails: 'init-runs-once',
    },
  },
  async ({ pods, faults, given, check }) => {
    const pod = await pods.start(
      podOf('pruned', {
        initContainers: [container('init', 'echo ran >> /scratch/runs')],
        containers: [container('app', POLITE), container('witness', EXITS_ONCE)],
      }),
    );

    await faults.inject(prunedContainer(pod, 'init'));

    // To restart the witness, the kubelet must look at the pod's containers afresh and decide that it is initialised.
    await pod.writeScratch('exit');
    await given(pod.shows('has restarted its witness', (shown) => Boolean(statusOf(shown, 'witness')?.restartCount)));

    const runs = (await pod.readScratch('runs'))?.match(/ran/g)?.length;
    await check('init-runs-once', () => expect(runs).to.equal(1), {
      pass: 'The init container ran once',
      fail: runs ? `The init container ran ${runs} times` : 'The init container left no record of having run',
    });
  },
);

function signature(): Signature {
  return inPod('The kubelet made a new init container while the same app container kept running', (pod) => {
    const app = pod.spec.containers[0]?.name ?? '';
    const firstRun = pod.states
      .map((state) => state.pod)
      .filter((shown) => statusOf(shown, app)?.state?.running && !statusOf(shown, app)?.restartCount);
    return pod.inits.some(({ name }) => new Set(firstRun.flatMap((shown) => statusOf(shown, name)?.containerID ?? [])).size > 1);
  });
}
