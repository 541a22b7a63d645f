import { expect } from 'chai';
import {
  container,
  exec,
  HOUSEKEEPING,
  inPod,
  podOf,
  POLITE,
  politePod,
  RELIST,
  RUNTIME_CACHE,
  sidecar,
  type Signature,
  spec,
  STUBBORN,
  timeOf,
  WORK,
} from '../../lib/index.ts';

// An affected kubelet deletes the mirror pod at its next housekeeping pass, a quarter of this at most.
const GRACE = 8;

const REMOVAL = {
  ms: GRACE * 1000 + 2000 + RELIST + 2 * HOUSEKEEPING + WORK,
  why: 'the grace period, the 2 s that follow a preStop hook, a relist, two housekeeping passes, and 10 s of work',
};

export default spec(
  {
    id: 'mirror-pod-vanishes-early',
    title: "A mirror pod stays until its static pod's containers have ended",
    story:
      'The kubelet deleted a mirror pod as soon as its manifest was gone, while the containers still had their grace period ' +
      'before them. Whoever watched the API took the pod for ended, and went on to upgrade or reboot the node.',
    symptom: 'kubectl no longer lists a removed static pod, while crictl ps shows that its container still runs.',
    upstream: 'kubernetes/kubernetes#90999',
    remedy: 'Ask the runtime, not the API, whether a static pod has ended.',
    upgrades: [{ program: 'kubelet', to: '1.18.16' }],
    signature: signature(),
    breaks: ['gone-means-stopped'],
    tags: ['static-pods'],
    needs: ['static-pods', 'cri-faults'],
    sharesCluster: true,
    checks: {
      'pod-ends': 'When its manifest is removed, each pod is stopped and its mirror pod deleted',
      'mirror-outlives-containers': 'The mirror pod goes only after the last container has ended',
    },
    proof: {
      affected: { kubelet: '1.18.8', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.20.3', runtime: 'containerd@1.6.20' },
      fails: 'mirror-outlives-containers',
    },
  },
  async ({ staticPods, has, entries, letPass, check }) => {
    const grace = { terminationGracePeriodSeconds: GRACE };
    const draining = container('slow', POLITE, { lifecycle: { preStop: exec(`sleep ${GRACE - 1}`) } });
    const manifests = [
      podOf('stubborn', { ...grace, containers: [container('slow', STUBBORN)] }),
      podOf('slow-hook', { ...grace, containers: [draining] }),
      ...(has('sidecars') ? [politePod('slow-sidecar', { ...grace, initContainers: [sidecar('slow', STUBBORN)] })] : []),
    ];
    const all = await Promise.all(manifests.map((manifest) => staticPods.start(manifest)));

    await letPass(RUNTIME_CACHE);
    const removals = await Promise.all(all.map(async (pod) => ({ pod, at: await pod.remove() })));
    const cases = removals.map(({ pod, at }) => ({
      pod,
      mirrorGone: pod.gone(at),
      containerEnded: pod.answered('StopContainer', { since: at, container: 'slow' }),
    }));
    const endings = cases.flatMap(({ mirrorGone, containerEnded }) => [mirrorGone, containerEnded]);
    if (!(await check('pod-ends', () => expect(endings).to.happenWithin(REMOVAL)))) return;

    const early = cases.flatMap(({ pod, mirrorGone, containerEnded }) => {
      const aheadMs = timeOf(containerEnded, entries)! - timeOf(mirrorGone, entries)!;
      return aheadMs > 0 ? [`Mirror pod ${pod.name} was gone ${Math.round(aheadMs)} ms before its container had ended`] : [];
    });
    await check('mirror-outlives-containers', () => expect(early).to.deep.equal([]), {
      pass: 'Each mirror pod stayed until its last container had ended',
      fail: early,
    });
  },
);

function signature(): Signature {
  return inPod(
    'The kubelet deleted the mirror pod of a removed manifest while it was still stopping one of its containers',
    (pod) =>
      pod.isStatic &&
      pod.deletedAt < pod.goneAt &&
      pod.calls('RunPodSandbox').length === 1 &&
      (pod.pending('StopContainer', pod.goneAt).length > 0 ||
        pod.containers.some(({ name, lifecycle }) =>
          pod.execs(lifecycle?.preStop, name).some((hook) => pod.pending('ExecSync', pod.goneAt).includes(hook)),
        )),
  );
}
