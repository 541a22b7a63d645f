import { WORK } from '../recording/periods.ts';
import type { AgentService, KubeletChange } from '../node/node.ts';
import type { Testbed } from '../node/testbed.ts';
import type { Plugin } from '../recording/entry.ts';
import { firstEntry } from '../recording/moments/moment.ts';
import { evidenceOf, type Fault, type FaultKind } from './fault.ts';

/** Stops it with SIGTERM, and keeps it down until the fault is undone. */
export function stopped(service: AgentService): Fault {
  return serviceDown('stop-service', service, 'SIGTERM');
}

/** The same with SIGKILL, which leaves it no time to tidy up. */
export function killed(service: AgentService): Fault {
  return serviceDown('kill-service', service, 'SIGKILL');
}

/** Kills it and starts it again at once, as systemd does after a crash. */
export function restarted(service: AgentService): Fault {
  const fault = killed(service);
  return { ...fault, apply: (testbed) => fault.apply(testbed).then(() => fault.undo(testbed)) };
}

function serviceDown(kind: FaultKind, service: AgentService, signal: 'SIGTERM' | 'SIGKILL'): Fault {
  return {
    kind,
    target: `the ${service}`,
    apply: ({ node }) => node.stop(service, signal),
    evidence(testbed, since) {
      const exit = firstEntry(
        `the ${service} exited`,
        since,
        (entry) => entry.kind === 'exit' && entry.service === service && entry.asked,
      );
      return evidenceOf(testbed, exit, WORK);
    },
    undo: ({ node }) => node.start(service),
  };
}

/** Stops one of podproof's plugins, whose socket goes with it, until the fault is undone. */
export function stoppedPlugin(plugin: Plugin): Fault {
  return {
    kind: 'stop-plugin',
    target: `the ${plugin}`,
    apply: ({ node }) => node.plugins.stop(plugin),
    evidence(testbed, since) {
      const end = firstEntry(
        `the ${plugin} stopped`,
        since,
        (entry) => entry.kind === 'plugin' && entry.plugin === plugin && !entry.running,
      );
      return evidenceOf(testbed, end, WORK);
    },
    undo: ({ node }) => node.plugins.start(plugin),
  };
}

/** Restarts the kubelet with these fields of its KubeletConfiguration. Undoing it restarts the kubelet as it was. */
export function reconfiguredKubelet(fields: Record<string, unknown>): Fault {
  return restartedWith({ fields }, `the kubelet's ${Object.keys(fields).join(', ')}`);
}

/** Takes no memory. It restarts the kubelet with a soft threshold that any machine is past, and with these other fields. */
export function memoryPressure(graceSeconds: number, fields: Record<string, unknown> = {}): Fault {
  const soft = {
    evictionSoft: { 'memory.available': '99.99%' },
    evictionSoftGracePeriod: { 'memory.available': `${graceSeconds}s` },
  };
  return { ...restartedWith({ fields: { ...soft, ...fields } }, "the kubelet's threshold"), kind: 'memory-pressure' };
}

/** Restarts the kubelet as another program, at this path of the node, with the same flags. */
export function replacedKubelet(program: string): Fault {
  return restartedWith({ program }, `the kubelet, by ${program}`);
}

/** Restarts the runtime and the kubelet as the new programs of an upgrade, as a package manager does. They stay so. */
export function upgradedInPlace(): Fault {
  return {
    ...restartedWith({}, 'the kubelet and the runtime'),
    kind: 'upgrade',
    async apply({ node }) {
      await node.upgrade!();
      for (const service of ['runtime', 'kubelet'] as const) await node.stop(service, 'SIGTERM').then(() => node.start(service));
    },
    undo: () => Promise.resolve(),
  };
}

function restartedWith(change: KubeletChange, target: string): Fault {
  const restart = async ({ node }: Testbed, next: KubeletChange): Promise<void> => {
    await node.stop('kubelet', 'SIGTERM');
    await node.changeKubelet(next);
    await node.start('kubelet');
  };
  return {
    kind: 'change-kubelet',
    target,
    apply: (testbed) => restart(testbed, change),
    evidence(testbed, since) {
      const start = firstEntry(
        'the kubelet started anew',
        since,
        (entry) => entry.kind === 'start' && entry.service === 'kubelet',
      );
      return evidenceOf(testbed, start, WORK);
    },
    undo: (testbed) => restart(testbed, {}),
  };
}
