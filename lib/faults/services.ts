import { WORK } from '../checks/periods.ts';
import type { AgentService } from '../node/node.ts';
import { firstEntry } from '../recording/moment.ts';
import type { Fault, FaultKind } from './fault.ts';

/** Stops it with SIGTERM, and keeps it down until the fault is undone. */
export function stopped(service: AgentService): Fault {
  return serviceDown('stop-service', service, 'SIGTERM');
}

/** The same with SIGKILL, which leaves it no time to tidy up. */
export function killed(service: AgentService): Fault {
  return serviceDown('kill-service', service, 'SIGKILL');
}

function serviceDown(kind: FaultKind, service: AgentService, signal: 'SIGTERM' | 'SIGKILL'): Fault {
  return {
    kind,
    target: `the ${service}`,
    apply: ({ node }) => node.stop(service, signal),
    async evidence({ recording }, since) {
      const exit = firstEntry(
        `the ${service} exited`,
        since,
        (entry) => entry.kind === 'exit' && entry.service === service && entry.asked,
      );
      return (await recording.until(exit, recording.now() - since + WORK)) === undefined ? undefined : exit.what;
    },
    undo: ({ node }) => node.start(service),
  };
}
