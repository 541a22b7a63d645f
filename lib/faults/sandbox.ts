import type { Inventory } from '../recording/entry.ts';
import { recordInventory } from '../recording/scene.ts';
import type { Fault, NamedPod } from './fault.ts';

/** The pod's containers whose sandbox the runtime does not know. */
export function orphansOf(pod: NamedPod, { containers, sandboxes }: Inventory): Inventory['containers'] {
  return containers.filter(
    (container) => container.pod.name === pod.name && !sandboxes.some(({ id }) => id === container.sandboxId),
  );
}

/** Takes a pod's sandbox from under its running container. Apply it while the kubelet is stopped. */
export function removedSandbox(pod: NamedPod): Fault {
  return {
    kind: 'remove-sandbox',
    target: `pod ${pod.name}`,
    async apply(scene) {
      const sandbox = (await recordInventory(scene)).sandboxes.find(
        (candidate) => candidate.pod.name === pod.name && candidate.ready,
      );
      if (!sandbox) throw new Error(`Pod ${pod.name} has no ready sandbox to remove.`);
      scene.recording.add({ kind: 'sandbox-forgotten', id: sandbox.id });
      await scene.node.runtime.removeSandboxAlone(sandbox.id);
    },
    async evidence(scene) {
      const orphan = orphansOf(pod, await recordInventory(scene)).find(({ state }) => state === 'running');
      return orphan && `container ${orphan.name} runs, and the runtime no longer has its sandbox`;
    },
    async undo(scene) {
      for (const { id } of orphansOf(pod, await recordInventory(scene))) await scene.node.runtime.removeContainer(id);
    },
  };
}
