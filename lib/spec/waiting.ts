import { setTimeout as sleep } from 'node:timers/promises';
import { missingAfter } from '../recording/moments/wording.ts';
import { type Miss, overloadBetween, withSlack } from '../judge/checks/load.ts';
import { Inconclusive, Stalled } from '../errors.ts';
import { type Moment, timeOf } from '../recording/moments/moment.ts';
import { awaitMoment, type Testbed } from '../node/testbed.ts';
import { type Deadline, judgeDeadline, WIDE_MISS } from '../judge/checks/deadline.ts';
import type { CheckOutcome } from '../judge/checks/outcome.ts';
import { CONTAINER_GC, WORK } from '../recording/periods.ts';
import { entriesOf } from '../recording/recording.ts';

/** Generous, since a premise is not judged, and quick agents do not wait it out. */
const PREMISE_PATIENCE_MS = 90_000;

/** Waits for something that the spec takes for granted. If it does not come there is nothing to judge. */
export async function given(testbed: Testbed, moment: Moment, patienceMs = PREMISE_PATIENCE_MS): Promise<number> {
  const at = await awaitMoment(testbed, moment, withSlack(patienceMs));
  if (at !== undefined) return at;
  const missing = missingAfter(moment, testbed.recording.entries, withSlack(patienceMs));
  throw waitedInVain(testbed, moment.since, 'plain', `The spec could not be set up. ${missing}.`);
}

export function waitedInVain({ recording }: Testbed, since: number, miss: Miss, message: string): Inconclusive {
  const overload = overloadBetween(recording.entries, since, recording.now(), miss);
  return overload ? new Inconclusive(`${message} The machine was overloaded: ${overload}.`) : new Stalled(message);
}

const CANARY_PATIENCE_MS = 10_000;

/**
 * Waits for the moments and judges them. On a busy machine it goes on past the deadline, to tell a late moment from one
 * that never comes. A failure that was expected needs no excuse, and is spared that wait.
 */
export async function watchDeadline(
  testbed: Testbed,
  moments: Moment[],
  deadline: Deadline,
  expectedToFail = false,
): Promise<CheckOutcome> {
  const outcome = await watchOnce(testbed, moments, deadline);
  if (outcome.verdict === 'pass' || (expectedToFail && outcome.verdict === 'fail')) return outcome;

  const { entries } = testbed.recording;
  const watchMs = deadline.ms * WIDE_MISS;
  const mayBeLate = (moment: Moment): boolean =>
    timeOf(moment, entries) === undefined &&
    overloadBetween(entries, moment.since, moment.since + deadline.ms, 'narrow') !== undefined;
  if ((deadline.watchMs ?? 0) >= watchMs || !moments.some(mayBeLate)) return outcome;

  const later = await watchOnce(testbed, moments, { ...deadline, watchMs });
  // An entry may arrive long after the time that it bears.
  return later.verdict === 'pass' ? outcome : later;
}

async function watchOnce(testbed: Testbed, moments: Moment[], deadline: Deadline): Promise<CheckOutcome> {
  const times = await Promise.all(moments.map((moment) => awaitMoment(testbed, moment, deadline.watchMs ?? deadline.ms)));
  if (times.some((at, index) => at === undefined || at - moments[index]!.since > deadline.ms)) await nextCanaryReading(testbed);
  return judgeDeadline(testbed.recording.entries, moments, deadline);
}

/** A stall that made the deadline pass unseen is recorded only as it ends, along with the events that it held up. */
async function nextCanaryReading({ recording }: Testbed): Promise<void> {
  const since = recording.now();
  await recording.until(
    { what: 'the canary answers', since, track: () => (entry) => entry.kind === 'load' && entry.t >= since },
    CANARY_PATIENCE_MS,
  );
}

const LOG_LINKS = '/var/log/containers';
const BAIT = `bait_podproof_bait-${'0'.repeat(64)}.log`;
const LOOK_EVERY_MS = 500;

/** Returns at a time when the kubelet's next container garbage collection is at least `ms` away. */
export async function untilGcIsAtLeast(testbed: Testbed, ms: number): Promise<void> {
  const { node, recording } = testbed;
  const started = entriesOf(recording.entries, 'start').findLast(({ service }) => service === 'kubelet');
  // The first pass is made as the kubelet starts, so it is over by the time that a pod runs.
  if (started && started.t + CONTAINER_GC - recording.now() >= ms) return;

  // A pass makes no CRI call of its own kind, but it does remove log links that lead nowhere.
  await node.run(['ln', '-s', '/nowhere', `${LOG_LINKS}/${BAIT}`]);
  const givesUpAt = recording.now() + CONTAINER_GC + withSlack(WORK);
  while ((await node.run(['ls', LOG_LINKS])).includes(BAIT)) {
    if (recording.now() > givesUpAt)
      throw new Inconclusive('The kubelet made no container garbage collection pass within its period.');
    await sleep(LOOK_EVERY_MS, undefined, { signal: recording.signal });
  }
}

/** Longer than a relist and the status that follows it. */
const REST_MS = 1500;
const LONGEST_REST_MS = 6000;

/** Waits until the API has shown nothing new of any pod for a while, and gives the time. A pod that never rests is not waited for. */
export async function untilPodsRest({ recording }: Testbed): Promise<number> {
  const givesUpAt = recording.now() + LONGEST_REST_MS;
  for (;;) {
    const lastAt = recording.entries.findLast(({ kind }) => kind === 'pod' || kind === 'request')?.t ?? 0;
    const left = Math.min(lastAt + REST_MS, givesUpAt) - recording.now();
    if (left <= 0) return recording.now();
    await sleep(left, undefined, { signal: recording.signal });
  }
}
