import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  container,
  exec,
  inPod,
  podOf,
  POLITE,
  type Signature,
  spec,
  statusOf,
  UNREPORTED,
  UNTIL_SHOWN,
} from '../../lib/index.ts';

const PROBE_GRACE_SECONDS = 2;
// More than twice the deadline, so that a wait for its end cannot be taken for load.
const POD_GRACE_SECONDS = 50;
const WEDGES_ONCE = `if mkdir /scratch/ran; then trap '' TERM; touch /tmp/wedged; sleep 86400; fi; ${POLITE}`;

const KILL = { ms: PROBE_GRACE_SECONDS * 1000 + UNTIL_SHOWN.ms, why: `the probe's grace period, ${UNTIL_SHOWN.why}` };

export default spec(
  {
    id: 'run-once-ignores-probe-grace',
    title: "A failed probe's own grace period holds in a pod that does not restart",
    story:
      'When a probe fails for the last container of a pod with restartPolicy Never, the kubelet stops the whole pod, and forgets ' +
      "why. The container then gets the pod's terminationGracePeriodSeconds, and not the probe's.",
    symptom:
      'A Job\'s hung container runs on for the pod\'s whole grace period after "Liveness probe failed". The next event says ' +
      '"Stopping container", and not "failed liveness probe".',
    upstream: UNREPORTED,
    remedy: "Give the pod restartPolicy OnFailure, or shorten the pod's own grace period.",
    signature: signature(),
    tags: ['probes', 'open'],
    needs: ['probe-grace'],
    sharesCluster: true,
    apiOnly: true,
    checks: { 'killed-in-time': "A container that ignores SIGTERM is killed after its probe's grace period" },
    known: ['killed-in-time'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'killed-in-time' },
  },
  async ({ pods, control, given, check, excuse }) => {
    const probe = {
      // The first run's probe waits until SIGTERM is ignored.
      ...exec('until [ -e /tmp/wedged ] || [ -e /scratch/failed ]; do sleep 0.5; done; ! mkdir /scratch/failed'),
      periodSeconds: 1,
      timeoutSeconds: 60,
      failureThreshold: 1,
      terminationGracePeriodSeconds: PROBE_GRACE_SECONDS,
    };
    const hasEnded = (pod: V1Pod): boolean => {
      const { state, lastState } = statusOf(pod, 'app') ?? {};
      return Boolean(state?.terminated ?? lastState?.terminated);
    };

    const ends = await Promise.all(
      ['liveness', 'startup'].map(async (name) => {
        const pod = await pods.create(
          podOf(name, {
            containers: [container('app', WEDGES_ONCE, { [`${name}Probe`]: probe })],
            restartPolicy: control ? 'OnFailure' : 'Never',
            terminationGracePeriodSeconds: POD_GRACE_SECONDS,
          }),
        );
        excuse(pod, "Its container waits out the pod's grace period");
        return pod.shows('has ended its first run', hasEnded, await given(pod.event('Unhealthy')));
      }),
    );

    await check('killed-in-time', () => expect(ends).to.happenWithin(KILL));
  },
);

function signature(): Signature {
  return inPod(
    "When a probe failed in a run-once pod, the kubelet stopped the whole pod, with the pod's grace period in place of the probe's",
    (pod) =>
      pod.spec.restartPolicy === 'Never' &&
      pod.spec.containers.some(
        ({ name, livenessProbe, startupProbe }) =>
          (livenessProbe?.terminationGracePeriodSeconds ?? startupProbe?.terminationGracePeriodSeconds) !== undefined &&
          pod.eventAt('Unhealthy') < pod.deletedAt &&
          (pod.hasCalls
            ? pod
                .calls('StopContainer', name)
                .some(({ t, call }) => t < pod.deletedAt && call.timeoutSeconds === pod.graceSeconds)
            : pod.eventAt('Killing', new RegExp(`^Stopping container ${name}$`)) < pod.deletedAt),
      ),
  );
}
