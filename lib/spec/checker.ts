import { setImmediate as nextTurn } from 'node:timers/promises';
import { checkResult, type CheckOutcome } from '../judge/checks/outcome.ts';
import { stretched } from '../judge/checks/deadline.ts';
import type { Testbed } from '../node/testbed.ts';
import type { CheckResult } from '../judge/results.ts';
import { type Assertions, followAssertions, outcomeOfCheck, type Seen } from './assertions.ts';
import { callerLocation } from './location.ts';
import { watchDeadline } from './waiting.ts';

/** Makes one or more of chai's assertions. */
export type Assert = () => Chai.Assertion | void | Promise<CheckOutcome | CheckOutcome[] | Chai.Assertion | void>;

export function recordCheck({ recording }: Testbed, id: string, { verdict, wait }: CheckOutcome): void {
  recording.add({ kind: 'check', id, verdict, wait });
}

/** Runs a round's named checks. A violation is noted and the spec goes on, so that one run tells all that is wrong. */
export class Checker {
  readonly results: CheckResult[] = [];
  /** The checks that were only late, on a busy machine. */
  readonly strained: string[] = [];
  private readonly begun: Promise<unknown>[] = [];
  private readonly errors: unknown[] = [];

  constructor(
    private readonly testbed: Testbed,
    private readonly expectations: Record<string, string>,
    private readonly expectedToFail: readonly string[] = [],
  ) {}

  /** Whether it held. */
  check(id: string, assert: Assert, seen?: Seen): Promise<boolean> {
    const held = this.run(id, assert, seen, callerLocation());
    this.begun.push(held.catch((error: unknown) => this.errors.push(error)));
    return held;
  }

  /** Waits for the checks that the spec did not wait for. Throws the first error of any check, even one that the spec caught. */
  async settled(): Promise<void> {
    for (const check of this.begun) {
      await check;
      // Whatever waited for this check may begin another.
      await nextTurn();
    }
    if (this.errors.length > 0) throw this.errors[0];
  }

  get unrun(): string[] {
    return Object.keys(this.expectations).filter((id) => !this.results.some((result) => result.id === id));
  }

  private async run(id: string, assert: Assert, seen: Seen | undefined, location: string | undefined): Promise<boolean> {
    const misuse = (problem: string): Error => new Error(`The check "${id}"${location ? ` at ${location}` : ''} ${problem}`);
    if (Object.keys(this.expectations).length > 0 && !Object.hasOwn(this.expectations, id))
      throw new Error(`The spec does not declare the check "${id}"${location ? `, which it makes at ${location}` : ''}.`);
    if (typeof assert !== 'function') throw misuse(`needs a function, as in ${EXAMPLE}.`);

    const made = await followAssertions(assert, {
      watch: async (moments, deadline) =>
        watchDeadline(this.testbed, moments, stretched(deadline), this.expectedToFail.includes(id)),
      tooLate: () => this.errors.push(misuse('made an assertion after it had ended. Await what it starts.')),
    });
    if (made.errors.length > 0) {
      // A violation that was seen stands, whatever went wrong after it.
      const partial = outcomeOfCheck(made);
      if (partial?.verdict === 'fail') this.record(id, partial, location);
      throw made.errors[0];
    }
    const outcome = outcomeOfCheck(made, seen);
    if (!outcome) throw misuse(`asserts nothing. Use chai's expect in it, as in ${EXAMPLE}.`);
    const slip = outcome.verdict === 'pass' && slipIn(made);
    if (slip) throw misuse(slip);
    this.record(id, outcome, location);
    return outcome.verdict === 'pass';
  }

  private record(id: string, outcome: CheckOutcome, location: string | undefined): void {
    this.results.push({
      ...checkResult(id, Object.hasOwn(this.expectations, id) ? this.expectations[id]! : id, outcome),
      ...(location && { location }),
    });
    recordCheck(this.testbed, id, outcome);
    if (outcome.strained) this.strained.push(id);
  }
}

const EXAMPLE = '() => expect(restarts).to.equal(0)';

/** A sign that the author meant to test more than the assertions did. */
function slipIn({ returned }: Assertions): string | undefined {
  if (returned === false) return `returns false, but only an assertion can fail a check, as in ${EXAMPLE}.`;
  if (typeof returned === 'function') return `ends in an assertion that is never called. Call it, as in ${EXAMPLE}.`;
  return undefined;
}
