import { expect } from 'chai';
import {
  heldCalls,
  inPod,
  isTerminal,
  container,
  podOf,
  POLITE,
  runsAgain,
  RELIST,
  type Signature,
  spec,
  statusOf,
  UNREPORTED,
} from '../../lib/index.ts';

const CRASHES_ONCE = `until [ -e /scratch/crash ]; do sleep 1; done; mkdir /scratch/crashed && exit 3; ${POLITE}`;

export default spec(
  {
    id: 'removal-rewrites-phase',
    title: 'A deleted pod keeps its outcome while the kubelet removes its containers',
    story:
      "The kubelet may remove a deleted pod's last container before it makes the pod's final status. If an older container " +
      'of that name is still there, the status tells of that one, and the phase that was reported changes with it.',
    symptom: 'Now and then a deleted pod goes from Succeeded to Failed, with the exit code of an earlier run.',
    upstream: UNREPORTED,
    remedy: "Have a controller go by a pod's first terminal phase.",
    signature: signature(),
    breaks: ['phase-moves-forward'],
    tags: ['termination', 'open'],
    needs: ['cri-faults', 'last-phase'],
    checks: { 'keeps-outcome': 'The pod stays in its first terminal phase' },
    known: ['keeps-outcome'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'keeps-outcome' },
  },
  async ({ pods, faults, control, given, letPass, check }) => {
    const name = 'restarted';
    const pod = await pods.start(podOf(name, { containers: [container('app', CRASHES_ONCE)] }));
    await pod.writeScratch('crash');
    await given(pod.shows('runs again', runsAgain));
    await letPass(2 * RELIST);

    // A relist sees the container's exit, and tells of it only once the pod has been stopped.
    const teardown = await faults.apply(heldCalls({ method: 'StopPodSandbox', pod }));
    const relist = await faults.apply(heldCalls({ method: 'PodSandboxStatus', pod, times: 1 }));
    // The newest container is removed first.
    const removal = control ? undefined : await faults.apply(heldCalls({ method: 'RemoveContainer', pod, skip: 1 }));
    const { at } = await pod.delete();
    await Promise.all([teardown.landed(), relist.landed()]);
    await teardown.undo();
    await given(pod.shows('has ended', isTerminal, at));
    await relist.undo();
    await given(pod.gone(at));
    await removal?.undo();

    const phases = pod.terminalPhases();
    await check('keeps-outcome', () => expect(phases).to.have.length(1), {
      pass: `The pod stayed ${phases[0]}`,
      fail: `Pod ${name} was shown as ${phases.join(', and then as ')}`,
    });
  },
);

function signature(): Signature {
  return inPod('The kubelet removed a container of a pod that had ended, and then reported an older one in its place', (pod) => {
    const ended = pod.states.find((state) => isTerminal(state.pod));
    return pod.containers.some(({ name }) => {
      const last = pod.instanceWithId(statusOf(ended?.pod, name)?.containerID);
      const removedAt = last?.calls.find(({ method }) => method === 'RemoveContainer')?.began ?? Infinity;
      return pod.showed((shown) => (pod.instanceWithId(statusOf(shown, name)?.containerID) ?? last) !== last, removedAt);
    });
  });
}
