// For a spec that may have only the API, where a container's end shows later than it happens.
import type { Deadline } from '../checks/deadline.ts';
import type { Moment } from '../recording/moment.ts';
import { RELIST, STATUS_SYNC } from './periods.ts';
import { appsHaveExited, isTerminal, podMoment } from './pod-moments.ts';
import { worded } from './wording.ts';

export function podEnded(name: string, since: number): Moment {
  const ended = podMoment(name, 'has ended', since, (pod) => pod === undefined || isTerminal(pod) || appsHaveExited(pod));
  return worded(ended, `The API showed pod ${name} as ended`, `The API did not show pod ${name} as ended`);
}

/** The deadline for the API to show what had to happen by this one. */
export function andReported({ ms, why }: Deadline): Deadline {
  return { ms: ms + RELIST + STATUS_SYNC, why: `${why}, and then a relist and a status sync` };
}
