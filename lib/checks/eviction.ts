import { firstEntry, type Moment } from '../recording/moment.ts';
import { explainPod } from './explain.ts';

/** It goes by the Event, since from 1.27 an evicted pod that exits 0 may be Succeeded, with no reason in its status. */
export function evicted({ name }: { name: string }, since: number): Moment {
  return {
    ...firstEntry(
      `the kubelet evicts pod ${name}`,
      since,
      (entry) => entry.kind === 'event' && entry.object === name && entry.reason === 'Evicted',
    ),
    explain: (entries) => explainPod(entries, name, since),
  };
}
