import { Inconclusive } from '../errors.ts';
import type { Fault, FaultKind } from '../faults/fault.ts';
import type { Testbed } from '../node/testbed.ts';
import type { SpecResult } from '../judge/results.ts';
import { waitedInVain } from './waiting.ts';

export interface AppliedFault {
  /** Waits for the evidence. Without it the spec is inconclusive. */
  landed(): Promise<void>;
  /** Gives the time at which the undoing began. */
  undo(): Promise<number>;
}

/** Applies a round's faults, and sees to it that each has landed and is undone. */
export class Injector {
  readonly reports: SpecResult['faults'] = [];
  private readonly applied: (AppliedFault & { kind: FaultKind })[] = [];

  constructor(
    private readonly testbed: Testbed,
    private readonly switchedOff: readonly FaultKind[],
  ) {}

  /** For a fault that lands only once the spec has done something more. */
  apply(fault: Fault): Promise<AppliedFault> {
    return this.place(fault, false);
  }

  /** For a fault that waits for a step which may never come. It counts, and excuses its pod, only from when it lands. */
  arm(fault: Fault): Promise<AppliedFault> {
    return this.place(fault, true);
  }

  private async place(fault: Fault, waits: boolean): Promise<AppliedFault> {
    const { testbed } = this;
    const { recording } = testbed;
    const { kind, pod } = fault;
    const name = `${kind}: ${fault.target}`;
    const entry = { kind: 'fault', name, fault: kind, ...(pod && { pod }) } as const;
    const report: SpecResult['faults'][number] = { name, landed: false };
    const off = this.switchedOff.includes(kind);
    const since = recording.now();
    const begin = (at: number): void => {
      this.reports.push(report);
      if (!off) recording.add({ ...entry, stage: 'applied' }, at);
    };
    if (!waits) begin(since);
    if (!off) await fault.apply(testbed);

    const confirm = async (): Promise<void> => {
      const evidence = await fault.evidence(testbed, since);
      if (evidence === undefined && off) throw new Inconclusive(`The fault did not land, as it was switched off: ${name}.`);
      if (evidence === undefined) throw waitedInVain(testbed, since, 'narrow', `The fault did not land: ${name}.`);
      if (waits && undoing) return;
      if (waits) begin(recording.now());
      Object.assign(report, { landed: true, evidence });
      recording.add({ ...entry, stage: 'landed', evidence });
    };
    const revert = async (): Promise<number> => {
      const at = recording.now();
      if (off) return at;
      if (this.reports.includes(report)) recording.add({ ...entry, stage: 'undone' }, at);
      await fault.undo(testbed);
      return at;
    };
    let landing: Promise<void> | undefined;
    let undoing: Promise<number> | undefined;
    const handle = { landed: () => (landing ??= confirm()), undo: () => (undoing ??= revert()) };
    this.applied.push({ ...handle, kind, ...(waits && { landed: () => Promise.resolve() }) });
    return handle;
  }

  /** Applies it and waits until it has landed. */
  async inject(fault: Fault): Promise<AppliedFault> {
    const applied = await this.apply(fault);
    await applied.landed();
    return applied;
  }

  hasApplied(kind: FaultKind): boolean {
    return this.applied.some((fault) => fault.kind === kind);
  }

  async allLanded(): Promise<void> {
    await Promise.all(this.applied.map((fault) => fault.landed()));
  }

  /** In reverse order. It goes on past an error, so that no other fault stays in place, and then throws the first. */
  async undoAll(): Promise<void> {
    const errors: unknown[] = [];
    for (const fault of this.applied.toReversed()) await fault.undo().catch((error: unknown) => errors.push(error));
    if (errors.length > 0) throw errors[0];
  }
}
