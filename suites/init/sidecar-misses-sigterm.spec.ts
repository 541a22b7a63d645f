import { expect } from 'chai';
import { container, exec, POLITE, politePod, sidecar, spec, statusOf } from '../../lib/index.ts';

const GRACE_SECONDS = 30;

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
    remedy: 'Delete such a pod with a short --grace-period. Upgrade the kubelet to 1.31.4 or later.',
    tags: ['init'],
    needs: ['sidecars', 'cri-faults'],
    sharesCluster: true,
    checks: { 'sidecar-signalled': 'The running sidecar is signalled with at least half of the grace period left' },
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

    const secondsLeft = await Promise.all(
      cases.map(async ({ name, stuckAt, before }) => {
        const initContainers = [...before, sidecar('unstarted', POLITE)];
        const pod = await pods.create(politePod(name, { initContainers, terminationGracePeriodSeconds: GRACE_SECONDS }));
        await given(pod.shows(`runs container ${stuckAt}`, (shown) => Boolean(statusOf(shown, stuckAt)?.state?.running)));
        await pod.delete();
        await given(pod.called('StopContainer', { container: 'first' }));
        return pod.calls('StopContainer', { container: 'first' })[0]?.call.timeoutSeconds ?? 0;
      }),
    );

    // The kubelet takes the time that a sidecar waited for its turn off the timeout of its StopContainer.
    await check('sidecar-signalled', () =>
      expect(Math.min(...secondsLeft), `seconds left (${secondsLeft.join(' and ')})`).to.be.at.least(GRACE_SECONDS / 2),
    );
  },
);
