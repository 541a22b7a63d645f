import { expect } from 'chai';
import {
  AWAIT_GO,
  container,
  heldCalls,
  isTerminal,
  type Pod,
  podOf,
  podsIn,
  type Signature,
  spec,
  STALL,
  UNTIL_SHOWN,
} from '../../lib/index.ts';

export default spec(
  {
    id: 'one-pod-stalls-relist',
    title: "One pod's hung status call does not hide the exits of the others",
    story:
      "The kubelet's relist asks the runtime about changed pods one after another. When one answer hangs, as with a dead " +
      'mount, it learns of nothing on the node for minutes.',
    symptom: "Finished pods stay Running, and then the node is NotReady with 'PLEG is not healthy: pleg was last seen active'.",
    upstream: 'kubernetes/kubernetes#94829',
    remedy:
      'Find the container that the runtime cannot inspect, and remove it. A shorter runtimeRequestTimeout shortens each ' +
      'stall.',
    signature: signature(),
    breaks: ['status-is-true'],
    tags: ['runtime', 'open'],
    needs: ['cri-faults', 'pod-files'],
    checks: { 'exit-is-seen': 'The other pod is shown as ended' },
    known: ['exit-is-seen'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'exit-is-seen' },
  },
  async ({ pods, faults, control, check, now }) => {
    const job = (name: string): Promise<Pod> =>
      pods.start(podOf(name, { restartPolicy: 'Never', containers: [container('app', AWAIT_GO)] }));
    const [sick, sound] = await Promise.all([job('sick'), job('sound')]);

    const hang = control ? undefined : await faults.apply(heldCalls({ method: 'ContainerStatus', pod: sick }));
    await sick.writeScratch('go');
    await hang?.landed();
    const ended = sound.shows('has ended', isTerminal, now());
    await sound.writeScratch('go');
    await check('exit-is-seen', () => expect(ended).to.happenWithin(UNTIL_SHOWN));
  },
);

function signature(): Signature {
  return {
    shows: "The kubelet stopped listing containers while one pod's status call hung",
    find: (traces) =>
      podsIn(traces).flatMap((pod) => {
        const stalled = pod
          .calls('ContainerStatus')
          .some(({ t }) => pod.pending('ContainerStatus', t, t + 3 * STALL).length > 0 && pod.withheld([], t, { ms: 3 * STALL }));
        return stalled ? [{ where: `pod ${pod.name}` }] : [];
      }),
  };
}
