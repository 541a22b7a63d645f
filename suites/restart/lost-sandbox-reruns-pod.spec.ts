import { expect } from 'chai';
import {
  heldCalls,
  inPod,
  isTerminal,
  politePod,
  removedSandbox,
  runsAgain,
  type Signature,
  spec,
  stoppedSandbox,
  UNREPORTED,
} from '../../lib/index.ts';

export default spec(
  {
    id: 'lost-sandbox-reruns-pod',
    title: 'A run-once pod does not run again when the runtime loses its sandbox',
    story:
      'The kubelet makes no second sandbox under restartPolicy Never, and knows that there was a first by finding it. If the ' +
      'runtime has the container and no longer its sandbox, the kubelet stops the container and runs it again.',
    symptom:
      'After the runtime has restarted, a pod with restartPolicy: Never is Running with RESTARTS 1, and its work is done twice.',
    upstream: UNREPORTED,
    remedy: 'Make the work of such a pod safe to repeat.',
    signature: signature(),
    breaks: ['one-instance'],
    tags: ['restart', 'open'],
    needs: ['services', 'sandbox-removal', 'runtime-edits', 'cri-faults'],
    // With NRI on, containerd 2.1 itself panics on removing an orphaned container: that is orphan-crashes-runtime.
    setup: { containerd: { 'io.containerd.nri.v1.nri': { disable: true } } },
    checks: { 'runs-once': 'The pod ends, and its container does not run again' },
    known: ['runs-once'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'runs-once' },
  },
  async ({ pods, faults, control, given, check }) => {
    const job = await pods.start(politePod('job', { restartPolicy: 'Never' }));

    // Holding the kubelet back spares it a restart, which some releases do not survive with an orphan on the node.
    const hold = await faults.apply(heldCalls({ method: 'ListPodSandbox' }));
    await hold.landed();
    await faults.inject(control ? stoppedSandbox(job) : removedSandbox(job));
    const since = await hold.undo();

    await given(job.shows('has ended, or runs again', (pod) => isTerminal(pod) || runsAgain(pod), since));
    await check('runs-once', () => expect(job.calls('StartContainer', { since })).to.be.empty, {
      pass: 'The pod ended',
      fail: 'Container app of pod job ran again',
    });
  },
);

function signature(): Signature {
  return inPod("The kubelet ran a run-once pod's container again, in a new sandbox, without a word about the first one", (pod) =>
    pod.containers.some(({ name }) => {
      const [first, second] = pod.instancesOf(name);
      if (pod.spec.restartPolicy !== 'Never' || !first || !second || first.sandboxId === second.sandboxId) return false;
      return pod.calls('StopPodSandbox').every(({ t }) => t > second.askedAt);
    }),
  );
}
