import { expect } from 'chai';
import {
  AWAIT_GO,
  container,
  exec,
  firstAt,
  inPod,
  podOf,
  POLITE,
  runsAgain,
  type Signature,
  spec,
  STALL,
  stalledOciRuntime,
  UNTIL_SHOWN,
} from '../../lib/index.ts';

export default spec(
  {
    id: 'slow-exec-blocks-pod',
    title: 'A slow exec in one container does not hold up the others of its pod',
    story:
      "containerd's shim held one lock while runc started any process of a pod, and needed the same lock to report an exit. " +
      'So one slow exec probe held up every other container of the pod.',
    symptom: "Under load, a pod's probes time out together, and the exits of its containers are reported late.",
    upstream: 'containerd/containerd#8617',
    remedy: 'Use HTTP or TCP probes in place of exec probes.',
    upgrades: [{ program: 'containerd', to: '1.7.3', backports: ['1.6.22'] }],
    signature: signature(),
    tags: ['probes', 'runtime'],
    needs: ['runtime-stalls', 'pod-files'],
    checks: { 'other-restarts': "The pod's other container exits and runs again" },
    proof: {
      affected: { kubelet: '1.34.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' },
      fails: 'other-restarts',
    },
  },
  async ({ pods, faults, check, now }) => {
    const readinessProbe = { ...exec('true'), periodSeconds: 1, timeoutSeconds: 300 };
    const slowExec = await faults.apply(stalledOciRuntime('exec'));
    const containers = [container('app', `trap 'exit 0' TERM; ${AWAIT_GO}`), container('probed', POLITE, { readinessProbe })];
    const pod = await pods.start(podOf('app', { containers }));
    await slowExec.landed();

    const back = pod.shows('runs its other container again', runsAgain, now());
    await pod.writeScratch('go');
    await check('other-restarts', () => expect(back).to.happenWithin(UNTIL_SHOWN));
  },
);

function signature(): Signature {
  return inPod('The runtime reported no exit in a pod while one of its execs was being started', (pod, traces) => {
    const stalledAt = firstAt(traces, ({ kind }) => kind === 'stall');
    const ms = 3 * STALL;
    return pod.pending('ExecSync', stalledAt, stalledAt + ms).length > 0 && pod.withheld(['CreateContainer'], stalledAt, { ms });
  });
}
