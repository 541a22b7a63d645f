import { conditionOf, exec, HOUSEKEEPING, inPod, type Signature, spec, STALL } from '../../lib/index.ts';
import { awaits, checkTheyTurnUnready, EXEC, HTTP } from './draining.ts';

export default spec(
  {
    id: 'readiness-while-terminating',
    title: 'A terminating pod that fails its readiness probe turns unready',
    story:
      'The kubelet stopped all the probes of a pod as soon as the pod was deleted. A server that failed its readiness probe ' +
      'in order to drain stayed Ready until it died, and whatever followed that condition kept sending it requests.',
    symptom: 'A Terminating pod shows READY 1/1 for its whole grace period, although its readiness probe would fail.',
    upstream: 'kubernetes/kubernetes#110309',
    remedy: "Have load balancers go by the pod's deletionTimestamp, not by Ready alone.",
    upgrades: [{ program: 'kubelet', to: '1.24.2', backports: ['1.22.11', '1.23.8'] }],
    signature: signature(),
    breaks: ['probes-are-heeded'],
    tags: ['probes'],
    needs: [],
    sharesCluster: true,
    apiOnly: true,
    checks: {
      'turns-unready': 'Ready turns False while the container still runs, after SIGTERM or in a preStop hook',
    },
    proof: {
      affected: { kubelet: '1.23.5', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.25.3', runtime: 'containerd@1.6.20' },
      fails: 'turns-unready',
    },
  },
  (context) =>
    checkTheyTurnUnready(context, [
      { name: 'http-probe', probe: HTTP },
      { name: 'drains-in-hook', probe: HTTP, lifecycle: { preStop: exec(awaits('exit')) } },
      // exec-probe-ends-at-deletion judges this kind, which has a bug of its own.
      { name: 'exec-probe', probe: EXEC, unjudged: true },
    ]),
);

function signature(): Signature {
  return inPod('The kubelet stopped running the readiness probe of a deleted pod whose container still ran', (pod) => {
    const since = Math.max(pod.deletedAt, pod.eventAt('Killing')) + 2 * HOUSEKEEPING;
    const ranOn =
      pod.shownAt((shown) => conditionOf(shown, 'Ready') !== 'True', pod.deletedAt) > since + STALL && pod.goneAt > since + STALL;
    // With that Event the probe was still run, and failed before it reached the runtime.
    const wasAsked = pod.hadEvent('Unhealthy', /context canceled/);
    return (
      !wasAsked && pod.containers.some(({ readinessProbe }) => readinessProbe?.exec) && ranOn && pod.withheld(['ExecSync'], since)
    );
  });
}
