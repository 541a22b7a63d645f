import type { Inventory } from '../recording/entry.ts';
import { withSlack } from '../judge/checks/load.ts';
import { inventoryShows } from '../recording/moments/node-moments.ts';
import { WORK } from '../recording/periods.ts';
import { awaitMoment, recordInventory, type Testbed } from '../node/testbed.ts';
import type { Fault, NamedPod } from './fault.ts';

/** The pod's containers whose sandbox the runtime does not know. */
export function orphansOf(pod: NamedPod, { containers, sandboxes }: Inventory): Inventory['containers'] {
  return containers.filter(
    (container) => container.pod.name === pod.name && !sandboxes.some(({ id }) => id === container.sandboxId),
  );
}

export async function readySandbox(testbed: Testbed, pod: NamedPod): Promise<string> {
  const sandbox = (await recordInventory(testbed)).sandboxes.find((each) => each.pod.name === pod.name && each.ready);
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
    async apply(testbed) {
      id = await readySandbox(testbed, pod);
      await testbed.node.runtime.stopSandbox(id);
    },
    async evidence(testbed) {
      const runs = (await recordInventory(testbed)).sandboxes.some((sandbox) => sandbox.id === id && sandbox.ready);
      return id === undefined || runs ? undefined : `sandbox ${id.slice(0, 12)} is no longer ready`;
    },
    undo: () => Promise.resolve(),
  };
}

/** The same, by killing every process of the pod's cgroup at once, as the kubelet does to a pod that it no longer knows. */
export function killedProcesses(pod: NamedPod): Fault {
  let id: string | undefined;
  return {
    ...stoppedSandbox(pod),
    async apply(testbed) {
      id = await readySandbox(testbed, pod);
      const { sandboxes, cgroups } = await recordInventory(testbed);
      const { uid } = sandboxes.find((sandbox) => sandbox.id === id)!.pod;
      const own = cgroups.filter((path) => path.replaceAll('_', '-').includes(uid));
      await testbed.node.run([
        'sh',
        '-c',
        // A process may end by itself meanwhile. The evidence tells whether the sandbox died.
        'kill -KILL $(find "$@" -name cgroup.procs -exec cat {} + | sort -un) || true',
        'kill',
        ...own,
      ]);
    },
    evidence(testbed, since) {
      const died = inventoryShows(`the sandbox of pod ${pod.name} has died`, since, ({ sandboxes }) =>
        sandboxes.every((sandbox) => sandbox.id !== id || !sandbox.ready),
      );
      return awaitMoment(testbed, died, withSlack(WORK)).then((at) => (id && at !== undefined ? died.what : undefined));
    },
  };
}

/** Takes a pod's sandbox from under its running container. Apply it while the kubelet is stopped. */
export function removedSandbox(pod: NamedPod): Fault {
  return {
    kind: 'remove-sandbox',
    target: `pod ${pod.name}`,
    pod: pod.name,
    async apply(testbed) {
      const id = await readySandbox(testbed, pod);
      testbed.recording.add({ kind: 'sandbox-forgotten', id });
      await testbed.node.runtime.removeSandboxAlone(id);
    },
    async evidence(testbed) {
      const orphan = orphansOf(pod, await recordInventory(testbed)).find(({ state }) => state === 'running');
      return orphan && `container ${orphan.name} runs, and the runtime no longer has its sandbox`;
    },
    async undo(testbed) {
      for (const { id } of orphansOf(pod, await recordInventory(testbed))) await testbed.node.runtime.removeContainer(id);
    },
  };
}

/** Removes each exited instance of a pod's container, as a prune job does. Nothing can bring them back. */
export function prunedContainer(pod: NamedPod, name: string): Fault {
  let ids: string[] = [];
  return {
    kind: 'prune-container',
    target: `container ${name} of pod ${pod.name}`,
    pod: pod.name,
    async apply(testbed) {
      ids = (await recordInventory(testbed)).containers
        .filter((each) => each.pod.name === pod.name && each.name === name && each.state === 'exited')
        .map(({ id }) => id);
      for (const id of ids) await testbed.node.runtime.removeContainer(id);
    },
    async evidence(testbed) {
      const stays = (await recordInventory(testbed)).containers.some(({ id }) => ids.includes(id));
      return ids.length === 0 || stays ? undefined : 'the runtime no longer has the exited container';
    },
    undo: () => Promise.resolve(),
  };
}

/** Kills a pod's running container past the kubelet, as a crash of any program would end it. */
export function killedContainer(pod: NamedPod, name: string): Fault {
  let id: string | undefined;
  const running = async (testbed: Testbed): Promise<string | undefined> =>
    (await recordInventory(testbed)).containers.find(
      (each) => each.pod.name === pod.name && each.name === name && each.state === 'running',
    )?.id;
  return {
    kind: 'kill-container',
    target: `container ${name} of pod ${pod.name}`,
    pod: pod.name,
    async apply(testbed) {
      id = await running(testbed);
      if (id) await testbed.node.runtime.killContainer(id);
    },
    evidence: async (testbed) => (id && (await running(testbed)) !== id ? 'the container no longer runs' : undefined),
    undo: () => Promise.resolve(),
  };
}
