import { expect } from 'chai';
import { container, exec, inPod, lostReplies, podOf, POLITE, type Signature, spec, statusOf } from '../../lib/index.ts';

export default spec(
  {
    id: 'poststart-never-runs',
    title: 'A container that starts unknown to the kubelet still gets its postStart hook',
    story:
      'The kubelet runs a postStart hook only straight after a StartContainer that succeeded. If that call times out, or the ' +
      'kubelet restarts, the container may start all the same. It then turns Ready, and its hook never runs.',
    symptom:
      'After "context deadline exceeded" at its start, or a kubelet restart, a container runs without what its hook sets up.',
    upstream: 'kubernetes/kubernetes#122803',
    remedy: "Give the container a startup probe that tests for the hook's work, or do that work in its command.",
    signature: signature(),
    breaks: ['hooks-are-delivered'],
    tags: ['probes', 'open'],
    needs: ['cri-faults', 'pod-files'],
    sharesCluster: true,
    checks: { 'hook-has-run': 'When the pod is Ready, its postStart hook has run' },
    known: ['hook-has-run'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'hook-has-run' },
  },
  async ({ pods, faults, control, given, check }) => {
    const name = 'hooked';
    const loss = control ? undefined : await faults.apply(lostReplies({ method: 'StartContainer', pod: { name }, times: 1 }));
    const app = container('app', POLITE, { lifecycle: { postStart: exec('echo > /scratch/hooked') } });
    const pod = await pods.create(podOf(name, { containers: [app] }));
    await loss?.landed();
    await loss?.undo();

    await given(pod.ready());
    const trace = await pod.readScratch('hooked');
    await check('hook-has-run', () => expect(trace).not.to.equal(undefined), {
      pass: 'The hook had run',
      fail: `Pod ${name} was Ready, and its postStart hook had not run`,
    });
  },
);

function signature(): Signature {
  return inPod(
    'A container started though the kubelet got no answer to its StartContainer, and was then taken up without its postStart hook',
    (pod) =>
      pod.calls('StartContainer').some(({ call: { container: name = '', containerId } }) => {
        const hook = pod.containers.find((each) => each.name === name)?.lifecycle?.postStart;
        const isOwn = ({ call }: { call: { containerId?: string } }): boolean => call.containerId === containerId;
        const isReady = pod.showed((shown) => {
          const { ready, containerID } = statusOf(shown, name) ?? {};
          return Boolean(ready && containerID?.endsWith(`/${containerId}`));
        });
        return (
          hook?.exec !== undefined &&
          isReady &&
          pod.answers('StartContainer').every((answer) => !isOwn(answer) || answer.outcome.code !== 'OK') &&
          !pod.execs(hook, name).some(isOwn)
        );
      }),
  );
}
