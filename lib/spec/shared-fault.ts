import type { AppliedFault } from './injector.ts';

/** Opens when each of its members has come, or has left for good. */
class Barrier {
  readonly opened: Promise<void>;
  private open = (): void => {};

  constructor(private readonly awaited: Set<unknown>) {
    this.opened = new Promise((resolve) => (this.open = resolve));
  }

  pass(member: unknown): void {
    if (this.awaited.delete(member) && this.awaited.size === 0) this.open();
  }
}

/** A fault of a node that several cases share. It is made when all are ready for it, and undone when all are done with it. */
export class SharedFault {
  private readonly before: Barrier;
  private readonly after: Barrier;
  private made?: { landed: Promise<unknown>; undone: Promise<number> };

  constructor(
    private readonly inject: () => Promise<AppliedFault>,
    cases: string[],
  ) {
    this.before = new Barrier(new Set(cases));
    this.after = new Barrier(new Set(cases));
  }

  /** Gives the time at which it was undone. */
  async during(id: string, steps?: () => Promise<unknown>): Promise<number> {
    if (!this.made) {
      const landed = this.before.opened.then(this.inject);
      this.made = { landed, undone: Promise.all([landed, this.after.opened]).then(([applied]) => applied.undo()) };
      this.made.undone.catch(() => {});
    }
    this.before.pass(id);
    await this.made.landed;
    await steps?.();
    this.after.pass(id);
    return this.made.undone;
  }

  leave(id: string): void {
    this.before.pass(id);
    this.after.pass(id);
  }
}
