import { recordInventory } from '../node/scene.ts';
import type { Fault, NamedPod } from './fault.ts';

/** Removes each exited instance of a pod's container, as a prune job does. Nothing can bring them back. */
export function prunedContainer(pod: NamedPod, name: string): Fault {
  let ids: string[] = [];
  return {
    kind: 'prune-container',
    target: `container ${name} of pod ${pod.name}`,
    pod: pod.name,
    async apply(scene) {
      ids = (await recordInventory(scene)).containers
        .filter((each) => each.pod.name === pod.name && each.name === name && each.state === 'exited')
        .map(({ id }) => id);
      for (const id of ids) await scene.node.runtime.removeContainer(id);
    },
    async evidence(scene) {
      const stays = (await recordInventory(scene)).containers.some(({ id }) => ids.includes(id));
      return ids.length === 0 || stays ? undefined : 'the runtime no longer has the exited container';
    },
    undo: () => Promise.resolve(),
  };
}
