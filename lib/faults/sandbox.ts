import type { Inventory } from '../recording/entry.ts';
import { recordInventory, type Scene } from '../node/scene.ts';
import type { Fault, NamedPod } from './fault.ts';

/** The pod's containers whose sandbox the runtime does not know. */
export function orphansOf(pod: NamedPod, { containers, sandboxes }: Inventory): Inventory['containers'] {
  return containers.filter(
    (container) => container.pod.name === pod.name && !sandboxes.some(({ id }) => id === container.sandboxId),
  );
}

export async function readySandbox(scene: Scene, pod: NamedPod): Promise<string> {
  const sandbox = (await recordInventory(scene)).sandboxes.find((each) => each.pod.name === pod.name && each.ready);
  if (!sandbox) throw new Error(`Pod ${pod.name} has no ready sandbox.`);
  return sandbox.id;
}

/** Ends a pod's sandbox and its containers, as a reboot does. Making new ones is the kubelet's work, so there is no undo. */
export function stoppedSandbox(pod: NamedPod): Fault {
  let id: string | undefined;
  return {
    kind: 'stop-sandbox',
    target: `pod ${pod.name}`,
    pod: pod.name,
    async apply(scene) {
      id = await readySandbox(scene, pod);
      await scene.node.runtime.stopSandbox(id);
    },
    async evidence(scene) {
      const runs = (await recordInventory(scene)).sandboxes.some((sandbox) => sandbox.id === id && sandbox.ready);
      return id === undefined || runs ? undefined : `sandbox ${id.slice(0, 12)} is no longer ready`;
    },
    undo: () => Promise.resolve(),
  };
}

/** Takes a pod's sandbox from under its running container. Apply it while the kubelet is stopped. */
export function removedSandbox(pod: NamedPod): Fault {
  return {
    kind: 'remove-sandbox',
    target: `pod ${pod.name}`,
    pod: pod.name,
    async apply(scene) {
      const id = await readySandbox(scene, pod);
      scene.recording.add({ kind: 'sandbox-forgotten', id });
      await scene.node.runtime.removeSandboxAlone(id);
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
