import { expect } from 'chai';
import {
  container,
  CONTAINER_GC,
  heldCalls,
  inPod,
  podOf,
  POLITE,
  politePod,
  type Signature,
  spec,
  statusOf,
  UNREPORTED,
  WORK,
} from '../../lib/index.ts';

const CRASHES_ONCE = `until [ -e /scratch/crash ]; do sleep 1; done; mkdir /scratch/crashed && echo last words && exit 3; ${POLITE}`;

export default spec(
  {
    id: 'restart-loses-last-run',
    title: 'A container that is being restarted keeps the log of its last run',
    story:
      'Each minute the kubelet removes all but the newest of the containers of one name that do not run. One that has been ' +
      'created and is yet to start counts as that one, so the run that has just crashed is removed with its log.',
    symptom:
      'Now and then, after a restart, kubectl logs --previous says "previous terminated container not found" or "unable to ' +
      'retrieve container logs", and lastState may be empty.',
    upstream: UNREPORTED,
    remedy: 'Start the kubelet with --maximum-dead-containers-per-container=2.',
    signature: signature(),
    tags: ['logs', 'open'],
    needs: ['cri-faults', 'pod-files'],
    sharesCluster: true,
    checks: { 'log-stays': 'After a garbage collection during its restart, a container still has the log of its last run' },
    known: ['log-stays'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'log-stays' },
  },
  async ({ pods, faults, control, given, look, check }) => {
    const [pod, decoy] = await Promise.all([
      pods.start(podOf('crashing', { containers: [container('app', CRASHES_ONCE)] })),
      pods.start(politePod('decoy', { hostNetwork: true })),
    ]);
    const restarted = pod.shows('runs again', (shown) => {
      const { restartCount, state } = statusOf(shown, 'app') ?? {};
      return restartCount === 1 && Boolean(state?.running);
    });
    const held = control ? undefined : await faults.apply(heldCalls({ method: 'StartContainer', pod }));
    await pod.writeScratch('crash');
    await (held?.landed() ?? given(restarted));
    // Only the collector removes a deleted pod's sandbox, and it comes to sandboxes after containers.
    await decoy.delete();
    await given(decoy.answered('RemovePodSandbox'), 1.5 * CONTAINER_GC + WORK);
    await held?.undo();
    await given(restarted);

    const log = await look(`${pod.logFolder()}/0.log`);
    await check('log-stays', () => expect(log?.tail ?? '').to.contain('last words'), {
      pass: 'The log of the run that crashed was still there',
      fail: 'The log of the run that crashed was gone',
    });
  },
);

function signature(): Signature {
  return inPod("The kubelet removed a container's last run while it was starting the next", (pod) =>
    pod.containers.some(({ name }) =>
      pod.answers('CreateContainer', name).some(({ t, call }, index, all) => {
        const startedAt = pod.answers('StartContainer', name).find((each) => each.call.containerId === call.containerId)?.t ?? t;
        const last = all[index - 1]?.call.containerId;
        return pod.calls('RemoveContainer').some((each) => each.call.containerId === last && each.t > t && each.t < startedAt);
      }),
    ),
  );
}
