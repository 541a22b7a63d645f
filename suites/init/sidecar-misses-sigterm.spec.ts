import { expect } from 'chai';
import {
  container,
  exec,
  FINALIZER,
  inPod,
  POLITE,
  politePod,
  sidecar,
  type Signature,
  spec,
  STALL,
  statusOf,
  UNTIL_SHOWN,
} from '../../lib/index.ts';

// More than twice the deadline, so that a wait for its end cannot be taken for load.
const GRACE_SECONDS = 45;

export default spec(
  {
    id: 'sidecar-misses-sigterm',
    title: 'A sidecar gets SIGTERM when its pod is deleted half-way through initialisation',
    story:
      'Sidecars stop in reverse order, so each waits for the next one to exit. It also waited for one that had never ' +
      'started, and so was not signalled until the whole grace period had gone by.',
    symptom:
      'A pod that is deleted in Init stays Terminating for its whole grace period, and only then is its sidecar signalled.',
    upstream: 'kubernetes/kubernetes#125880',
    remedy: 'Delete such a pod with a short --grace-period.',
    upgrades: [{ program: 'kubelet', to: '1.30.4', backports: ['1.29.8'] }],
    signature: signature(),
    breaks: ['grace-is-kept'],
    tags: ['init'],
    needs: ['sidecars'],
    sharesCluster: true,
    apiOnly: true,
    checks: { 'sidecar-signalled': 'The running sidecar, which exits on SIGTERM, has ended long before the grace period does' },
    proof: {
      affected: { kubelet: '1.30.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.31.4', runtime: 'containerd@1.6.20' },
      fails: 'sidecar-signalled',
    },
  },
  async ({ pods, given, check }) => {
    const neverPasses = { ...exec('false'), failureThreshold: 1000 };
    const cases = [
      { name: 'failing-probe', stuckAt: 'first', before: [sidecar('first', POLITE, { startupProbe: neverPasses })] },
      { name: 'endless-init', stuckAt: 'init', before: [sidecar('first', POLITE), container('init', POLITE)] },
    ];

    const exits = await Promise.all(
      cases.map(async ({ name, stuckAt, before }) => {
        const initContainers = [...before, sidecar('unstarted', POLITE)];
        const pod = await pods.create(
          politePod(name, { initContainers, terminationGracePeriodSeconds: GRACE_SECONDS }, FINALIZER),
        );
        await given(pod.shows(`runs container ${stuckAt}`, (shown) => Boolean(statusOf(shown, stuckAt)?.state?.running)));
        const { at } = await pod.delete();
        return pod.shows('has ended its sidecar', (shown) => Boolean(statusOf(shown, 'first')?.state?.terminated), at);
      }),
    );

    await check('sidecar-signalled', () => expect(exits).to.happenWithin(UNTIL_SHOWN));
  },
);

function signature(): Signature {
  return inPod(
    'The kubelet announced that it was stopping a sidecar, and then held back StopContainer while a later one had never started',
    (pod) =>
      pod.sidecars.some(({ name }, index) => {
        const killingAt = pod.eventAt('Killing', new RegExp(`container ${name}$`));
        const ran = (each: { name: string }): boolean => pod.showed((shown) => Boolean(statusOf(shown, each.name)?.containerID));
        const endedAt = pod.shownAt((shown) => Boolean(statusOf(shown, name)?.state?.terminated));
        const waited =
          endedAt > killingAt + STALL && pod.withheld(['StopContainer'], 0, { ms: killingAt + STALL, container: name });
        return waited && !pod.sidecars.slice(index + 1).every(ran);
      }),
  );
}
