import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import { container, exec, inPod, podOf, POLITE, type Signature, spec, statusOf } from '../../lib/index.ts';

/** The startup probe's worker learns of a new container once in each period, and until then the kubelet goes by the old status. */
const PERIOD_SECONDS = 5;

function isShownAgain(pod: V1Pod, name: string, started: boolean): boolean {
  const status = statusOf(pod, name);
  return Boolean(status?.restartCount && status.state?.running) && status?.started === started;
}

export default spec(
  {
    id: 'restart-inherits-started',
    title: 'A restarted container is not started until its own startup probe has passed',
    story:
      "So that its own restart changes no pod's status, the kubelet copies `started` from a container's last status. It does so " +
      'for a new container of that name too, whose liveness probe then runs before its startup probe, and may kill it.',
    symptom:
      'After one failed liveness probe, a pod that is slow to start goes into CrashLoopBackOff, with "Liveness probe failed" ' +
      'Events right after each start.',
    upstream: 'kubernetes/kubernetes#141155',
    remedy: "Give the liveness probe an initialDelaySeconds above the startup probe's periodSeconds.",
    signature: signature(),
    breaks: ['ready-is-earned'],
    tags: ['probes', 'open'],
    needs: ['startup-probes'],
    sharesCluster: true,
    apiOnly: true,
    checks: { 'not-started': 'The new container is not shown as started' },
    known: ['not-started'],
    knownIn: { kubelet: '>=1.35.0 <1.38.0' },
    proof: {
      affected: { kubelet: '1.35.6', runtime: 'containerd@2.1.9' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@2.1.9' },
      fails: 'not-started',
    },
  },
  async ({ pods, given, letPass, check }) => {
    const probes = {
      // Only the first container passes it.
      startupProbe: {
        ...exec('mkdir /scratch/once && touch /tmp/first'),
        periodSeconds: PERIOD_SECONDS,
        timeoutSeconds: 30,
        failureThreshold: 100,
      },
      livenessProbe: { ...exec('test ! -e /tmp/first'), periodSeconds: 1, timeoutSeconds: 30, failureThreshold: 1 },
    };
    const pod = await pods.create(podOf('app', { containers: [container('app', POLITE, probes)] }));
    const restarted = (shown: V1Pod): boolean => [true, false].some((started) => isShownAgain(shown, 'app', started));
    await given(pod.shows('runs its second container', restarted));
    const wasStarted = pod.history().some((state) => isShownAgain(state.pod, 'app', true));
    const held = await check('not-started', () => expect(wasStarted).to.equal(false), {
      pass: 'It was shown as running, and not as started',
      fail: 'Pod app was shown as started after its restart, though no startup probe had passed',
    });
    // For the signature, which tells this from a startup probe that never runs again.
    if (!held) await letPass(2 * PERIOD_SECONDS * 1000);
  },
);

function signature(): Signature {
  return inPod(
    "The kubelet showed a new container as started from the first, until its startup probe's worker saw it or it was stopped",
    (pod) =>
      pod.instances.some((instance) => {
        const { name, startupProbe } = pod.container(instance.name) ?? {};
        const isOwn = (shown: V1Pod): boolean => pod.instanceWithId(statusOf(shown, name!)?.containerID) === instance;
        const [first, ...later] = pod.states.filter(
          (state) => startupProbe && isOwn(state.pod) && statusOf(state.pod, name!)?.state?.running,
        );
        if (!first || !isShownAgain(first.pod, name!, true)) return false;
        const seenBy = first.t + 2000 * (startupProbe!.periodSeconds ?? 10);
        return (
          later.some((state) => isShownAgain(state.pod, name!, false)) || Math.min(pod.unwantedAt, instance.endedAt) < seenBy
        );
      }),
  );
}
