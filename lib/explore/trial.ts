import { randomUUID } from 'node:crypto';
import { relative } from 'node:path';
import { range } from 'd3-array';
import type { PreparedAgent } from '../node/provider.ts';
import type { RunFolder } from '../report/store/run-folder.ts';
import { needsOf, type Scenario } from '../scenarios/scenario.ts';
import { meets } from '../spec/needs.ts';
import type { Spec } from '../spec/spec.ts';
import type { BatchResult, Outcome } from './batch.ts';
import { CONFIRMATIONS, type Confirmed, FINDINGS_FOLDER, type Unconfirmed } from './findings.ts';
import { type Offence, suspectedBugsIn } from './known-bugs.ts';
import type { Nodes } from './nodes.ts';
import { controlOf, simplerThan, without } from './shrinking.ts';

export type Symptom = Pick<Offence, 'invariant' | 'how' | 'resembles'>;

/** The scenarios among which one showed a symptom. There are several if it was the node's, and no pod's. */
export interface Suspect {
  scenarios: Scenario[];
  ofNode: boolean;
}

export interface Bench {
  nodes: Pick<Nodes, 'play' | 'playShared' | 'verdictOn'>;
  folder: RunFolder;
  /** `identical` if the agent is the reference. */
  reference?: PreparedAgent | 'identical';
}

const OVERLOADED = 'The machine was too busy for a deadline to be judged.';

export type Ruling = { confirmed: Confirmed } | { unconfirmed: Unconfirmed };

/** Decides whether a suspect is a finding: plays it again, shrinks it, and has it fail three times of three while its control passes. */
export class Trial {
  /** The last reason for which a scenario of this trial could not be played or judged. */
  private trouble?: string;

  constructor(
    private readonly bench: Bench,
    private readonly symptom: Symptom,
    private readonly suspect: Suspect,
  ) {}

  /** With `mustRecur` it is first played again as it is. That takes longer, and saves most of the work if it was a race. */
  async rule({ mustRecur = false } = {}): Promise<Ruling> {
    const { scenarios } = this.suspect;
    const culprit = await this.culpritAmong(scenarios);
    if (!culprit || (mustRecur && !this.staysOpen(await this.replay(culprit))))
      return this.dismissal(culprit ?? scenarios[0]!, 0);
    return this.shrink(culprit);
  }

  private shownIn({ violations }: Pick<Outcome, 'violations'>): Offence | undefined {
    return violations.find(({ invariant, how }) => invariant === this.symptom.invariant && how === this.symptom.how);
  }

  private isUndecided({ undecided }: Outcome): boolean {
    return this.shownIn({ violations: undecided }) !== undefined;
  }

  private staysOpen(outcome: Outcome): boolean {
    return this.shownIn(outcome) !== undefined || this.isUndecided(outcome);
  }

  private async play(...args: Parameters<Nodes['play']>): Promise<BatchResult> {
    const result = await this.bench.nodes.play(...args);
    if (!args[1]?.on) this.trouble = result.trouble ?? this.trouble;
    return result;
  }

  private async replay(scenario: Scenario): Promise<Outcome> {
    const outcome = this.suspect.ofNode
      ? (await this.play([scenario])).outcomes[0]!
      : await this.bench.nodes.playShared(scenario);
    if (outcome.isLost) this.trouble = outcome.missed;
    return outcome;
  }

  private async culpritAmong(scenarios: Scenario[]): Promise<Scenario | undefined> {
    if (scenarios.length === 1) return scenarios[0];
    const thirds = range(3).map((third) => scenarios.filter((_, index) => index % 3 === third));
    const shown = await Promise.all(
      thirds.map(async (part) => {
        const { ofNode = [], outcomes = [] } = part.length > 0 ? await this.play(part) : {};
        return this.shownIn({ violations: [...ofNode, ...outcomes.flatMap(({ violations }) => violations)] });
      }),
    );
    const guilty = thirds.find((_, index) => shown[index]);
    return guilty && this.culpritAmong(guilty);
  }

