import { expect } from 'chai';
import { AWAIT_GO, container, inPod, type Pod, podOf, type Signature, spec } from '../../lib/index.ts';
import { isDeferred, isInfeasible } from './common.ts';

/** Notes the container's share of the CPU at each run, from whichever file its cgroup has. */
const NOTE_SHARE = 'echo $(cat /sys/fs/cgroup/cpu/cpu.shares /sys/fs/cgroup/cpu.weight 2> /dev/null) >> /scratch/shares';

export default spec(
  {
    id: 'infeasible-resize-applied',
    title: 'A resize that does not fit the node is not applied when the container restarts',
    story:
      "The kubelet refused a resize that the node has no room for, and then made the container's next run from the pod's " +
      'spec all the same. Any pod could so take more than the node has.',
    symptom: "A pod's resize is Infeasible or Deferred, and after a restart its container has the resources that were refused.",
    upstream: 'kubernetes/kubernetes#126033',
    remedy: 'Take back a resize that is Infeasible or Deferred.',
    upgrades: [{ program: 'kubelet', to: '1.32.0' }],
    signature: signature(),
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
  async ({ pods, nodeObject, given, check, note }) => {
    const app = container('app', `trap 'exit 0' TERM; ${NOTE_SHARE}; ${AWAIT_GO}`, { resources: { requests: { cpu: '10m' } } });
    const start = (name: string): Promise<Pod> => pods.start(podOf(name, { containers: [app] }));
    const [infeasible, deferred] = await Promise.all([start('infeasible'), start('deferred')]);
    for (const pod of [infeasible, deferred]) await given(pod.scratchShows('shares', /^\d+\n/));

    // All of the node would fit, if the other pod were not on it.
    const { capacity, allocatable } = (await nodeObject.read()).status!;
    const askedAt = await deferred.resize('app', { requests: { cpu: allocatable!.cpu! } });
    await given(deferred.shows('has a Deferred resize', isDeferred, askedAt));
    const refused = [deferred];
    try {
      const at = await infeasible.resize('app', { requests: { cpu: String(Number(capacity!.cpu) + 1) } });
      await given(infeasible.shows('has an Infeasible resize', isInfeasible, at));
      refused.push(infeasible);
    } catch (error) {
      if (!String(error).includes('enough allocatable resources')) throw error;
      note('The API server refused the resize that is larger than the node, so only the deferred one reached the kubelet.');
    }

    const changes: string[] = [];
    for (const pod of refused) {
      await pod.writeScratch('go');
      await given(pod.scratchShows('shares', /^\d+\n\d+\n/));
      const [before, after] = (await pod.awaitScratch('shares')).split('\n');
      if (after !== before) changes.push(`The weight of pod ${pod.name}'s cgroup was ${before}, and then ${after}`);
    }
    await check('keeps-its-share', () => expect(changes).to.be.empty, { pass: "Each cgroup's weight stayed", fail: changes });
    // Without the other pod it would get all of the node, which it may share with other specs.
    await given(deferred.gone((await deferred.delete()).at));
  },
);

function signature(): Signature {
  return inPod(
    'A container restarted with another share of the CPU, after a resize that the kubelet had refused',
    (pod) => (pod.showed(isInfeasible) || pod.showed(isDeferred)) && new Set(pod.scratch('shares')?.trim().split('\n')).size > 1,
  );
}
