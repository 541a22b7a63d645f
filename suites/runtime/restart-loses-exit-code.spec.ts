import { expect } from 'chai';
import {
  AWAIT_GO,
  entriesOf,
  inPod,
  isTerminal,
  RELIST,
  container,
  podOf,
  type Signature,
  spec,
  statusOf,
  stopped,
  UNREPORTED,
} from '../../lib/index.ts';

/** What containerd gives a container whose task it no longer has. */
const LOST = 255;

export default spec(
  {
    id: 'restart-loses-exit-code',
    title: 'A container that finishes while the runtime is down keeps its exit code',
    story:
      'From 1.7, as containerd starts, it takes a task with no process for one that was never made, and deletes it. So it deletes a task ' +
      'that has just finished too, and never reads its exit code. A job that succeeded is shown as failed, and may run again.',
    symptom:
      'After a restart of containerd, a container that completed shows exit code 255 and the reason Unknown. containerd logs ' +
      '"cleaning leaked shim process".',
    upstream: UNREPORTED,
    remedy: 'Let jobs finish, or drain the node, before restarting containerd.',
    signature: signature(),
    breaks: ['healthy-pods-undisturbed'],
    tags: ['runtime', 'open'],
    needs: ['services', 'cri-faults', 'pod-files'],
    checks: { 'job-succeeds': 'A pod whose container exited with 0 has Succeeded' },
    known: ['job-succeeds'],
    knownIn: { containerd: '>=1.7.0' },
    proof: {
      affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@1.6.20' },
      fails: 'job-succeeds',
    },
  },
  async ({ pods, faults, given, letPass, check }) => {
    const pod = await pods.start(
      podOf('job', { restartPolicy: 'Never', containers: [container('app', `${AWAIT_GO}; echo > /scratch/done`)] }),
    );
    const outage = await faults.inject(stopped('runtime'));
    await pod.writeScratch('go');
    await pod.awaitScratch('done');
    await letPass(RELIST);
    await outage.undo();
    await given(pod.shows('has ended', isTerminal));
    const { exitCode } = statusOf(pod.latest(), 'app')?.state?.terminated ?? {};
    await check('job-succeeds', () => expect(pod.latest()?.status?.phase).to.equal('Succeeded'), {
      pass: 'The pod had Succeeded',
      fail: `The pod had Failed, with the exit code ${exitCode}`,
    });
  },
);

/** A runtime that loses or kills healthy containers as it restarts does so to their sandboxes too. */
function signature(): Signature {
  return inPod(
    'The runtime gave 255 for a container that had ended while it was down, in a sandbox that lived on',
    (pod, { entries }) =>
      pod.instances.some(({ exitCode, sandboxId, startedAt, reportedAt }) => {
        const exit = entriesOf(entries, 'exit').findLast(
          ({ t, service }) => service === 'runtime' && t > startedAt && t < reportedAt,
        );
        const livedOn = pod
          .answers('PodSandboxStatus')
          .some(
            ({ t, call, outcome }) =>
              t > (exit?.t ?? Infinity) && call.sandboxId === sandboxId && outcome.state === 'SANDBOX_READY',
          );
        return exitCode === LOST && livedOn;
      }),
  );
}
