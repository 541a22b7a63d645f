import { expect } from 'chai';
import { container, type Entry, firstEntry, inPod, killed, logLines, podOf, type Signature, spec } from '../../lib/index.ts';

// The kubelet must be down before this is over.
const GRACE_SECONDS = 8;
const EXIT_ON_SIGKILL = 137;

// As many servers do, it drains on the first SIGTERM and gives up on the second.
const SERVER = `trap '[ -e /scratch/draining ] && exit 2; touch /scratch/draining' TERM; sleep 86400 & while true; do wait; done`;
// Its exit shows that the server has had the first signal.
const WITNESS = `trap 'until [ -e /scratch/draining ]; do sleep 0.1; done; exit 0' TERM; sleep 86400 & wait`;

function serverExitCode(entry: Entry): number | undefined {
  return entry.kind === 'cri' && entry.call.container === 'server' ? entry.outcome.exitCode : undefined;
}

export default spec(
  {
    id: 'second-sigterm',
    title: 'A container gets one SIGTERM although the kubelet restarts during its grace period',
    story:
      'A kubelet that restarts calls StopContainer again for each terminating pod, and containerd sent the stop signal on ' +
      'every call. Many servers take a second SIGTERM as the order to exit at once, and so dropped the work they were draining.',
    symptom: 'A terminating container gets a second SIGTERM when the kubelet restarts, and cuts its graceful shutdown short.',
    upstream: 'containerd/containerd#5021',
    remedy: 'Have the process ignore a repeated SIGTERM.',
    upgrades: [{ program: 'containerd', to: '1.5.0' }],
    signature: signature(),
    tags: ['runtime'],
    needs: ['services', 'cri-faults'],
    checks: { 'one-sigterm': 'The server, which would exit 2 on a second SIGTERM, drains until it is killed' },
    proof: {
      affected: { kubelet: '1.25.3', runtime: 'containerd@1.4.13' },
      fixed: { kubelet: '1.25.3', runtime: 'containerd@1.6.20' },
      fails: 'one-sigterm',
    },
  },
  async ({ pods, faults, entries, given, check }) => {
    const containers = [container('server', SERVER), container('witness', WITNESS)];
    const pod = await pods.start(podOf('draining', { containers, terminationGracePeriodSeconds: GRACE_SECONDS }));

    await pod.delete();
    await given(pod.answered('StopContainer', { container: 'witness' }));
    const outage = await faults.inject(killed('kubelet'));
    const since = await outage.undo();
    await given(pod.called('StopContainer', { container: 'server', since }));

    await given(firstEntry('the runtime reports how the server exited', since, (entry) => serverExitCode(entry) !== undefined));
    const exitCode = entries.map(serverExitCode).find((code) => code !== undefined);
    await check('one-sigterm', () => expect(exitCode).to.equal(EXIT_ON_SIGKILL), {
      pass: `The server drained until it was killed, with exit code ${exitCode}`,
      fail: `The server exited with code ${exitCode}${exitCode === 2 ? ', so it got a second SIGTERM' : ' before it was killed'}`,
    });
  },
);

function signature(): Signature {
  return inPod("The runtime sent a container its stop signal again at the kubelet's second StopContainer", (pod, traces) =>
    pod
      .calls('StopContainer')
      .some(
        ({ call }) =>
          logLines(traces, 'runtime', /Stop container .* with signal/).filter((line) => line.includes(call.containerId ?? '?'))
            .length > 1,
      ),
  );
}
