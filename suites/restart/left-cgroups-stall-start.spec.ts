import { expect } from 'chai';
import {
  AT_ONCE,
  container,
  leftCgroups,
  logLines,
  podOf,
  POLITE,
  politePod,
  type Signature,
  spec,
  statusOf,
  stopped,
  UNREPORTED,
} from '../../lib/index.ts';

/** cAdvisor goes through the cgroups twice, and an older one waits only 1.5 s for each. */
const ENDED = Array.from({ length: 4 }, (_, index) => `ended-${index}`);
const GAVE_UP = /Failed to create existing container: .*: task \w+ not found/;

export default spec(
  {
    id: 'left-cgroups-stall-start',
    title: 'A kubelet starts as quickly on a node where failed containers have left their cgroups',
    story:
      'When the kubelet is killed while containers start, containerd kills each runc create, and their cgroups stay. The next ' +
      "kubelet's cAdvisor waits 3 s for each to get a process, and the kubelet syncs no pod until cAdvisor has started.",
    symptom: 'After a restart the kubelet logs "Skipping pod synchronization" for half a minute or more, and starts no pod.',
    upstream: UNREPORTED,
    remedy: 'Remove each empty cgroup that the log names with rmdir, or delete its pod.',
    signature: signature(),
    tags: ['restart', 'open'],
    needs: ['services', 'cri-faults', 'runtime-edits', 'runtime-settings'],
    checks: { 'starts-at-once': 'The new kubelet asks for the sandbox of a pod that waits for it' },
    known: ['starts-at-once'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'starts-at-once' },
  },
  async ({ pods, faults, control, given, check }) => {
    const containers = [container('app', POLITE), ...ENDED.map((name) => container(name, 'true'))];
    const pod = await pods.create(podOf('job', { containers, restartPolicy: 'Never' }));
    await given(
      pod.shows('shows that all but its app have ended', (shown) =>
        ENDED.every((name) => statusOf(shown, name)?.state?.terminated),
      ),
    );

    const outage = await faults.inject(stopped('kubelet'));
    if (!control) await faults.inject(leftCgroups(pod));
    const newcomer = await pods.create(politePod('newcomer'));
    const since = await outage.undo();
    await check('starts-at-once', () => expect(newcomer.called('RunPodSandbox', { since })).to.happenWithin(AT_ONCE));
    await given(newcomer.running(since));
  },
);

function signature(): Signature {
  return {
    shows: "The kubelet's cAdvisor waited in vain for the tasks of several containers that had only a cgroup",
    find: (traces) => {
      const { length } = logLines(traces, 'kubelet', GAVE_UP);
      return length > 3 ? [{ where: `${length} lines of kubelet.log` }] : [];
    },
  };
}
