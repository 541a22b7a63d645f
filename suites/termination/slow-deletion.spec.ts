import { expect } from 'chai';
import {
  CONTAINER_GC,
  delayedCalls,
  inPod,
  leftAsStatusUnknown,
  logLines,
  politePod,
  RELIST,
  type Signature,
  spec,
  STALL,
  STATUS_SYNC,
  WORK,
} from '../../lib/index.ts';

const PODS = 10;

// The race is lost when the kubelet sees the container removed while the sandbox still runs. That takes it two relists.
const SANDBOX_DELAY = 2.5 * RELIST;

const DELETION = {
  ms: SANDBOX_DELAY + 2.5 * RELIST + STATUS_SYNC + WORK,
  why: "the sandbox's delay, the relists that follow, a status sync, and 10 s of work",
  watchMs: CONTAINER_GC + STATUS_SYNC + WORK,
};

export default spec(
  {
    id: 'slow-deletion',
    title: 'Pods that exit at once are deleted without waiting for garbage collection',
    story:
      "Deletion waited for the removal of the pod's sandbox, and a race left that to the garbage collector, which runs " +
      'once a minute. Pods whose containers had exited at once stayed Terminating for up to 60 s, and rollouts crawled.',
    symptom: 'Pods whose containers exited at once stay Terminating for up to a minute.',
    upstream: 'kubernetes/kubernetes#97288',
    remedy: 'The pods do go at the next garbage collection, within a minute.',
    upgrades: [{ program: 'kubelet', to: '1.20.3' }],
    signature: signature(),
    breaks: ['converges'],
    tags: ['core', 'termination'],
    needs: ['cri-faults'],
    checks: {
      'deleted-in-time': 'Every pod is gone',
      'exit-reported': 'No container that exited cleanly is left as ContainerStatusUnknown where the reference reports its exit',
    },
    relative: ['exit-reported'],
    proof: {
      affected: { kubelet: '1.20.1', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.20.3', runtime: 'containerd@1.6.20' },
      fails: 'deleted-in-time',
    },
  },
  async ({ node, pods, deployments, faults, untilGcIsAtLeast, check, sample, entries }) => {
    const names = Array.from({ length: PODS }, (_, index) => `polite-${index + 1}`);
    const [running, deployment] = await Promise.all([
      Promise.all(names.map((name) => pods.start(politePod(name)))),
      node.abilities.has('controllers') ? deployments.start(politePod('rolled'), 2) : undefined,
    ]);

    // Otherwise a lucky pass would hide the wait, or make it a narrow miss that load could explain.
    await untilGcIsAtLeast(DELETION.ms + 15_000);
    const race = await faults.apply(delayedCalls({ method: 'StopPodSandbox', times: PODS }, SANDBOX_DELAY));
    const deleted = await Promise.all(running.map(async (pod) => (await pod.delete()).gone));
    const rolledOut = (await deployment?.roll()) ?? [];
    await race.landed();

    sample('deletionMs', [...deleted, ...rolledOut]);
    await check('deleted-in-time', () => expect([...deleted, ...rolledOut]).to.happenWithin(DELETION));
    const unknown = leftAsStatusUnknown(entries, names);
    await check('exit-reported', () => expect(unknown).to.deep.equal([]), {
      pass: 'No container was left as ContainerStatusUnknown',
      fail: `The last status of these pods showed a container as ContainerStatusUnknown: ${unknown.join(', ')}`,
    });
  },
);

function signature(): Signature {
  return inPod(
    'The kubelet kept a terminated pod in the API for the sake of its stopped sandbox, and did not remove that sandbox',
    (pod, traces) => {
      const waits = logLines(traces, 'kubelet', /is terminated, but some pod sandboxes have not been cleaned up/);
      // With dockershim, no CRI call is recorded.
      const since = pod.answers('StopPodSandbox')[0]?.t ?? pod.deletedAt;
      return (
        waits.some((line) => line.includes(`"${pod.name}_`)) &&
        pod.goneAt > since + STALL &&
        pod.withheld(['RemovePodSandbox'], since)
      );
    },
  );
}
