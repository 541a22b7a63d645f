import { expect } from 'chai';
import { AT_ONCE, inPod, inventoryShows, killedProcesses, politePod, type Signature, spec } from '../../lib/index.ts';
import { hasShim, shimOutlivedStop } from './shims.ts';

/** The race is lost in only some pods. */
const PODS = 10;

export default spec(
  {
    id: 'joint-exit-leaks-shim',
    title: 'A pod whose sandbox and container die together leaves no shim behind',
    story:
      "containerd shuts a pod's shim down as it clears away the sandbox's process, and a shim that still has a container " +
      'refuses. When both die at once, the sandbox may be cleared away first, and from 2.0 nothing asks the shim again.',
    symptom: 'containerd-shim-runc-v2 processes with no children pile up, for sandboxes that crictl pods shows as NotReady.',
    upstream: 'containerd/containerd#10421',
    remedy: 'Kill the shims that have no child process.',
    signature: signature(),
    breaks: ['nothing-left-behind'],
    tags: ['runtime', 'open'],
    needs: ['shims', 'cri-faults'],
    checks: { 'shims-end': 'The shim of each sandbox that has been stopped ends' },
    known: ['shims-end'],
    knownIn: { containerd: '>=2.0.0' },
    proof: {
      affected: { kubelet: '1.34.3', runtime: 'containerd@2.1.9' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' },
      fails: 'shims-end',
    },
  },
  async ({ pods, faults, given, check, excuse }) => {
    const names = Array.from({ length: PODS }, (_, index) => `app-${index}`);
    const all = await Promise.all(names.map((name) => pods.start(politePod(name, { restartPolicy: 'Never' }))));
    for (const pod of all) await faults.inject(killedProcesses(pod));
    const stoppedAt = Math.max(...(await Promise.all(all.map((pod) => given(pod.answered('StopPodSandbox'))))));

    const ids = all.map((pod) => pod.answers('RunPodSandbox')[0]!.call.sandboxId);
    const ended = inventoryShows('their shims have ended', stoppedAt, (inventory) => !ids.some((id) => hasShim(inventory, id)));
    const words = { came: 'The shims of the stopped sandboxes had ended', missing: 'The shim of a stopped sandbox still ran' };
    for (const pod of all) excuse(pod, 'Its shim may stay');
    await check('shims-end', () => expect({ ...ended, words }).to.happenWithin(AT_ONCE));
  },
);

function signature(): Signature {
  return inPod('A container was killed with its sandbox, whose shim ran on after StopPodSandbox', (pod, traces) =>
    pod.answers('StopPodSandbox').some(({ call: { sandboxId } }) => {
      // A new kubelet kills a pod that it does not know by its cgroup, and may never read the exit code.
      const wasKilled = pod.wentUnread || pod.instances.some((each) => each.sandboxId === sandboxId && each.exitCode === 137);
      return wasKilled && shimOutlivedStop(pod, traces, sandboxId);
    }),
  );
}
