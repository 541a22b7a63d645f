import { nodeCondition } from '../recording/moments/node-moments.ts';
import { STATUS_SYNC, WORK } from '../recording/periods.ts';
import type { Setup } from '../node/provider.ts';
import { recordInventory, type Testbed } from '../node/testbed.ts';
import { firstEntry } from '../recording/moments/moment.ts';
import { entriesOf } from '../recording/recording.ts';
import { evidenceOf, type Fault } from './fault.ts';

/** The node loses its processes, its pods' mounts and the runtime's part of /run, and keeps its disk. Undoing it boots the node. */
export function powerOff(): Fault {
  return {
    kind: 'power-off',
    target: 'the node',
    async apply(testbed) {
      for (const { id } of (await recordInventory(testbed)).sandboxes) testbed.recording.add({ kind: 'sandbox-forgotten', id });
      await testbed.node.power.off();
    },
    evidence(testbed, since) {
      const off = firstEntry('no process or mount of a pod was left', since, (entry) => entry.kind === 'power-off');
      return evidenceOf(testbed, off, WORK);
    },
    async undo({ node }) {
      await node.start('runtime');
      await node.start('kubelet');
    },
  };
}

const SHUTDOWN_MS = 30_000;

/** The settings under which the kubelet listens for `announcedShutdown`. Ordinary pods get 20 s, and critical ones 10 s more. */
export const GRACEFUL_SHUTDOWN: Setup = {
  kubelet: {
    shutdownGracePeriod: `${SHUTDOWN_MS}ms`,
    shutdownGracePeriodCriticalPods: '10s',
    shutdownGracePeriodByPodPriority: [],
  },
};

/** logind announces a shutdown. The node does not then go down, and undoing the fault calls the shutdown off. */
export function announcedShutdown(): Fault {
  const reached = (testbed: Testbed, stage: string, since: number): Promise<string | undefined> => {
    const told = firstEntry(
      'logind told the kubelet of a shutdown',
      since,
      (entry) => entry.kind === 'logind' && entry.stage === stage,
    );
    return evidenceOf(testbed, told, WORK);
  };
  return {
    kind: 'shutdown',
    target: 'the node',
    async apply(testbed) {
      const lastStart = entriesOf(testbed.recording.entries, 'start').findLast(({ service }) => service === 'kubelet');
      await reached(testbed, 'listening', lastStart?.t ?? 0);
      await testbed.node.power.announce(true);
    },
    evidence: (testbed, since) => reached(testbed, 'announced', since),
    async undo(testbed) {
      // The kubelet hears that it is off only when it has stopped every pod, and rejects new ones until then.
      await evidenceOf(testbed, nodeCondition('Ready', 'False', testbed.recording.now()), STATUS_SYNC);
      await testbed.node.power.announce(false);
      await evidenceOf(testbed, nodeCondition('Ready', 'True', testbed.recording.now()), SHUTDOWN_MS + STATUS_SYNC);
    },
  };
}
