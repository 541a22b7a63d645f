import { Inconclusive } from '../errors.ts';
import type { FaultKind } from '../faults/fault.ts';
import { historyOf } from '../recording/history/history.ts';
import { standingCheck, undecidedIn, type Violation, violationsIn } from '../judge/invariants/invariants.ts';
import { unstopped } from '../recording/explain.ts';
import type { ClusterAccess, PreparedAgent } from '../node/provider.ts';
import type { Testbed } from '../node/testbed.ts';
import { type Moment, timeOf } from '../recording/moments/moment.ts';
import type { CheckResult } from '../judge/results.ts';
import type { Observations } from '../judge/verdict/inputs.ts';
import { Checker } from '../spec/checker.ts';
import type { SpecContext } from '../spec/context.ts';
import { EndOfRound } from './end-of-round.ts';
import { type Made, makersFor, toolsFor } from '../spec/tools.ts';
import { withoutExit } from './exit-guard.ts';
import { meets } from '../spec/needs.ts';
import type { Spec } from '../spec/spec.ts';
import { accountsOf } from '../judge/changes/accounts.ts';
import { untilPodsRest } from '../spec/waiting.ts';

interface Conditions {
  prepared: PreparedAgent;
  control: boolean;
  accounts: boolean;
  switchedOff: readonly FaultKind[];
  /** Check the node at the end after any failure, and not only after a known one. */
  thorough: boolean;
}

/** One playing of a spec's body on a cluster that is up, with the standing checks after it. */
export class SpecExecution {
  private readonly made: Made;
  private readonly checker: Checker;
  private readonly end: EndOfRound;
  private readonly mayFail: string[];
  private readonly sampled = new Map<string, Moment[]>();
  private readonly excuses = new Map<string, string>();
  private readonly notes: string[] = [];
  private unreached?: string[];
  private skipsEnd = false;
  private settledAt?: number;

  constructor(
    private readonly spec: Spec,
    private readonly testbed: Testbed,
    private readonly access: ClusterAccess,
    private readonly conditions: Conditions,
  ) {
    this.made = makersFor(testbed, access, conditions.switchedOff);
    const { known = [] } = spec;
    this.mayFail = [...known, ...(spec.relative ?? [])];
    this.checker = new Checker(testbed, spec.checks, known);
    this.end = new EndOfRound(testbed, this.made, !conditions.prepared.inUse);
  }

  async play(): Promise<void> {
    await withoutExit(() => this.spec.body(this.context()), this.testbed.recording);
    if (this.spec.ofSearch) {
      if (this.conditions.accounts) this.settledAt = this.testbed.recording.now();
      return;
    }
    await this.checker.settled();
    await this.made.faults.allLanded();
    this.unreached = this.checker.unrun;
    const { entries } = this.testbed.recording;
    const hasActed = entries.some(({ kind }) => kind === 'request' || kind === 'fault' || kind === 'check');
    if (!hasActed && this.unreached.length === 0) throw new Inconclusive('The spec made no pod, fault or check.');

    if (this.conditions.accounts) this.settledAt = await untilPodsRest(this.testbed);
    const standing = this.standingChecks(violationsIn(historyOf(entries)));
    const unmet = [...this.checker.results, ...standing].filter(({ verdict }) => verdict !== 'pass');
    // A node that has failed already keeps its faults and its pods, for whoever looks at it.
    this.skipsEnd = !this.conditions.thorough && unmet.some(({ id }) => !this.mayFail.includes(id));
    if (this.skipsEnd) return;

    if (this.conditions.prepared.inUse)
      this.notes.push("The kubelet's exits and what pods leave behind cannot be seen through the API, and were not checked.");
    const excused = this.checker.results.some(({ verdict }) => verdict !== 'pass') ? [...this.excuses] : [];
    for (const [pod, why] of excused) this.notes.push(`Pod ${pod} is left out of the checks at the end. ${unstopped(why)}.`);
    await this.end.play(
      excused.map(([pod]) => pod),
      this.spec.ofCases,
    );
  }

  /** All that was seen so far, which is still worth reporting when `play` threw. */
  observations(): Observations {
    const { entries } = this.testbed.recording;
    const history = historyOf(entries);
    const violations = violationsIn(history);
    const counts = ({ late }: Violation): boolean => !late || !this.spec.timesLoad;
    const [broken, undecided] = [violations.filter(counts), undecidedIn(history, violations).filter(counts)];
    const invariants = this.standingChecks(broken);
    const timed = [...this.sampled].map(([name, moments]) => {
      const took = moments.map((moment) => Math.round((timeOf(moment, entries) ?? NaN) - moment.since));
      return { name, came: took.filter(Number.isFinite), count: moments.length };
    });
    return {
      checks: [...this.checker.results, ...invariants, ...this.end.results],
      standing: [...invariants.map(({ id }) => id), ...(this.skipsEnd ? [] : this.end.owed)],
      unreached: this.unreached,
      strained: [...this.checker.strained, ...this.end.strained, ...undecided.map(({ invariant }) => invariant)],
      broken,
      undecided,
      excused: [...this.excuses.keys()],
      accounts: this.settledAt === undefined ? undefined : accountsOf(history, this.settledAt, this.spec.ofCases ?? false),
      samples: Object.fromEntries(timed.map(({ name, came }) => [name, came])),
      partialSamples: timed.filter(({ came, count }) => came.length < count).map(({ name }) => name),
      notes: [...this.notes],
      faults: this.made.faults.reports,
    };
  }

  private standingChecks(violations: Violation[]): CheckResult[] {
    const ofKubelet = this.conditions.prepared.inUse ? [] : [standingCheck('kubelet-stays-up', violations)];
    return [...ofKubelet, standingCheck('terminal-phase-stays', violations)];
  }

  private context(): SpecContext {
    const { testbed, sampled } = this;
    return {
      ...toolsFor(testbed, this.access, this.made),
      control: this.conditions.control,
      setup: this.spec.setup ?? {},
      has: (need) => meets(this.conditions.prepared, need, this.spec.setup),
      check: (id, assert, seen) => this.checker.check(id, assert, seen),
      sample: (name, moments) => {
        if (this.spec.sharesCluster)
          throw new Error("A spec that shares a cluster cannot be timed: its neighbours' work would count.");
        sampled.set(name, [...(sampled.get(name) ?? []), ...[moments].flat()]);
      },
      excuse: ({ name }, why) => void this.excuses.set(name, why),
      note: (text) => void this.notes.push(text),
    };
  }
}
