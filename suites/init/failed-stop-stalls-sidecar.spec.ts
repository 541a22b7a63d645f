import { expect } from 'chai';
import {
  AWAIT_GO,
  container,
  inPod,
  podOf,
  POLITE,
  restarted,
  sidecar,
  type Signature,
  spec,
  STALL,
  UNREPORTED,
  UNTIL_RETRIED,
} from '../../lib/index.ts';

// More than twice the deadline, so that a wait for its end cannot be taken for load.
const GRACE_SECONDS = 120;
const DRAINS = `trap 'echo > /scratch/signalled; ${AWAIT_GO}; exit 0' TERM; echo > /scratch/listening; sleep 86400 & wait`;

export default spec(
  {
    id: 'failed-stop-stalls-sidecar',
    title: 'A sidecar is stopped after its app, though the runtime restarted meanwhile',
    story:
      "A sidecar waits until the kubelet's StopContainer for the app has succeeded. If that call fails, as it does when the " +
      'runtime restarts, nothing tells the sidecar, and the kubelet tries nothing again until the whole grace period is over.',
    symptom:
      'A pod with a sidecar stays Terminating for its whole grace period, though its app has exited. The kubelet logs ' +
      '"Container termination failed with gracePeriod".',
    upstream: UNREPORTED,
    remedy: 'Stop the sidecar on the node (crictl stop ID), or restart the kubelet.',
    signature: signature(),
    breaks: ['grace-is-kept', 'converges'],
    tags: ['init', 'open'],
    needs: ['sidecars', 'cri-faults', 'pod-files', 'services'],
    checks: { 'sidecar-stopped': 'Once the app has exited, the sidecar is stopped long before the grace period ends' },
    known: ['sidecar-stopped'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'sidecar-stopped' },
  },
  async ({ pods, faults, control, given, check, excuse, now }) => {
    const pod = await pods.start(
      podOf('draining', {
        initContainers: [sidecar('proxy', POLITE)],
        containers: [container('app', DRAINS)],
        terminationGracePeriodSeconds: GRACE_SECONDS,
      }),
    );
    excuse(pod, 'Its sidecar waits out the grace period');
    await pod.awaitScratch('listening');
    await pod.delete();
    await pod.awaitScratch('signalled');
    if (!control) await faults.inject(restarted('runtime'));

    await pod.writeScratch('go');
    const exitedAt = await given(pod.stopped(now(), 'app'));
    await check('sidecar-stopped', () => expect(pod.stopped(exitedAt, 'proxy')).to.happenWithin(UNTIL_RETRIED));
  },
);

function signature(): Signature {
  return inPod(
    'A StopContainer failed, and the kubelet then neither tried it again nor stopped the sidecar that waited for that container',
    (pod) =>
      pod.answers('StopContainer').some(({ t, call, outcome }) => {
        const place = pod.containers.findIndex(({ name }) => name === call.container);
        const waiting = pod.containers.slice(0, place).filter((each) => pod.sidecars.includes(each));
        // Longer than the back-off after a failed sync.
        const ms = 3 * STALL + 1000;
        return (
          outcome.code !== 'OK' &&
          waiting.some(({ name }) => pod.eventAt('Killing', new RegExp(`container ${name}$`)) < t + STALL) &&
          pod.withheld(['StopPodSandbox'], t, { ms }) &&
          [...waiting.map(({ name }) => name), call.container].every((name) =>
            pod.withheld(['StopContainer'], t, { ms, container: name }),
          )
        );
      }),
  );
}
