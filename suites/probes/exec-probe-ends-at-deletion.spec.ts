import { inPod, type Signature, spec } from '../../lib/index.ts';
import { checkTheyTurnUnready, EXEC } from './draining.ts';

export default spec(
  {
    id: 'exec-probe-ends-at-deletion',
    title: 'A terminating pod that fails its exec readiness probe turns unready',
    story:
      "The kubelet runs a pod's probes under the context of the pod's sync, and cancels that as the pod begins to terminate. " +
      'Every later exec probe is an error, which changes nothing, so a draining pod stays Ready until it dies.',
    symptom:
      'A Terminating pod shows READY 1/1, with the Event "Readiness probe errored and resulted in unknown state: rpc error: ' +
      'code = Canceled desc = context canceled".',
    upstream: 'kubernetes/kubernetes#140881',
    remedy: 'Use an HTTP readiness probe.',
    upgrades: [{ program: 'kubelet', to: '1.37.0' }],
    signature: signature(),
    breaks: ['probes-are-heeded'],
    tags: ['probes'],
    needs: [],
    sharesCluster: true,
    apiOnly: true,
    checks: { 'turns-unready': 'Ready turns False while the container still runs' },
    known: ['turns-unready'],
    // 1.36.0 to 1.36.2 made a new context for each sync.
    knownIn: { kubelet: '1.35.x || >=1.36.3 <1.37.0' },
    proof: {
      affected: { kubelet: '1.35.6', runtime: 'containerd@2.1.9' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@2.1.9' },
      fails: 'turns-unready',
    },
  },
  (context) => checkTheyTurnUnready(context, [{ name: 'exec-probe', probe: EXEC }]),
);

function signature(): Signature {
  return inPod("The kubelet cancelled each run of a deleted pod's readiness probe before it reached the runtime", (pod) => {
    const cancelledAt = pod.eventAt('Unhealthy', /^Readiness probe errored.*context canceled/);
    return pod.deletedAt < Infinity && pod.withheld(['ExecSync'], cancelledAt);
  });
}
