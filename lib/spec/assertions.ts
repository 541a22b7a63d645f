// Follows the assertions that chai makes while a check runs, and adds `happenWithin` to them.
import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { inspect } from 'node:util';
import { Assertion, config, util } from 'chai';
import type { Deadline } from '../judge/checks/deadline.ts';
import { type CheckOutcome, worstOf } from '../judge/checks/outcome.ts';
import { messageOf } from '../errors.ts';
import type { Moment } from '../recording/moments/moment.ts';
import { sentences } from '../recording/explain.ts';

declare global {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- chai's own way to add an assertion
  namespace Chai {
    interface Assertion {
      /** For a moment or a list of them, inside a spec's `check`. A miss fails the check, and does not throw. */
      happenWithin(deadline: Deadline): Promise<CheckOutcome>;
    }
  }
}

/** What a check's function did. */
export interface Assertions {
  /** Of its plain assertions, the first that failed, or else the last. */
  plain?: CheckOutcome;
  deadlines: CheckOutcome[];
  returned?: unknown;
  /** What was thrown, other than by an assertion that failed. */
  errors: unknown[];
}

interface Hooks {
  watch(moments: Moment[], deadline: Deadline): Promise<CheckOutcome>;
  /** An assertion was made after the check had ended. */
  tooLate(): void;
}

interface Tally extends Hooks {
  made: Assertions;
  watches: Promise<CheckOutcome>[];
  ended: boolean;
}

const currentTally = new AsyncLocalStorage<Tally>();

/** Runs a check's function, and waits for each deadline that it began, whether or not it waited for that itself. */
export async function followAssertions(assert: () => unknown, hooks: Hooks): Promise<Assertions> {
  const made: Assertions = { deadlines: [], errors: [] };
  const tally: Tally = { ...hooks, made, watches: [], ended: false };
  try {
    // chai's proxy lets `then` through, so an assertion can be awaited.
    made.returned = await currentTally.run(tally, assert);
  } catch (error) {
    if (isAssertionError(error)) noteFailure(made, error);
    else made.errors.push(error);
  }
  for (const watch of tally.watches) {
    made.deadlines.push(await watch);
    // Whatever waited for this deadline may begin another.
    await nextTurn();
  }
  tally.ended = true;
  return made;
}

/** Counts an outcome for the check that is running, as if `happenWithin` had given it. */
export function noteOutcome(outcome: CheckOutcome): void {
  currentTally.getStore()?.made.deadlines.push(outcome);
}

/** By name, since chai and node:assert each have a class of their own. */
export function isAssertionError(error: unknown): error is Error {
  return error instanceof Error && error.name === 'AssertionError';
}

function noteFailure(made: Assertions, error: unknown): void {
  // node:assert spreads its message over several lines.
  if (made.plain?.verdict !== 'fail') made.plain = { verdict: 'fail', seen: messageOf(error).replace(/\s*\n\s*/g, ' ') };
}

function noteSuccess(made: Assertions, assertion: object): void {
  if (made.plain?.verdict === 'fail') return;
  const subject = inspect(util.flag(assertion, 'object'), { breakLength: Infinity, compact: true });
  const label = util.flag(assertion, 'message') as string | undefined;
  made.plain = { verdict: 'pass', seen: label ? `${label}: ${subject}` : subject };
}

/** For `not.include({ a, b })`, chai tries each property with an inner assertion, and catches those that fail. */
function isChaisOwnTrial(assertion: object): boolean {
  return Boolean(util.flag(assertion, 'negate') && util.flag(assertion, 'lockSsfi'));
}

// A report should list what was seen, not say `[ Array(3) ]`.
config.truncateThreshold = 400;

// Every assertion of chai's ends in this method, and a chain that asserts nothing never reaches it.
const prototype = Assertion.prototype as { assert: (this: object, ...args: unknown[]) => void };
const chaiAssert = prototype.assert;
prototype.assert = function (...args): void {
  const tally = currentTally.getStore();
  if (tally?.ended) tally.tooLate();
  if (!tally || tally.ended) return chaiAssert.apply(this, args);
  try {
    chaiAssert.apply(this, args);
  } catch (error) {
    // Noted here, so that a `catch` in the spec cannot turn a violation into a pass.
    if (!isChaisOwnTrial(this)) noteFailure(tally.made, error);
    throw error;
  }
  noteSuccess(tally.made, this);
};

// Its promise never rejects: a spec that drops it, or drops a promise made from it, would bring the process down.
Assertion.addMethod('happenWithin', function (this: Chai.AssertionStatic, deadline: Deadline): Promise<CheckOutcome> {
  const tally = currentTally.getStore();
  if (!tally) throw new Error('happenWithin can be used only inside a check.');
  if (util.flag(this, 'negate')) throw new Error('happenWithin cannot be negated. Wait for the moment that should come instead.');
  if (tally.ended) {
    tally.tooLate();
    return Promise.resolve({ verdict: 'inconclusive', seen: 'The check had already ended' });
  }
  const watch = tally
    .watch([util.flag(this, 'object') as Moment | Moment[]].flat(), deadline)
    .catch((error: unknown): CheckOutcome => {
      tally.made.errors.push(error);
      return { verdict: 'inconclusive', seen: messageOf(error) };
    });
  tally.watches.push(watch);
  return watch;
});

/** A sentence, or several. */
type Text = string | readonly string[];
type Words = Text | { pass: Text; fail: Text };

/** What a check saw, in the spec's own words: one text for either outcome, or one for each. A function is called afterwards. */
export type Seen = Words | (() => Words);

/** The spec's words stand in for chai's. A deadline still gives its own account, which has the times. */
export function outcomeOfCheck({ plain, deadlines }: Assertions, seen: Seen = ''): CheckOutcome | undefined {
  const all = [...(plain ? [plain] : []), ...deadlines];
  if (all.length === 0) return undefined;
  const outcome = worstOf(all);
  const told = outcome.verdict === 'inconclusive' ? '' : textOf(typeof seen === 'function' ? seen() : seen, outcome.verdict);
  if (!told) return outcome;
  const timed = deadlines.filter(({ verdict }) => outcome.verdict === 'pass' || verdict !== 'pass');
  return { ...outcome, seen: sentences(told, ...timed.map((deadline) => deadline.seen)) };
}

function textOf(words: Words, verdict: 'pass' | 'fail'): string {
  const text = typeof words === 'object' && verdict in words ? (words as Record<typeof verdict, Text>)[verdict] : words;
  // Nothing checks the types of a user's file, and it may give words for one outcome only.
  return sentences(...[text].flat().filter((part) => typeof part === 'string'));
}
