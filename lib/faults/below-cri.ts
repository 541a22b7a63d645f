// Faults in what the runtime stands on: its shims, the OCI runtime and the network plugin.
import { randomUUID } from 'node:crypto';
import { basename, join } from 'node:path/posix';
import { setTimeout as sleep } from 'node:timers/promises';
import { SYNC_BACKOFF, WORK } from '../recording/periods.ts';
import type { Node, Stall } from '../node/node.ts';
import { recordInventory, type Testbed } from '../node/testbed.ts';
import { firstEntry } from '../recording/moments/moment.ts';
import { evidenceOf, type Fault, type FaultKind, type NamedPod } from './fault.ts';
import { chained, networkInUse } from './network.ts';
import { readySandbox } from './sandbox.ts';

/** Every node has host-local, which locks a file before it works. Its one address here is the gateway's, so it has none to give. */
const WAITING_PLUGIN = {
  type: 'host-local',
  ipam: { type: 'host-local', subnet: '192.0.2.0/30', rangeEnd: '192.0.2.1', dataDir: '/run/podproof/stalls' },
};

const SIGNAL_MS = 2000;
const LOOK_EVERY_MS = 50;

/** The containers of the pod go on running, and nothing watches them. */
export function killedShim(pod: NamedPod): Fault {
  return signalledShim('kill-shim', pod, 'KILL', /^Z?$/);
}

/** The shim answers no call until the fault is undone. */
export function frozenShim(pod: NamedPod): Fault {
  return signalledShim('freeze-shim', pod, 'STOP', /^T$/);
}

/** `state` matches the letter that /proc then gives the process, or no letter if it is gone. */
function signalledShim(kind: FaultKind, pod: NamedPod, signal: 'KILL' | 'STOP', state: RegExp): Fault {
  let pid: number | undefined;
  const send = async ({ node }: Testbed, name: string): Promise<void> =>
    void (await node.run(['sh', '-c', `kill -${name} ${pid}`]));
  const stateNow = async (node: Node): Promise<string> =>
    /^State:\s+(\w)/m.exec((await node.readFile(`/proc/${pid}/status`)) ?? '')?.[1] ?? '';
  return {
    kind,
    target: `pod ${pod.name}`,
    pod: pod.name,
    async apply(testbed) {
      const id = await readySandbox(testbed, pod);
      pid = (await recordInventory(testbed)).shims?.find(({ sandboxId }) => sandboxId === id)?.pid;
      if (pid === undefined) throw new Error(`Pod ${pod.name} has no shim.`);
      await send(testbed, signal);
    },
    async evidence({ node }) {
      for (let waited = 0; pid !== undefined && waited < SIGNAL_MS; waited += LOOK_EVERY_MS) {
        if (state.test(await stateNow(node))) return `its shim, process ${pid}, is ${signal === 'KILL' ? 'dead' : 'stopped'}`;
        await sleep(LOOK_EVERY_MS);
      }
      return undefined;
    },
    async undo(testbed) {
      if (signal === 'STOP' && (await stateNow(testbed.node)) === 'T') await send(testbed, 'CONT');
    },
  };
}

/** Gives each exited container of a pod the empty cgroup that stays when runc is killed in its `create`. They go with the pod's. */
export function leftCgroups(pod: NamedPod): Fault {
  let paths: string[] = [];
  return {
    kind: 'leave-cgroups',
    target: `pod ${pod.name}`,
    pod: pod.name,
    async apply(testbed) {
      const { containers, cgroups } = await recordInventory(testbed);
      const exited = containers.filter((each) => each.pod.name === pod.name && each.state === 'exited');
      paths = exited.flatMap(({ id, pod: { uid } }) =>
        cgroups.filter((path) => basename(path).replaceAll('_', '-').includes(uid)).map((path) => join(path, id)),
      );
      if (paths.length > 0) await testbed.node.run(['mkdir', ...paths]);
    },
    evidence: () => Promise.resolve(paths.length > 0 ? 'its exited containers have cgroups' : undefined),
    undo: () => Promise.resolve(),
  };
}

/** Each such command of runc or its like waits until the fault is undone. It lands when one is next run. */
export function stalledOciRuntime(command: 'create' | 'start' | 'exec' | 'kill' | 'delete'): Fault {
  return stalled('stall-oci', `the OCI runtime's ${command}`, () => Promise.resolve({ command }));
}

/**
 * Ends the pod network's chain with a plugin that waits until the fault is undone, and then fails an ADD. ADD reaches it after an
 * address has been handed out, and DEL before the address is taken back. It lands when a pod is next started or stopped.
 */
export function stalledNetworkPlugin(): Fault {
  const chain = chained(WAITING_PLUGIN);
  const stall = stalled('stall-cni', 'the last plugin of the pod network', async (node) => {
    const { name } = JSON.parse((await networkInUse(node)).text) as { name: string };
    return { lock: `${WAITING_PLUGIN.ipam.dataDir}/${name}/lock` };
  });
  return {
    ...stall,
    apply: (testbed) => stall.apply(testbed).then(() => chain.apply(testbed)),
    undo: (testbed) => chain.undo(testbed).then(() => stall.undo(testbed)),
  };
}

function stalled(kind: FaultKind, target: string, stallOn: (node: Node) => Promise<Stall>): Fault {
  const id = randomUUID();
  return {
    kind,
    target,
    apply: async ({ node }) => node.stalls.begin(id, await stallOn(node)),
    evidence(testbed, since) {
      const hit = firstEntry(`${target} began to wait`, since, (entry) => entry.kind === 'stall' && entry.id === id);
      return evidenceOf(testbed, hit, SYNC_BACKOFF + WORK);
    },
    undo: ({ node }) => node.stalls.end(id),
  };
}
