import { expect } from 'chai';
import { container, heldCalls, inPod, podOf, POLITE, RUNTIME_CACHE, type Signature, spec, STALL, WORK } from '../../lib/index.ts';

const GRACE_SECONDS = 2;

const TEARDOWN = { ms: GRACE_SECONDS * 1000 + WORK, why: 'the grace period and 10 s of work' };

export default spec(
  {
    id: 'pull-blocks-deletion',
    title: 'A pod that is deleted during an image pull goes, and never starts',
    story:
      "A pod's worker waits for the image pull, and deletion does not interrupt it. The pod stays Terminating for as long as " +
      'the pull takes, and then the worker goes on where it was: it starts the container of a pod that was deleted long before.',
    symptom: 'A pod stays Terminating while its image is pulled, and its container starts after the deletion.',
    upstream: 'kubernetes/kubernetes#125050',
    remedy: 'The pod goes once the pull ends. Pull large images beforehand, and make workloads safe to start and stop at once.',
    signature: signature(),
    breaks: ['grace-is-kept'],
    tags: ['images', 'open'],
    needs: ['cri-faults', 'registry'],
    checks: {
      'stopped-by-grace': "The kubelet stops the pod's sandbox without waiting for the pull",
      'never-started': 'No container starts after the deletion',
    },
    known: ['stopped-by-grace', 'never-started'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'never-started' },
  },
  async ({ pods, faults, control, given, letPass, check }) => {
    const name = 'puller';
    const slowPull = control ? undefined : await faults.apply(heldCalls({ method: 'PullImage', pod: { name } }));
    const containers = [container('app', POLITE, { imagePullPolicy: 'Always' })];
    const pod = await pods.create(podOf(name, { containers, terminationGracePeriodSeconds: GRACE_SECONDS }));
    await (slowPull?.landed() ?? given(pod.running()));
    await letPass(RUNTIME_CACHE);

    const { at } = await pod.delete();
    const teardown = pod.called('StopPodSandbox', { since: at });
    await check('stopped-by-grace', () => expect(teardown).to.happenWithin(TEARDOWN));

    await slowPull?.undo();
    // Nothing can start in a sandbox that has stopped.
    await given(pod.answered('StopPodSandbox', { since: at }));
    const started = pod.answers('StartContainer', { since: at }).filter(({ outcome }) => outcome.code === 'OK');
    await check('never-started', () => expect(started).to.deep.equal([]), {
      pass: 'No container started after the pod was deleted',
      fail: started.map(({ call }) => `Container ${call.container} started after pod ${name} was deleted`),
    });
  },
);

function signature(): Signature {
  return inPod(
    'The kubelet kept its PullImage call open after the pod was deleted, and did not stop the sandbox meanwhile',
    (pod) =>
      pod.pending('PullImage', pod.deletedAt, pod.deletedAt + STALL).length > 0 &&
      pod.withheld(['StopPodSandbox'], pod.deletedAt),
  );
}
