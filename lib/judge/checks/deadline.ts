import type { Entry } from '../../recording/entry.ts';
import { type Moment, timeOf } from '../../recording/moments/moment.ts';
import { seconds, sentences } from '../../recording/explain.ts';
import { cameAfter, missingAfter } from '../../recording/moments/wording.ts';
import type { CheckOutcome } from './outcome.ts';
import { type Miss, overloadBetween, withSlack } from './load.ts';
import { timeScale } from '../../time-scale.ts';

/** A moment that came within this many times its deadline missed it narrowly. */
const NARROW_MISS = 1.5;
/** One that was watched for in vain for this many times its deadline missed it widely. */
export const WIDE_MISS = 2;

export interface Deadline {
  ms: number;
  /** The grace period and the kubelet's periods that add up to it. */
  why: string;
  /** Go on watching for this long, so that a miss is measured. It does not move the deadline. */
  watchMs?: number;
}

export function stretched(deadline: Deadline): Deadline {
  if (timeScale() === 1) return deadline;
  const { ms, why, watchMs = ms } = deadline;
  return { ms: withSlack(ms), watchMs: withSlack(watchMs), why: `${why}; and ${seconds(withSlack(0))} for the time scale` };
}

/** Judges moments that have been watched for until they came, or until the deadline's watch ran out. */
export function judgeDeadline(entries: readonly Entry[], moments: Moment[], { ms, why, watchMs = ms }: Deadline): CheckOutcome {
  const limit = `within ${seconds(ms)} (${why})`;
  if (moments.length === 0) return { verdict: 'inconclusive', limit, seen: 'There was nothing to wait for' };
  const timed = moments.map((moment) => ({ moment, tookMs: (timeOf(moment, entries) ?? Infinity) - moment.since }));
  const slowest = timed.reduce((worst, next) => (next.tookMs > worst.tookMs ? next : worst));
  const late = timed.filter(({ tookMs }) => tookMs > ms);

  const { moment, tookMs } = slowest;
  const cameAt = Number.isFinite(tookMs) ? moment.since + tookMs : undefined;
  const wait = { what: moment.what, since: moment.since, deadlineMs: ms, cameAt };
  const account =
    cameAt === undefined ? missingAfter(moment, entries, watchMs) : cameAfter(moment, entries, tookMs) + lateness(tookMs - ms);
  const seen = sentences(account, tally(late.length, moments.length));
  if (late.length === 0) return { verdict: 'pass', limit, wait, seen };

  const missOf = (took: number): Miss => {
    if (took <= ms * NARROW_MISS) return 'narrow';
    return Math.min(took, watchMs) >= ms * WIDE_MISS ? 'wide' : 'plain';
  };
  const excuses = late.map(({ moment: { since }, tookMs }) => overloadBetween(entries, since, since + ms, missOf(tookMs)));
  const strained = late.every(
    ({ moment: { since }, tookMs }) => Number.isFinite(tookMs) && overloadBetween(entries, since, since + ms, 'narrow'),
  );
  const missed = { limit, wait, pods: late.flatMap((each) => each.moment.pod ?? []), ...(strained && { strained }) };
  return excuses.every(Boolean)
    ? { ...missed, verdict: 'inconclusive', seen: sentences(seen, `But the machine was overloaded: ${excuses[0]}`) }
    : { ...missed, verdict: 'fail', seen };
}

function lateness(ms: number): string {
  if (ms <= 0) return '';
  return seconds(ms) === seconds(0) ? ', which is just too late' : `, which is ${seconds(ms)} too late`;
}

function tally(late: number, all: number): string | undefined {
  if (all === 1) return undefined;
  if (late === 0) return `That was the ${all === 2 ? 'longer' : 'longest'} of ${all} waits`;
  if (late < all) return `Of ${all} waits, ${late} ran past the deadline`;
  return `${all === 2 ? 'Both' : `All ${all}`} waits ran past the deadline`;
}
