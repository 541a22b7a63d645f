import { expect } from 'chai';
import {
  AT_ONCE,
  heldCalls,
  inPod,
  inventoryShows,
  killed,
  politePod,
  type Signature,
  spec,
  stalledOciRuntime,
  statusOf,
} from '../../lib/index.ts';
import { hasShim, shimOutlivedStop } from './shims.ts';

export default spec(
  {
    id: 'cancelled-start-leaks-shim',
    title: 'A kubelet that dies while a container is being made leaves no shim behind',
    story:
      'When StartContainer is cancelled, the shim goes on to make the container. containerd gives its deletion 5 s, which the ' +
      "shim spends waiting for the container's output to end. So the shim keeps the container, and never exits.",
    symptom: "After a kubelet restart containerd logs 'failed to drain init process', and the pod's shim outlives the pod.",
    upstream: 'containerd/containerd#7733',
    remedy: 'Kill each shim whose sandbox crictl pods does not list as Ready.',
    signature: signature(),
    breaks: ['nothing-left-behind'],
    tags: ['runtime', 'open'],
    needs: ['runtime-stalls', 'services', 'shims', 'cri-faults'],
    checks: { 'shim-ends': 'Once the pod is gone, its shim ends' },
    known: ['shim-ends'],
    knownIn: { containerd: '>=2.0.0' },
    proof: {
      affected: { kubelet: '1.34.3', runtime: 'containerd@2.1.9' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' },
      fails: 'shim-ends',
    },
  },
  async ({ pods, faults, given, check, excuse }) => {
    // The sandbox's own create must get through.
    const start = await faults.apply(heldCalls({ method: 'StartContainer', container: 'app' }));
    const pod = await pods.create(politePod('app'));
    await start.landed();
    const stall = await faults.apply(stalledOciRuntime('create'));
    await start.undo();
    await stall.landed();
    const outage = await faults.inject(killed('kubelet'));
    await stall.undo();
    await given(pod.running(await outage.undo()));

    const { sandboxId } = pod.answers('RunPodSandbox')[0]!.call;
    const goneAt = await given((await pod.delete()).gone);
    const ended = inventoryShows('its shim has ended', goneAt, (inventory) => !hasShim(inventory, sandboxId));
    const words = { came: "The pod's shim had ended", missing: "The pod's shim still ran" };
    excuse(pod, 'Its shim is the one that leaked');
    await check('shim-ends', () => expect({ ...ended, words }).to.happenWithin(AT_ONCE));
  },
);

function signature(): Signature {
  return inPod(
    "The making of a container's task was cancelled, and its sandbox's shim ran on after StopPodSandbox",
    (pod, traces) =>
      pod.instances.some(
        (instance) =>
          shimOutlivedStop(pod, traces, instance.sandboxId) &&
          pod.showed((shown) => {
            const { state, lastState } = statusOf(shown, instance.name) ?? {};
            return [state?.terminated, lastState?.terminated].some(
              (end) =>
                /create shim task: context canceled/.test(end?.message ?? '') &&
                pod.instanceWithId(end!.containerID) === instance,
            );
          }),
      ),
  );
}
