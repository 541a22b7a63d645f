import { entriesOf } from '../recording/recording.ts';
import { DOCS, type Invariant } from './invariant.ts';

export const agentStaysUp: Invariant = {
  holds: 'Neither the kubelet nor the runtime exits unasked',
  source: `${DOCS}/concepts/architecture/#node-components`,
  excuses: 'A kubelet that has yet to come up, or that starts while the runtime is down',
  find({ entries }) {
    const upSince = entriesOf(entries, 'node').find(({ conditions }) => conditions.Ready === 'True')?.t ?? Infinity;
    const runtimeIsDown = (at: number): boolean =>
      entries.findLast(
        (entry) => entry.t < at && (entry.kind === 'start' || entry.kind === 'exit') && entry.service === 'runtime',
      )?.kind === 'exit';
    return entriesOf(entries, 'exit')
      .filter(
        ({ t, service, asked }) =>
          !asked && t > upSince && (service === 'runtime' || (service === 'kubelet' && !runtimeIsDown(t))),
      )
      .map(({ t, service, status }) => ({
        how: `the ${service} exited unasked`,
        at: t,
        seen: `The ${service} exited on its own, with ${status}`,
      }));
  },
};
