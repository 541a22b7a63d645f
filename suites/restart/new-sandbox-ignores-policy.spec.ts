import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  andReported,
  container,
  inPod,
  isTerminal,
  podOf,
  type PodTrace,
  POLITE,
  runsAgain,
  type Signature,
  spec,
  STALL,
  statusOf,
  stoppedSandbox,
  UNREPORTED,
  UNTIL_RETRIED,
} from '../../lib/index.ts';

export default spec(
  {
    id: 'new-sandbox-ignores-policy',
    title: "A container's own restartPolicy holds when its pod loses its sandbox",
    story:
      "When a sandbox dies, the kubelet goes by the pod's restartPolicy, and by a container's own only if that is OnFailure. So " +
      'a container that must never restart runs again, and one that must always restart stays down in a pod that never ends.',
    symptom:
      'After a reboot, a container with restartPolicy: Never that had completed has RESTARTS 1. Or a pod whose container has ' +
      'restartPolicy: Always stays Running with 0/1 ready, and nothing of it runs.',
    upstream: UNREPORTED,
    remedy: 'Make a container that runs once an init container, and give the pod the restartPolicy of those that must restart.',
    signature: signature(),
    breaks: ['one-instance', 'converges'],
    tags: ['restart', 'open'],
    needs: ['restart-rules', 'runtime-edits', 'cri-faults'],
    setup: { featureGates: { ContainerRestartRules: true } },
    checks: {
      'never-stays-ended': 'A container under Never that has completed does not run again',
      'always-comes-back': 'A container under Always runs again, or its pod ends',
    },
    known: ['never-stays-ended', 'always-comes-back'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'never-stays-ended' },
  },
  async ({ pods, faults, control, given, check, excuse, now }) => {
    // The control has the same policies, by ways that the kubelet heeds.
    const once = container('once', 'true', { restartPolicy: control ? 'OnFailure' : 'Never' });
    const server = container('app', POLITE, { restartPolicy: 'Always' });
    const [mixed, job] = await Promise.all([
      pods.create(podOf('mixed', { containers: [once, container('app', POLITE)] })),
      pods.start(podOf('job', { restartPolicy: control ? 'Always' : 'Never', containers: [server] })),
    ]);
    const isUp = (pod: V1Pod): boolean =>
      Boolean(statusOf(pod, 'once')?.state?.terminated && statusOf(pod, 'app')?.state?.running);
    await given(mixed.shows('has run its first container, and runs its second', isUp));

    const since = now();
    for (const pod of [mixed, job]) await faults.inject(stoppedSandbox(pod));
    await given(mixed.shows('runs its app again', runsAgain, since));
    await check('never-stays-ended', () => expect(mixed.calls('StartContainer', { container: 'once', since })).to.be.empty, {
      pass: 'Only the other container ran again',
      fail: 'Container once of pod mixed ran again',
    });
    const recovered = job.shows('runs again, or has ended', (pod) => runsAgain(pod) || isTerminal(pod), since);
    excuse(job, 'The kubelet gives it no new sandbox');
    await check('always-comes-back', () => expect(recovered).to.happenWithin(andReported(UNTIL_RETRIED)));
  },
);

function signature(): Signature {
  return inPod(
    "After a sandbox had stopped, the kubelet went by the pod's restartPolicy for a container that has its own",
    (pod) => rerunsInNewSandbox(pod) || staysWithoutSandbox(pod),
  );
}

function rerunsInNewSandbox(pod: PodTrace): boolean {
  return pod.spec.containers.some(({ name, restartPolicy }) => {
    const runs = pod.instancesOf(name);
    const isRerun = (index: number): boolean => index > 0 && runs[index]!.sandboxId !== runs[index - 1]!.sandboxId;
    return restartPolicy === 'Never' && pod.spec.restartPolicy !== 'Never' && runs.some((_, index) => isRerun(index));
  });
}

function staysWithoutSandbox(pod: PodTrace): boolean {
  const stoppedAt = pod.succeededAt('StopPodSandbox');
  const restarts = pod.spec.containers.some(
    ({ restartPolicy, restartPolicyRules }) => restartPolicy === 'Always' || restartPolicyRules,
  );
  const isLeft = pod.withheld(['RunPodSandbox'], stoppedAt) && pod.isWanted(stoppedAt + STALL);
  return pod.spec.restartPolicy === 'Never' && restarts && isLeft && !isTerminal(pod.stateAt(stoppedAt + STALL) ?? {});
}
