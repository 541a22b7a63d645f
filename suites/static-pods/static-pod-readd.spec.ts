import { expect } from 'chai';
import {
  failingCalls,
  HOUSEKEEPING,
  inPod,
  logLines,
  politePod,
  RELIST,
  removedManifest,
  type Signature,
  spec,
  STATUS_SYNC,
  SYNC_BACKOFF,
  vanishedContainer,
  WORK,
} from '../../lib/index.ts';

// The relist could use up a single failure before the pod's own worker meets it.
const ERROR_WINDOW = 3 * RELIST;
// The worker's one retry is dropped only if the manifest is still away when it falls due.
const ABSENCE = 1.5 * SYNC_BACKOFF;

const RETURN = {
  ms: 1.5 * SYNC_BACKOFF + 2 * HOUSEKEEPING + WORK,
  why: 'the back-off after a failed sync, two housekeeping passes, and 10 s of work',
};
const MIRROR = { ms: RETURN.ms + RELIST + STATUS_SYNC, why: 'the same, then a relist and a status sync' };

export default spec(
  {
    id: 'static-pod-readd',
    title: 'A static pod returns when its manifest is put back',
    story:
      "One runtime error while a removed static pod terminated left the pod's worker terminating for ever. The restored " +
      'manifest has the same UID, so it waited behind that worker, and the pod never ran again.',
    symptom: 'A static pod never returns after its manifest is removed and put back.',
    upstream: 'kubernetes/kubernetes#107483',
    remedy: 'Restart the kubelet, and the pod will start.',
    upgrades: [{ program: 'kubelet', to: '1.27.0' }],
    signature: signature(),
    breaks: ['converges'],
    tags: ['core', 'static-pods'],
    needs: ['static-pods', 'cri-faults'],
    checks: {
      'pod-returns': 'Each pod has a new container after its manifest is put back',
      'mirror-pod-returns': 'Its mirror pod shows the new container running',
    },
    proof: {
      affected: { kubelet: '1.22.4', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.29.4', runtime: 'containerd@1.6.20' },
      fails: 'pod-returns',
    },
  },
  async ({ staticPods, faults, letPass, check, sample }) => {
    const [first, second] = await Promise.all([staticPods.start(politePod('not-found')), staticPods.start(politePod('unknown'))]);
    // The first fix covered only NotFound.
    const cases = [
      { pod: first, error: vanishedContainer(first, 'StopPodSandbox') },
      { pod: second, error: failingCalls({ method: 'PodSandboxStatus', pod: second, after: 'StopPodSandbox' }, 'Unknown') },
    ];

    const restored = await Promise.all(
      cases.map(async ({ pod, error }) => {
        const errors = await faults.apply(error);
        const removal = await faults.inject(removedManifest(pod));
        await errors.landed();
        await letPass(ERROR_WINDOW);
        await errors.undo();
        await letPass(ABSENCE);
        return { pod, at: await removal.undo() };
      }),
    );

    const containers = restored.map(({ pod, at }) => pod.newContainerStarted(at));
    sample('recoveryMs', containers);
    if (!(await check('pod-returns', () => expect(containers).to.happenWithin(RETURN)))) return;
    await check('mirror-pod-returns', () =>
      expect(restored.map(({ pod, at }) => pod.mirrorShowsNewContainer(at))).to.happenWithin(MIRROR),
    );
  },
);

function signature(): Signature {
  return inPod(
    "After a runtime error during its termination, a static pod's worker was still terminating when the same UID came back",
    (pod, traces) => {
      const stoppedAt = pod.calls('StopPodSandbox')[0]?.t ?? Infinity;
      const error = [...pod.answers('ContainerStatus'), ...pod.answers('PodSandboxStatus')].find(
        ({ t, outcome }) => t > stoppedAt && outcome.code !== 'OK',
      );
      const putOff = logLines(traces, 'kubelet', /requested to restart with same UID/).some((line) =>
        line.includes(`/${pod.name}"`),
      );
      return (
        error !== undefined &&
        putOff &&
        pod.withheld(['RunPodSandbox'], error.t, { ms: ERROR_WINDOW + ABSENCE + 2 * SYNC_BACKOFF })
      );
    },
  );
}
