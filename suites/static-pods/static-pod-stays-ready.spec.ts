import { expect } from 'chai';
import {
  conditionOf,
  container,
  exec,
  HOUSEKEEPING,
  inPod,
  podOf,
  type PodView,
  RUNTIME_CACHE,
  type Signature,
  spec,
  STALL,
} from '../../lib/index.ts';

const awaits = (file: string): string => `until test -e /scratch/${file}; do sleep 1; done`;
const DRAINS = `trap '' TERM; touch /tmp/ready; ${awaits('drain')}; rm /tmp/ready; ${awaits('exit')}`;
/** The witness takes this many probes longer to turn unready: a status sync, and half as much again. */
const WITNESS_FAILURES = 15;

export default spec(
  {
    id: 'static-pod-stays-ready',
    title: 'A static pod that is being stopped turns unready when its readiness probe fails',
    story:
      "The kubelet forgets a static pod's status as soon as its manifest is gone, and a probe's worker runs only for a pod " +
      'that has one. So the probes stop, and the mirror pod stays Ready for as long as the pod takes to stop.',
    symptom: 'A static pod whose manifest was removed or changed, such as an API server, shows READY 1/1 while it drains.',
    upstream: 'kubernetes/kubernetes#114994',
    remedy: "Let load balancers ask the pod's own health endpoint, and not its mirror pod.",
    signature: signature(),
    breaks: ['probes-are-heeded'],
    tags: ['static-pods', 'open'],
    needs: ['static-pods', 'cri-faults', 'pod-files'],
    sharesCluster: true,
    checks: { 'turns-unready': 'The mirror pod turns unready while its container still runs' },
    known: ['turns-unready'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'turns-unready' },
  },
  async ({ pods, staticPods, control, given, letPass, now, inventory, check }) => {
    const draining = (name: string, failureThreshold: number): ReturnType<typeof podOf> => {
      const readinessProbe = { ...exec('test -e /tmp/ready'), periodSeconds: 1, timeoutSeconds: 30, failureThreshold };
      return podOf(name, { terminationGracePeriodSeconds: 120, containers: [container('app', DRAINS, { readinessProbe })] });
    };
    const [pod, witness] = await Promise.all([
      staticPods.create(draining('server', 1)),
      pods.create(draining('witness', WITNESS_FAILURES)),
    ]);
    for (const each of [pod, witness]) await given(each.ready());
    if (!control) {
      await letPass(RUNTIME_CACHE);
      await given(pod.called('StopContainer', { since: await pod.remove() }));
      await letPass(2 * HOUSEKEEPING);
    }

    const drainedAt = now();
    const isUnready = (view: PodView): boolean =>
      view.history(drainedAt).some((state) => conditionOf(state.pod, 'Ready') === 'False');
    for (const each of [pod, witness]) await each.writeScratch('drain');
    await given(witness.shows('is unready', (shown) => conditionOf(shown, 'Ready') === 'False', drainedAt));
    await inventory();
    await check('turns-unready', () => expect(isUnready(pod)).to.be.true, {
      pass: 'It turned unready while its container ran',
      fail: `Mirror pod ${pod.name} was still Ready when another pod's probe had failed ${WITNESS_FAILURES} times`,
    });
    for (const each of [pod, witness]) if (each.latest()) await each.writeScratch('exit');
  },
);

function signature(): Signature {
  return inPod('The kubelet stopped probing a static pod when its manifest was gone, while its container ran on', (pod) =>
    pod.instances.some(({ id, name, runningAt }) => {
      const probe = pod.container(name)?.readinessProbe;
      const stoppedAt = pod.unwantedAt + STALL;
      const served = pod.served.filter(({ containerId }) => containerId === id);
      const asked = [...pod.execs(probe, name).filter(({ call }) => call.containerId === id), ...served];
      const lastedOn = runningAt > stoppedAt + 1000 * (probe?.periodSeconds ?? Infinity);
      const wasProbed = asked.some(({ t }) => t < pod.unwantedAt);
      return pod.isStatic && lastedOn && wasProbed && asked.every(({ t }) => t < stoppedAt);
    }),
  );
}
