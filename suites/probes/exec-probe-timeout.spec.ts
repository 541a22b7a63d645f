import { expect } from 'chai';
import {
  conditionOf,
  container,
  exec,
  inPod,
  podOf,
  POLITE,
  RELIST,
  type Signature,
  spec,
  STATUS_SYNC,
  statusOf,
  WORK,
} from '../../lib/index.ts';

const TIMEOUT_SECONDS = 2;

// With `exec`, the runtime's kill at the timeout leaves no child to hold the command's output open.
const HANGS = 'exec sleep 600';
// The readiness probe counts its own runs, and hangs after this many.
const PASSES = 5;
const PROBE = { periodSeconds: 1, timeoutSeconds: TIMEOUT_SECONDS, failureThreshold: 1 };

const FAILED_PROBE = 1000 + TIMEOUT_SECONDS * 1000;
const UNREADY = {
  ms: PASSES * 1000 + FAILED_PROBE + STATUS_SYNC + WORK,
  why: "the probes that pass, the next one's period and timeout, a status sync, and 10 s of work",
};
const RESTART = {
  ms: FAILED_PROBE + 2 * RELIST + STATUS_SYNC + WORK,
  why: "the probe's period and timeout, two relists, a status sync, and 10 s of work",
};

export default spec(
  {
    id: 'exec-probe-timeout',
    title: 'An exec probe that outlasts its timeout fails',
    story:
      "The kubelet took the runtime's timeout of an exec probe for an error of its own, and threw the result away. A container " +
      'that hung, and hung its probes with it, stayed Ready and was never restarted.',
    symptom:
      'A hung pod stays Ready with no restarts. Its events say "Liveness probe errored: rpc error: code = DeadlineExceeded ' +
      'desc = failed to exec in container: timeout 2s exceeded".',
    upstream: 'kubernetes/kubernetes#94080',
    remedy:
      "Wrap the probe's command in timeout(1), with a limit below timeoutSeconds. Leave the feature gate ExecProbeTimeout on.",
    upgrades: [{ program: 'kubelet', to: '1.20.0' }],
    signature: signature(),
    breaks: ['probes-are-heeded'],
    tags: ['probes'],
    needs: [],
    sharesCluster: true,
    apiOnly: true,
    checks: {
      restarted: 'A container whose liveness command hangs is restarted',
      'turns-unready': 'A Ready pod whose readiness command hangs turns unready',
    },
    proof: {
      affected: { kubelet: '1.18.8', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.20.1', runtime: 'containerd@1.6.20' },
      fails: 'restarted',
    },
  },
  async ({ pods, given, check }) => {
    const livenessProbe = { ...exec(HANGS), ...PROBE };
    const readinessProbe = {
      ...exec(`echo >> /scratch/runs; test $(wc -l < /scratch/runs) -le ${PASSES} || ${HANGS}`),
      ...PROBE,
    };
    const [dead, stuck] = await Promise.all([
      pods.create(podOf('liveness-hangs', { containers: [container('app', POLITE, { livenessProbe })] })),
      pods.create(podOf('readiness-hangs', { containers: [container('app', POLITE, { readinessProbe })] })),
    ]);

    const readyAt = await given(stuck.ready());
    const unready = stuck.shows('is unready', (pod) => conditionOf(pod, 'Ready') === 'False', readyAt);

    const runsAt = await given(dead.shows('is Running', (pod) => pod.status?.phase === 'Running'));
    const restarted = dead.shows('has restarted', (pod) => (statusOf(pod, 'app')?.restartCount ?? 0) > 0, runsAt);

    await check('restarted', () => expect(restarted).to.happenWithin(RESTART));
    await check('turns-unready', () => expect(unready).to.happenWithin(UNREADY));
  },
);

function signature(): Signature {
  return inPod('The kubelet reported a probe that had timed out as "errored", and not as failed', (pod) =>
    pod.hadEvent('Unhealthy', /probe errored.*(deadline ?exceeded|timed out)/i),
  );
}
