import { expect } from 'chai';
import {
  entriesOf,
  failingRequests,
  firstAt,
  HOUSEKEEPING,
  logLines,
  politePod,
  RELIST,
  type Signature,
  spec,
  STALL,
  stopped,
  UNTIL_SHOWN,
} from '../../lib/index.ts';

/** The kubelet waits up to this long between two tries to register. */
const REGISTRATION = 7000;
const MIRRORED = { ms: REGISTRATION + UNTIL_SHOWN.ms, why: `a try to register, ${UNTIL_SHOWN.why}` };

export default spec(
  {
    id: 'mirror-pod-comes-late',
    title: 'A static pod gets its mirror pod as soon as the node is registered',
    story:
      "The kubelet makes no mirror pod while its node is not registered, and did not try again until the pod's next " +
      'periodic sync. For a minute or more the scheduler did not know what the static pod had taken, and sent pods that the ' +
      'kubelet then rejected.',
    symptom: 'On a new node a static pod runs, and the API shows it only a minute later.',
    upstream: 'kubernetes/kubernetes#126870',
    remedy: 'Keep a new node tainted until its mirror pods are there.',
    upgrades: [{ program: 'kubelet', to: '1.32.0' }],
    signature: signature(),
    tags: ['static-pods'],
    needs: ['static-pods', 'services', 'api-faults', 'cri-faults'],
    checks: { mirrored: 'The API shows the static pod running' },
    proof: {
      affected: { kubelet: '1.31.4', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.32.2', runtime: 'containerd@1.7.24' },
      fails: 'mirrored',
    },
  },
  async ({ staticPods, nodeObject, faults, given, letPass, check }) => {
    const outage = await faults.inject(stopped('kubelet'));
    await nodeObject.delete();
    const errors = await faults.apply(failingRequests('nodes', 'create'));
    const pod = await staticPods.create(politePod('static'));
    await given(pod.newContainerStarted(await outage.undo()));
    await errors.landed();
    // The sync that follows the container's start would make the mirror pod.
    await letPass(RELIST + HOUSEKEEPING);
    const shown = pod.running(await errors.undo());
    await check('mirrored', () => expect(shown).to.happenWithin(MIRRORED));
  },
);

function signature(): Signature {
  return {
    shows: 'A static pod started before the node was registered, and the kubelet did not come back to its mirror pod',
    find: (traces) => {
      const lines = logLines(
        traces,
        'kubelet',
        /No need to create a mirror pod, since (failed to get node|node .*has been removed)/,
      );
      const lastRefusal = entriesOf(traces.entries, 'api-request').findLast(({ resource }) => resource === 'nodes');
      const shownAt = firstAt(traces, (entry) => entry.kind === 'pod');
      return lines.length > 0 && lastRefusal && shownAt > lastRefusal.t + 3 * STALL ? [{ where: 'the static pod' }] : [];
    },
  };
}
