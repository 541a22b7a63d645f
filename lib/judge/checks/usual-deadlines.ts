// Deadlines that many specs share.
import { HOUSEKEEPING, RELIST, STATUS_SYNC, SYNC_BACKOFF, WORK } from '../../recording/periods.ts';
import type { Deadline } from './deadline.ts';

/** For what waits for no period of the kubelet's. */
export const AT_ONCE: Deadline = { ms: WORK, why: '10 s of work' };

/** For the API to show what a container has done. */
export const UNTIL_SHOWN: Deadline = { ms: RELIST + STATUS_SYNC + WORK, why: 'a relist, a status sync, and 10 s of work' };

/** For a deleted pod whose containers exit at once. */
export const UNTIL_REMOVED: Deadline = {
  ms: RELIST + HOUSEKEEPING + STATUS_SYNC + WORK,
  why: 'a relist, housekeeping, a status sync, and 10 s of work',
};

/** For what the kubelet does once a fault has ended. */
export const UNTIL_RETRIED: Deadline = { ms: 1.5 * SYNC_BACKOFF + WORK, why: 'one failed sync, and 10 s of work' };

/** The deadline for the API to show what had to happen by this one. */
export function andReported({ ms, why }: Deadline): Deadline {
  return { ms: ms + RELIST + STATUS_SYNC, why: `${why}, and then a relist and a status sync` };
}
