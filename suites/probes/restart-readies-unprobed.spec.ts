import type { V1Container, V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  AWAIT_GO,
  container,
  exec,
  inPod,
  lacksPass,
  podOf,
  type PodTrace,
  POLITE,
  politePod,
  restarted,
  type Signature,
  spec,
  STALL,
  statusOf,
} from '../../lib/index.ts';

const NEVER_PASSES = { ...exec('false'), periodSeconds: 2, failureThreshold: 1000 };

const claims = (pod: V1Pod | undefined, { name, startupProbe, readinessProbe }: V1Container): boolean => {
  const { state, started, ready } = statusOf(pod, name) ?? {};
  return Boolean(state?.running && ((startupProbe && started) || (readinessProbe && ready)));
};

export default spec(
  {
    id: 'restart-readies-unprobed',
    title: 'A container whose probe has never passed stays unready when the kubelet restarts',
    story:
      "The kubelet takes a container with no probe worker to have no probe. After a restart it makes a pod's status before " +
      'it starts the workers, and for a deleted pod it never starts them, so it reports such containers as started and ready.',
    symptom:
      'After a kubelet restart, a pod whose startup or readiness probe fails shows READY 1/1: for a moment, or for as long as ' +
      'it is Terminating.',
    upstream: 'kubernetes/kubernetes#142305',
    remedy: 'Drain a node before restarting its kubelet. A readiness gate keeps a pod out of its Services meanwhile.',
    signature: signature(),
    breaks: ['ready-is-earned'],
    tags: ['probes', 'open'],
    needs: ['services', 'cri-faults', 'pod-files'],
    checks: { 'stays-unready': 'No container is shown as started or ready past a probe that always fails' },
    known: ['stays-unready'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'stays-unready' },
  },
  async ({ pods, faults, control, has, given, check }) => {
    const probes = ['readinessProbe', ...(has('startup-probes') ? ['startupProbe'] : [])];
    const cases = probes.flatMap((probe) => [false, true].map((isDeleted) => ({ probe, isDeleted })));
    const failing = await Promise.all(
      cases.map(async ({ probe, isDeleted }) => {
        const app = container('app', isDeleted ? `trap '' TERM; ${AWAIT_GO}` : POLITE, { [probe]: NEVER_PASSES });
        const name = `${isDeleted ? 'deleted' : 'kept'}-${probe.replace('Probe', '')}`;
        const pod = await pods.create(podOf(name, { containers: [app], terminationGracePeriodSeconds: 120 }));
        const probedAt = await given(pod.event('Unhealthy'));
        if (isDeleted) {
          await pod.delete();
          await given(pod.called('StopContainer'));
        }
        return { pod, app, probedAt, isDeleted };
      }),
    );

    if (!control) await faults.inject(restarted('kubelet'));
    // By the time that it reports a new pod, the kubelet has sent what it made of the old ones.
    await pods.start(politePod('newcomer'));
    const claimed = failing
      .filter(({ pod, app, probedAt }) => pod.history(probedAt).some((state) => claims(state.pod, app)))
      .map(({ pod }) => pod.name);
    for (const { pod, isDeleted } of failing) if (isDeleted) await pod.writeScratch('go');
    await check('stays-unready', () => expect(claimed).to.be.empty, {
      pass: 'Each container stayed as its failing probe had left it',
      fail: claimed.map(
        (name) => `The container of pod ${name} was shown as started or ready, though its probe had never passed`,
      ),
    });
  },
);

function signature(): Signature {
  return inPod(
    'With no worker for a probe, after a restart or in a deletion, the kubelet reported the container as if it had no such probe',
    (pod) =>
      claimsUnproven(pod, 'started', 'startupProbe') ||
      claimsUnproven(pod, 'ready', 'readinessProbe') ||
      claimsUnproven(pod, 'ready', 'startupProbe'),
  );
}

function claimsUnproven(pod: PodTrace, field: 'started' | 'ready', probe: 'startupProbe' | 'readinessProbe'): boolean {
  return pod.instances.some((instance) => {
    const claimedAt = pod.shownAt((shown) => {
      const status = statusOf(shown, instance.name);
      return Boolean(status?.state?.running && status[field]) && pod.instanceWithId(status!.containerID) === instance;
    });
    const isSince = (at: number): boolean => at < claimedAt && instance.askedAt < at + STALL;
    return (
      claimedAt < Infinity &&
      [...pod.kubeletRestarts, ...pod.deletions].some(isSince) &&
      lacksPass(pod, instance, probe, claimedAt)
    );
  });
}
