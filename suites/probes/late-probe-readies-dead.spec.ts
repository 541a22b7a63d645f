import { expect } from 'chai';
import type { V1Pod } from '@kubernetes/client-node';
import {
  asking,
  AWAIT_GO,
  container,
  heldCalls,
  inPod,
  killedContainer,
  podOf,
  POLITE,
  RELIST,
  runsOf,
  serving,
  type Signature,
  spec,
  STATUS_SYNC,
  statusOf,
  UNREPORTED,
  WORK,
} from '../../lib/index.ts';

const PERIOD_MS = 10_000;
const PROBE = { ...asking('late'), periodSeconds: PERIOD_MS / 1000, timeoutSeconds: 60 };
/** It fails the probe until the first go. The next request then waits at a pipe, and passes at the second go. */
const PROXY = `${serving({ late: '500' })}; cd /scratch; ${AWAIT_GO}; busybox mkfifo pipe; mv pipe late.answers; exec 4> late.answers
  echo 200 > next; mv next late.answers; echo > held; ${AWAIT_GO}; echo 200 >&4; exec 4>&-; echo > answered; ${POLITE}`;

const isDown = (shown: V1Pod, name = 'app'): boolean => statusOf(shown, name)?.state?.running === undefined;

export default spec(
  {
    id: 'late-probe-readies-dead',
    title: 'A readiness probe that passes after its container has exited leaves the pod unready',
    story:
      "A probe goes to the pod's address, so a proxy or the container's next run can answer it after the container has exited. " +
      "The kubelet writes that pass into the container's status, and does not look at whether it still runs.",
    symptom: 'A pod whose container has crashed turns Ready for a moment, while its status shows the container as terminated.',
    upstream: UNREPORTED,
    remedy: "Keep a readiness probe's timeout short. The kubelet takes the pass back at the pod's next sync.",
    signature: signature(),
    breaks: ['conditions-agree'],
    tags: ['probes', 'open'],
    needs: ['cri-faults', 'runtime-edits'],
    checks: { 'stays-unready': 'No status shows the container as ready and as not running' },
    known: ['stays-unready'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'stays-unready' },
  },
  async ({ pods, faults, control, given, watch, letPass, now, check }) => {
    const containers = [container('proxy', PROXY), container('app', POLITE, { readinessProbe: PROBE })];
    const pod = await pods.create(podOf('crashed', { containers }));
    await given(pod.event('Unhealthy'));
    // Each sync asks for one more probe, which would take the pass back before the API had seen it.
    await letPass(2 * RELIST);
    await pod.writeScratch('go');
    const askedAt = await given(pod.scratchShows('held', /\n/));

    // The control has the answer before the crash.
    if (control) await pod.writeScratch('go').then(() => given(pod.ready()));
    // While the kubelet waits for this call, no sync mends the status.
    const restart = await faults.apply(heldCalls({ method: 'CreateContainer', pod }));
    await faults.inject(killedContainer(pod, 'app'));
    await restart.landed();
    await given(pod.shows('shows that its app has exited', isDown, askedAt));
    if (!control) await pod.writeScratch('go');
    await given(pod.scratchShows('answered', /\n/, askedAt), PERIOD_MS - 2 * RELIST);
    await watch([pod.ready(now())], { ms: STATUS_SYNC, why: 'a status sync' });

    const wasReady = pod.history().some((state) => isDown(state.pod) && statusOf(state.pod, 'app')?.ready);
    await check('stays-unready', () => expect(wasReady).to.equal(false), {
      pass: 'It was unready from its exit on',
      fail: 'The app of pod crashed was shown as terminated and as ready',
    });
    await given(pod.shows('runs its app again', (shown) => !isDown(shown), await restart.undo()));
  },
);

function signature(): Signature {
  return inPod('The kubelet reported a container as ready for a probe that passed after the container had exited', (pod) =>
    pod.instances.some((instance) => {
      const claimedAt = pod.shownAt((shown) => {
        const status = statusOf(shown, instance.name);
        return Boolean(status?.ready) && isDown(shown, instance.name) && pod.instanceWithId(status!.containerID) === instance;
      });
      // A server cannot tell which run of the container a request was about.
      const probes = pod.instancesOf(instance.name).flatMap((each) => runsOf(pod, each, 'readinessProbe') ?? []);
      return probes.some(
        ({ ended, outcome }) =>
          outcome?.code === 'OK' && !outcome.exitCode && instance.endedAt < ended && Math.abs(claimedAt - ended) < WORK,
      );
    }),
  );
}