  private async shrink(scenario: Scenario): Promise<Ruling> {
    const simpler = simplerThan(scenario);
    const [again, ...outcomes] = await Promise.all(
      [scenario, ...simpler.map((each) => each.scenario)].map((each) => this.replay(each)),
    );
    // A simpler scenario that shows the symptom for another cause would lead the trial away from this one.
    const failing = simpler.filter((_, index) => {
      const shown = this.shownIn(outcomes[index]!);
      return shown && shown.resembles === this.symptom.resembles;
    });
    const [first] = failing;
    const isOpen = this.staysOpen(again!);
    if (!first) return isOpen ? this.confirm(scenario) : this.dismissal(scenario, 0);
    // Most often each of these parts is needless whatever becomes of the others.
    const simplest = without(
      scenario,
      failing.map(({ part }) => part),
    );
    const ruling = simplest && (await this.confirm(simplest));
    if (ruling && ('confirmed' in ruling || ruling.unconfirmed.failures > 0)) return ruling;
    if (failing.length > 1) return this.shrink(first.scenario);
    return isOpen ? this.confirm(scenario) : ruling!;
  }

  private async confirm(scenario: Scenario): Promise<Ruling> {
    const { folder } = this.bench;
    const control = controlOf(scenario);
    const { invariant, how } = this.symptom;
    const path = `${FINDINGS_FOLDER}/${invariant}-${randomUUID().slice(0, 8)}`;
    const [ofControl, results] = await Promise.all([
      control && this.replay(control),
      Promise.all(
        range(CONFIRMATIONS).map((index) =>
          this.play([scenario], index === 0 ? { saving: { folder, path, invariant, how } } : {}),
        ),
      ),
    ]);
    if (ofControl && this.shownIn(ofControl)) return this.shrink(control!);
    const alone = results.map(({ outcomes }) => outcomes[0]!);
    const shown = alone.flatMap((outcome) => this.shownIn(outcome) ?? []);
    if (shown.length < CONFIRMATIONS) {
      if (alone.every((outcome) => this.staysOpen(outcome))) this.trouble = OVERLOADED;
      return this.dismissal(scenario, shown.length);
    }
    this.trouble = ofControl && this.isUndecided(ofControl) ? OVERLOADED : ofControl?.missed;
    if (this.trouble !== undefined) return this.dismissal(scenario, shown.length);

    const { traces, logFiles } = results[0]!.saved!;
    const suspected = await suspectedBugsIn(traces, shown[0]!);
    const [known, reference] = await Promise.all([this.firstNotPassed(suspected, path), this.onReference(scenario)]);
    return {
      confirmed: {
        invariant,
        how,
        seen: shown[0]!.seen,
        scenario,
        control,
        knownSpec: known?.spec.id,
        upstream: known?.spec.upstream,
        ...(known && !known.isExcused && { counts: true }),
        reference,
        recording: `${path}/recording.jsonl`,
        logs: logFiles.map((file) => relative(folder.dir, file)),
      },
    };
  }

  /** An agent that passes a spec does not have its bug, however alike the signs are. */
  private async firstNotPassed(specs: Spec[], path: string): Promise<{ spec: Spec; isExcused: boolean } | undefined> {
    const { nodes, folder } = this.bench;
    for (const spec of specs) {
      const verdict = await nodes.verdictOn(spec, folder, `${path}/${spec.id}`);
      if (verdict !== 'pass') return { spec, isExcused: verdict === 'known' };
    }
    return undefined;
  }

  private async onReference(scenario: Scenario): Promise<Confirmed['reference']> {
    const { reference } = this.bench;
    if (reference === undefined) return undefined;
    if (reference === 'identical') return 'has it';
    if (!needsOf(scenario).every((need) => meets(reference, need))) return 'undetermined';
    const results = await Promise.all(range(CONFIRMATIONS).map(() => this.play([scenario], { on: reference })));
    const outcomes = results.map((result) => result.outcomes[0]!);
    if (outcomes.some((outcome) => this.shownIn(outcome))) return 'has it';
    const isClean = (outcome: Outcome): boolean => outcome.missed === undefined && !outcome.stuck && !this.isUndecided(outcome);
    return outcomes.every(isClean) ? 'does not have it' : 'undetermined';
  }

  private dismissal(scenario: Scenario, failures: number): Ruling {
    const { invariant, how } = this.symptom;
    return { unconfirmed: { invariant, how, scenario, failures, untried: this.trouble } };
  }
}
