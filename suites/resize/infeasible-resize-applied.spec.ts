import { expect } from 'chai';
import { AWAIT_GO, container, inPod, podOf, spec } from '../../lib/index.ts';
import { isInfeasible } from './common.ts';

/** Notes the container's share of the CPU at each run, from whichever file its cgroup has. */
const NOTE_SHARE = 'echo $(cat /sys/fs/cgroup/cpu/cpu.shares /sys/fs/cgroup/cpu.weight 2> /dev/null) >> /scratch/shares';

const signature = inPod(
  'A container restarted with another share of the CPU, after a resize that the kubelet had refused',
  (pod) => pod.showed(isInfeasible) && new Set(pod.scratch('shares')?.trim().split('\n')).size > 1,
);

export default spec(
  {
    id: 'infeasible-resize-applied',
    title: 'A resize that does not fit the node is not applied when the container restarts',
    story:
      "The kubelet refused a resize that the node has no room for, and then made the container's next run from the pod's " +
      'spec all the same. Any pod could so take more than the node has.',
    symptom: "A pod's resize is Infeasible, and after a restart its container has the resources that were refused.",
    upstream: 'kubernetes/kubernetes#126033',
    remedy: 'Take back a resize that is Infeasible.',
    upgrades: [{ program: 'kubelet', to: '1.33.4' }],
    signature,
    tags: ['resize'],
    needs: ['pod-resize', 'pod-files'],
    sharesCluster: true,
    checks: { 'keeps-its-share': 'The container restarts with the share of the CPU that it had' },
    proof: {
      affected: { kubelet: '1.31.4', runtime: 'containerd@1.7.24', featureGates: { InPlacePodVerticalScaling: true } },
      fixed: { kubelet: '1.33.4', runtime: 'containerd@1.7.24' },
      fails: 'keeps-its-share',
    },
  },
  async ({ pods, nodeObject, given, check }) => {
    const app = container('app', `trap 'exit 0' TERM; ${NOTE_SHARE}; ${AWAIT_GO}`, { resources: { requests: { cpu: '10m' } } });
    const pod = await pods.start(podOf('app', { containers: [app] }));
    await given(pod.scratchShows('shares', /^\d+\n/));

    const cpu = String(Number((await nodeObject.read()).status!.capacity!.cpu) + 1);
    await given(pod.shows('has an Infeasible resize', isInfeasible, await pod.resize('app', { requests: { cpu } })));
    await pod.writeScratch('go');
    await given(pod.scratchShows('shares', /^\d+\n\d+\n/));
    const [before, after] = (await pod.awaitScratch('shares')).split('\n');
    await check('keeps-its-share', () => expect(after).to.equal(before), `Its cgroup's weight was ${before}, and then ${after}`);
  },
);
