import { groups } from 'd3-array';
import { outages } from '../../recording/history/spans.ts';
import { times, whenIn } from '../../recording/explain.ts';
import { WORK } from '../../recording/periods.ts';
import { entriesOf } from '../../recording/recording.ts';
import { DOCS, type Invariant } from './invariant.ts';

export const agentStaysUp: Invariant = {
  holds: 'Neither the kubelet nor the runtime exits unasked',
  source: `${DOCS}/concepts/architecture/#node-components`,
  excuses: 'A node that has yet to be Ready. A kubelet that is still starting while the runtime is down',
  find({ entries }) {
    const upSince = entriesOf(entries, 'node').find(({ conditions }) => conditions.Ready === 'True')?.t ?? Infinity;
    const runtimeDown = outages(entries.filter((entry) => 'service' in entry && entry.service === 'runtime'));
    const lackedRuntime = (at: number): boolean => {
      const startedAt = entriesOf(entries, 'start').findLast(({ t, service }) => service === 'kubelet' && t < at)?.t ?? -Infinity;
      return runtimeDown.some(({ from, to }) => from < at && at < to && startedAt > from - WORK);
    };
    const exits = entriesOf(entries, 'exit').filter(
      ({ t, service, asked }) => !asked && t > upSince && (service === 'runtime' || (service === 'kubelet' && !lackedRuntime(t))),
    );
    return groups(exits, ({ service }) => service).map(([service, all]) => {
      const { t, status } = all[0]!;
      const when = `${all.length > 1 ? 'first ' : ''}${whenIn(entries, t)}, with ${status}`;
      return {
        how: `the ${service} exited unasked`,
        at: t,
        seen: `The ${service} exited on its own ${times(all.length)}, ${when}`,
        ...(service === 'kubelet' && { check: 'kubelet-stays-up' }),
      };
    });
  },
};
