import type { V1Pod, V1PodSpec } from '@kubernetes/client-node';
import { expect } from 'chai';
import { apiPaused, container, inPod, podOf, politePod, type Signature, spec, stopped } from '../../lib/index.ts';

function job(name: string, more: Partial<V1PodSpec>): V1Pod {
  return podOf(name, { containers: [container('app', 'until [ -e /scratch/done ]; do sleep 0.5; done')], ...more });
}

function hasSucceeded({ status }: V1Pod): boolean {
  return status?.phase === 'Succeeded';
}

export default spec(
  {
    id: 'extra-sandbox-after-success',
    title: 'A pod that has succeeded gets no second sandbox',
    story:
      'The kubelet stops the sandbox of an OnFailure pod whose containers have all succeeded. If it synced the pod once more, ' +
      'it took the stopped sandbox for a broken one and made another, with a network and an address, and nothing to run in it.',
    symptom:
      'The pod of a finished Job has the event "Pod sandbox changed, it will be killed and re-created.", often followed by ' +
      '"Failed to create pod sandbox" with "cannot start a container that has stopped".',
    upstream: 'kubernetes/kubernetes#92613',
    remedy: 'Give Jobs the restartPolicy Never.',
    upgrades: [{ program: 'kubelet', to: '1.19.4', backports: ['1.18.13'] }],
    signature: signature(),
    breaks: ['one-instance'],
    tags: ['termination'],
    needs: ['cri-faults', 'pod-files', 'services', 'api-outage'],
    checks: { 'one-sandbox': 'The kubelet asks for no sandbox for a pod whose containers have succeeded' },
    proof: {
      affected: { kubelet: '1.18.8', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.20.1', runtime: 'containerd@1.6.20' },
      fails: 'one-sandbox',
    },
  },
  async ({ pods, faults, now, given, check }) => {
    const jobs = await Promise.all([
      pods.start(job('on-failure', { restartPolicy: 'OnFailure' })),
      pods.start(job('with-init', { restartPolicy: 'OnFailure', initContainers: [container('init', 'true')] })),
      pods.start(job('never', { restartPolicy: 'Never' })),
    ]);

    // In the report, the one sync too many came from a race with housekeeping. It is certain when the kubelet restarts
    // before it could tell the API server, which then gives it the pods as Running.
    const pause = await faults.apply(apiPaused());
    const since = now();
    for (const pod of jobs) await pod.writeScratch('done');
    for (const pod of jobs) await given(pod.answered('StopPodSandbox', { since }));
    await pause.landed();
    const downtime = await faults.inject(stopped('kubelet'));
    await pause.undo();
    const restartedAt = await downtime.undo();

    // A sync reports the phase before it acts. A later pod that gets as far as running shows that it has had time to act.
    for (const pod of jobs) await given(pod.shows('has Succeeded', hasSucceeded, restartedAt));
    await pods.start(politePod('later'));

    const revived = jobs.filter((pod) => pod.calls('RunPodSandbox', { since }).length > 0).map(({ name }) => name);
    await check('one-sandbox', () => expect(revived).to.deep.equal([]), {
      pass: 'The kubelet asked for no new sandbox for any of the finished pods',
      fail: revived.map((name) => `The kubelet asked for a new sandbox for pod ${name}, whose containers had succeeded`),
    });
  },
);

function signature(): Signature {
  return inPod("The kubelet took the sandbox that it had stopped after a pod's success for a changed one", (pod) => {
    const exitedAt = pod
      .answers('ContainerStatus', pod.spec.containers[0]?.name)
      .find(({ outcome }) => outcome.exitCode === 0)?.t;
    const stoppedAt = pod.calls('StopPodSandbox').find(({ t }) => t >= (exitedAt ?? Infinity))?.t ?? Infinity;
    return pod.spec.restartPolicy === 'OnFailure' && pod.calls('RunPodSandbox').some(({ t }) => t > stoppedAt);
  });
}
