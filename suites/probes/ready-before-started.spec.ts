import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  conditionOf,
  container,
  exec,
  firstEntry,
  inPod,
  podOf,
  POLITE,
  politePod,
  RELIST,
  sidecar,
  type Signature,
  spec,
  STATUS_SYNC,
  statusOf,
  WORK,
} from '../../lib/index.ts';

const EACH_SECOND = { periodSeconds: 1, timeoutSeconds: 30 };
// It counts its own runs, and passes at the sixth.
const SLOW_START = exec('echo >> /scratch/runs; test $(wc -l < /scratch/runs) -ge 6');
const startupProbe = { ...SLOW_START, ...EACH_SECOND, failureThreshold: 1000 };
const readinessProbe = { ...exec('true'), ...EACH_SECOND };

const READY = {
  ms: 1000 + RELIST + STATUS_SYNC + WORK,
  why: "the readiness probe's period, a relist, a status sync, and 10 s of work",
};

function isReadyUnstarted(pod: V1Pod): boolean {
  const { ready, started } = statusOf(pod, 'slow') ?? {};
  return !started && (ready === true || conditionOf(pod, 'Ready') === 'True');
}

export default spec(
  {
    id: 'ready-before-started',
    title: 'A container is not ready until its startup probe passes',
    story:
      'The kubelet took any running container without a readiness probe to be ready, even while its startup probe failed. ' +
      'Services sent requests to pods that had not started, and rollouts removed the old pods too early.',
    symptom: 'A pod shows READY 1/1 beside "Startup probe failed" events, and its container has ready: true and started: false.',
    upstream: 'kubernetes/kubernetes#92196',
    remedy: 'Give the container a readiness probe too.',
    upgrades: [{ program: 'kubelet', to: '1.18.6' }],
    signature: signature(),
    breaks: ['ready-is-earned'],
    tags: ['probes'],
    needs: ['startup-probes'],
    sharesCluster: true,
    apiOnly: true,
    checks: {
      'unready-until-started': 'Neither the container nor its pod is ready while the startup probe fails',
      'ready-once-started': 'The pod turns Ready once the startup probe has passed',
    },
    proof: {
      affected: { kubelet: '1.18.4', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.18.8', runtime: 'containerd@1.6.20' },
      fails: 'unready-until-started',
    },
  },
  async ({ pods, has, given, check, now }) => {
    const manifests = [
      podOf('startup-only', { containers: [container('slow', POLITE, { startupProbe })] }),
      podOf('with-readiness', { containers: [container('slow', POLITE, { startupProbe, readinessProbe })] }),
      ...(has('sidecars') ? [politePod('slow-sidecar', { initContainers: [sidecar('slow', POLITE, { startupProbe })] })] : []),
    ];
    const createdAt = now();
    const starting = await Promise.all(manifests.map((manifest) => pods.create(manifest)));
    for (const pod of starting) {
      await given(pod.shows('runs its slow container', (each) => Boolean(statusOf(each, 'slow')?.state?.running)));
      await given(
        firstEntry(
          `pod ${pod.name} fails its startup probe`,
          createdAt,
          (entry) => entry.kind === 'event' && entry.object === pod.name && entry.message.startsWith('Startup probe failed'),
        ),
      );
    }

    const early = starting.filter((pod) => pod.history().some((state) => isReadyUnstarted(state.pod))).map(({ name }) => name);
    await check('unready-until-started', () => expect(early).to.be.empty, {
      pass: 'No pod or container was shown as ready before its startup probe had passed',
      fail: early.map((name) => `Pod ${name} was shown as ready before its startup probe had passed`),
    });

    const ready = await Promise.all(
      starting.map(async (pod) => {
        await given(pod.shows('has started', (each) => statusOf(each, 'slow')?.started === true));
        // Older kubelets look at readiness again only at the pod's next sync, a minute away: another bug, #95140.
        return pod.ready(await pod.patch({ metadata: { labels: { started: 'true' } } }));
      }),
    );
    await check('ready-once-started', () => expect(ready).to.happenWithin(READY));
  },
);

function signature(): Signature {
  return inPod('The kubelet reported a container that has no readiness probe as ready and as not started, in one status', (pod) =>
    pod.containers
      .filter((each) => each.startupProbe && !each.readinessProbe)
      .some(({ name }) => {
        const isTorn = (shown: V1Pod): boolean => statusOf(shown, name)?.ready === true && !statusOf(shown, name)?.started;
        // Once it has been shown as started, or after a restart, that has other causes, such as restart-readies-unprobed.
        return (
          pod.shownAt(isTorn) <
          Math.min(
            pod.kubeletRestartedAt,
            pod.shownAt((shown) => statusOf(shown, name)?.started === true),
          )
        );
      }),
  );
}
