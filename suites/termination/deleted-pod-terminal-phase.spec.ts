import { expect } from 'chai';
import {
  container,
  FINALIZER,
  HOUSEKEEPING,
  imageName,
  inPod,
  isTerminal,
  POLITE,
  politePod,
  RELIST,
  type Signature,
  spec,
  STATUS_SYNC,
  statusOf,
  stubbornPod,
  WORK,
} from '../../lib/index.ts';

const GRACE_SECONDS = 2;

const LAST_STATUS = {
  ms: GRACE_SECONDS * 1000 + RELIST + HOUSEKEEPING + STATUS_SYNC + WORK,
  why: 'the grace period, a relist, housekeeping, a status sync, and 10 s of work',
};

export default spec(
  {
    id: 'deleted-pod-terminal-phase',
    title: 'A deleted pod ends as Succeeded or Failed',
    story:
      "The kubelet worked out a deleted pod's phase as if its containers would be started again, so the pod stayed Running " +
      'or Pending with nothing left to run. A controller that held it with a finalizer, as Jobs do, never learned how it ended.',
    symptom: 'A Terminating pod that has a finalizer stays in phase Running or Pending after all its containers have ended.',
    upstream: 'kubernetes/kubernetes#116410',
    remedy: 'Have controllers read the container statuses of a deleted pod, not its phase.',
    upgrades: [{ program: 'kubelet', to: '1.27.0' }],
    signature: signature(),
    breaks: ['converges'],
    tags: ['termination'],
    needs: [],
    sharesCluster: true,
    apiOnly: true,
    checks: {
      'phase-is-terminal': 'Every deleted pod has Succeeded or Failed',
      'phase-tells-outcome': 'Only the pod whose app exited 0 has Succeeded',
    },
    proof: {
      affected: { kubelet: '1.25.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.29.4', runtime: 'containerd@1.6.20' },
      fails: 'phase-is-terminal',
    },
  },
  async ({ pods, given, check }) => {
    const withoutImage = container('app', POLITE, { image: imageName('absent'), imagePullPolicy: 'Never' });
    const [clean, killed, initialising, imageless] = await Promise.all([
      pods.start(politePod('exits-0', { restartPolicy: 'Always' }, FINALIZER)),
      pods.start(stubbornPod('killed', { restartPolicy: 'OnFailure', terminationGracePeriodSeconds: GRACE_SECONDS }, FINALIZER)),
      pods.create(politePod('initialising', { initContainers: [container('init', POLITE)] }, FINALIZER)),
      pods.create(politePod('imageless', { restartPolicy: 'Never', containers: [withoutImage] }, FINALIZER)),
    ]);
    await given(initialising.shows('runs its init container', (pod) => Boolean(statusOf(pod, 'init')?.state?.running)));
    await given(imageless.shows('is known to the kubelet', (pod) => Boolean(statusOf(pod, 'app')?.state?.waiting)));

    const all = [clean, killed, initialising, imageless];
    const ends = await Promise.all(
      all.map(async (pod) => pod.shows('has a terminal phase', isTerminal, (await pod.delete()).at)),
    );

    if (!(await check('phase-is-terminal', () => expect(ends).to.happenWithin(LAST_STATUS)))) return;
    const succeeded = all.filter((pod) => pod.latest()?.status?.phase === 'Succeeded').map(({ name }) => name);
    const phases = all.map((pod) => `Pod ${pod.name} ended as ${pod.latest()?.status?.phase}`);
    await check('phase-tells-outcome', () => expect(succeeded).to.deep.equal([clean.name]), phases);
  },
);

function signature(): Signature {
  return inPod(
    'The kubelet finished with a deleted pod, by deleting it with no grace, and left its phase at Running or Pending',
    (pod) => {
      const last = pod.states.at(-1)?.pod;
      const wasGraceful = pod.showed(({ metadata }) => Boolean(metadata?.deletionGracePeriodSeconds));
      const isHeld = Boolean(last?.metadata?.finalizers?.length) && last?.metadata?.deletionGracePeriodSeconds === 0;
      return wasGraceful && isHeld && pod.deletions.length === 1 && !pod.showed(isTerminal);
    },
  );
}
