import { expect } from 'chai';
import {
  container,
  EVICTION_CHECK,
  heldCalls,
  heldRequests,
  inPod,
  isTerminal,
  podOf,
  RELIST,
  type Signature,
  spec,
  statusOf,
  UNREPORTED,
  UNTIL_SHOWN,
} from '../../lib/index.ts';
import { floodsWhenTold, WITHIN_ONE_MEBIBYTE } from './common.ts';

export default spec(
  {
    id: 'evicted-pod-changes-phase',
    title: 'An evicted pod keeps its first terminal phase',
    story:
      'The kubelet notes Failed as it begins an eviction, and holds that back while a container may run. If the API server is ' +
      'slow, it sends that old status once the pod has stopped. A container that exited with 0 then makes the pod Succeeded.',
    symptom: 'An evicted pod is Failed with the reason Evicted and containers that run, and a moment later Succeeded.',
    upstream: UNREPORTED,
    remedy:
      "Have a controller go by a pod's first terminal phase, and have the app exit with another code than 0 when it is cut short.",
    signature: signature(),
    breaks: ['phase-moves-forward'],
    tags: ['eviction', 'open'],
    needs: ['api-faults', 'cri-faults', 'pod-files', 'last-phase'],
    checks: { 'keeps-outcome': 'The pod stays in its first terminal phase' },
    known: ['keeps-outcome'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'keeps-outcome' },
  },
  async ({ pods, faults, control, given, letPass, check }) => {
    const name = 'evicted';
    const pod = await pods.start(
      podOf(name, { containers: [container('app', floodsWhenTold(control ? 5 : 0), WITHIN_ONE_MEBIBYTE)] }),
    );
    await letPass(2 * RELIST);

    // The kubelet reads a pod before it writes its status.
    const slow = await faults.apply(heldRequests('pods', 'get'));
    // An early removal would hide the exit code, as in evicted-status-unknown.
    const removal = await faults.arm(heldCalls({ method: 'RemoveContainer', pod }));
    await pod.writeScratch('go');
    await given(pod.answered('StopPodSandbox'), 3 * EVICTION_CHECK + UNTIL_SHOWN.ms);
    await slow.landed();
    await letPass(2 * RELIST);
    const since = await slow.undo();
    await given(pod.shows('has ended', (shown) => isTerminal(shown) && !statusOf(shown, 'app')?.state?.running, since));
    await removal.undo();

    const phases = pod.terminalPhases();
    await check('keeps-outcome', () => expect(phases).to.have.length(1), {
      pass: `The pod stayed ${phases[0]}`,
      fail: `Pod ${name} was shown as ${phases.join(', and then as ')}`,
    });
  },
);

function signature(): Signature {
  return inPod(
    'The kubelet sent the status that it had made before it stopped a pod for an eviction or a shutdown, and then one of success',
    (pod) => {
      const first = pod.states.find((state) => isTerminal(state.pod));
      const { reason, containerStatuses = [] } = first?.pod.status ?? {};
      const isOld = (reason === 'Evicted' || reason === 'Terminated') && containerStatuses.some(({ state }) => state?.running);
      return isOld && pod.showed(({ status }) => status?.phase === 'Succeeded', first!.t);
    },
  );
}
