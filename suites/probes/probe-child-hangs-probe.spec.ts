import { expect } from 'chai';
import { container, exec, inPod, podOf, POLITE, type Signature, spec, STALL, statusOf, UNTIL_SHOWN } from '../../lib/index.ts';

const TIMEOUT_SECONDS = 2;
const DRAIN = { drain_exec_sync_io_timeout: '1s' };

const RESTART = {
  ms: (TIMEOUT_SECONDS + 2) * 1000 + UNTIL_SHOWN.ms,
  why: `a period, the timeout, 1 s to drain, ${UNTIL_SHOWN.why}`,
};

export default spec(
  {
    id: 'probe-child-hangs-probe',
    title: 'An exec probe times out although its child still holds its output',
    story:
      "containerd kills a probe's process at its timeout, and then waits for its output to close. A child of the probe " +
      'keeps that open, so each try lasts until the kubelet gives up, two minutes later.',
    symptom: 'A liveness probe whose script hangs in a command does not restart the container for minutes.',
    upstream: 'containerd/containerd#10094',
    remedy: "Have the probe's script exec its last command, or run it under timeout.",
    workaround: {
      advice: "Set containerd's drain_exec_sync_io_timeout to 1s.",
      setup: { containerd: { 'io.containerd.grpc.v1.cri': DRAIN } },
    },
    signature: signature(),
    breaks: ['probes-are-heeded'],
    tags: ['probes', 'runtime', 'open'],
    needs: ['cri-faults'],
    sharesCluster: true,
    checks: { restarted: 'The container is restarted' },
    known: ['restarted'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'restarted' },
  },
  async ({ pods, control, given, check }) => {
    // By its path, since some builds of busybox have sleep in the shell itself.
    const hanging = exec(control ? 'exec /bin/sleep 600' : '/bin/sleep 600; true');
    const livenessProbe = { ...hanging, periodSeconds: 1, timeoutSeconds: TIMEOUT_SECONDS, failureThreshold: 1 };
    const pod = await pods.create(podOf('app', { containers: [container('app', POLITE, { livenessProbe })] }));
    const probedAt = await given(pod.called('ExecSync'));
    const restarted = pod.shows('has restarted', (shown) => Boolean(statusOf(shown, 'app')?.restartCount), probedAt);
    await check('restarted', () => expect(restarted).to.happenWithin(RESTART));
  },
);

function signature(): Signature {
  return inPod('The runtime did not answer an ExecSync long after its timeout', (pod) =>
    pod.calls('ExecSync').some(({ t, call }) => {
      const overdueAt = t + (call.timeoutSeconds || Infinity) * 1000 + STALL;
      return pod.pending('ExecSync', t, overdueAt).length > 0 && pod.withheld(['StopContainer'], t, { ms: overdueAt - t });
    }),
  );
}
