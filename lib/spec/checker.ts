import { setImmediate as nextTurn } from 'node:timers/promises';
import { checkResult, type Finding } from '../checks/finding.ts';
import { stretched } from '../checks/slack.ts';
import type { Scene } from '../node/scene.ts';
import type { CheckResult } from '../results/schema.ts';
import { type Assertions, followAssertions } from './assertions.ts';
import { callerLocation } from './location.ts';
import { findingOf, type Seen } from './seen.ts';
import { watchDeadline } from './watch-deadline.ts';

export { type Seen, watchDeadline };

/** Makes one or more of chai's assertions. */
export type Assert = () => Chai.Assertion | void | Promise<Finding | Finding[] | Chai.Assertion | void>;

export function recordCheck({ recording }: Scene, id: string, { verdict, wait }: Finding): void {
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
    private readonly scene: Scene,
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
        watchDeadline(this.scene, moments, stretched(deadline), this.expectedToFail.includes(id)),
      tooLate: () => this.errors.push(misuse('made an assertion after it had ended. Await what it starts.')),
    });
    if (made.errors.length > 0) {
      // A violation that was seen stands, whatever went wrong after it.
      const partial = findingOf(made);
      if (partial?.verdict === 'fail') this.record(id, partial, location);
      throw made.errors[0];
    }
    const finding = findingOf(made, seen);
    if (!finding) throw misuse(`asserts nothing. Use chai's expect in it, as in ${EXAMPLE}.`);
    const slip = finding.verdict === 'pass' && slipIn(made);
    if (slip) throw misuse(slip);
    this.record(id, finding, location);
    return finding.verdict === 'pass';
  }

  private record(id: string, finding: Finding, location: string | undefined): void {
    this.results.push({
      ...checkResult(id, Object.hasOwn(this.expectations, id) ? this.expectations[id]! : id, finding),
      ...(location && { location }),
    });
    recordCheck(this.scene, id, finding);
    if (finding.strained) this.strained.push(id);
  }
}

const EXAMPLE = '() => expect(restarts).to.equal(0)';

/** A sign that the author meant to test more than the assertions did. */
function slipIn({ returned }: Assertions): string | undefined {
  if (returned === false) return `returns false, but only an assertion can fail a check, as in ${EXAMPLE}.`;
  if (typeof returned === 'function') return `ends in an assertion that is never called. Call it, as in ${EXAMPLE}.`;
  return undefined;
}
