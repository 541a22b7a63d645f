import { expect } from 'chai';
import { inPod, isTerminal, type Signature, spec, UNTIL_SHOWN } from '../../lib/index.ts';
import { podThatLostAChild, wasKilled } from './out-of-memory.ts';

export default spec(
  {
    id: 'oom-init-stays-pending',
    title: 'A run-once pod whose init container lost a child to the OOM killer does not stay Pending',
    story:
      'An init container that is OOMKilled and exits 0 has failed for the part of the kubelet that starts containers, and ' +
      'succeeded for the part that works out the phase. So the app never starts, and the pod never fails.',
    symptom: 'A pod with restartPolicy Never stays Pending. Its init container shows the reason OOMKilled and the exit code 0.',
    upstream: 'kubernetes/kubernetes#116676',
    remedy: "Begin the init container's script with set -e, or give the pod activeDeadlineSeconds.",
    signature: signature(),
    breaks: ['converges'],
    tags: ['init', 'open'],
    needs: ['cri-faults', 'pod-files'],
    sharesCluster: true,
    checks: { 'moves-on': 'The pod runs or fails' },
    known: ['moves-on'],
    knownIn: { kubelet: '>=1.23.0' },
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'moves-on' },
  },
  async (context) => {
    const { control, now, check } = context;
    const pod = await podThatLostAChild(context, control ? 1 : 0);
    const movesOn = pod.shows('is no longer Pending', ({ status }) => status?.phase !== 'Pending', now());
    await check('moves-on', () => expect(movesOn).to.happenWithin(UNTIL_SHOWN));
  },
);

function signature(): Signature {
  return inPod(
    'The kubelet neither went on after an init container that was OOMKilled with exit code 0, nor failed the pod',
    (pod) =>
      pod.inits.some(({ name }) => {
        const killedAt = pod.shownAt((shown) => wasKilled(shown, name, 0));
        const isAppMade = pod.spec.containers.some((app) => pod.calls('CreateContainer', app.name).length > 0);
        return !isAppMade && pod.shownAt(isTerminal) > pod.unwantedAt && pod.withheld(['CreateContainer'], killedAt);
      }),
  );
}
