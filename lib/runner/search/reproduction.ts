import { range } from 'd3-array';
import type { Violation } from '../../judge/invariants/invariants.ts';
import type { PreparedAgent } from '../../node/provider.ts';
import { needsOf, type Scenario } from '../../spec/scenarios/scenario.ts';
import { meets } from '../../spec/needs.ts';
import type { Cause } from '../../judge/verdict/inputs.ts';
import type { BatchResult, Outcome, Symptom } from './batch.ts';
import { CONFIRMATIONS, type Confirmed, type Unconfirmed } from '../../report/search/findings.ts';
import type { Nodes } from './nodes.ts';
import { controlOf, simplerThan, without } from './shrinking.ts';

/** The scenarios among which one showed a symptom. There are several if it was the node's, and no pod's. */
export interface Suspect {
  scenarios: Scenario[];
  ofNode: boolean;
}

const OVERLOADED = 'The machine was too busy for a deadline to be judged.';

export type Reproduced = { confirmed: Confirmed } | { unconfirmed: Unconfirmed };

/** Decides whether a suspect is a finding: plays it again, shrinks it, and has it fail three times of three while its control passes. */
export class Reproduction {
  /** The last reason for which a scenario of this suspect's could not be played or judged. */
  private trouble?: string;

  constructor(
    private readonly nodes: Pick<Nodes, 'play' | 'playShared' | 'verdictOn'>,
    private readonly symptom: Symptom,
    private readonly suspect: Suspect,
    /** `identical` if the agent is the reference. */
    private readonly reference?: PreparedAgent | 'identical',
  ) {}

  /** With `mustRecur` it is first played again as it is. That takes longer, and saves most of the work if it was a race. */
  async reproduce({ mustRecur = false, lookalike }: { mustRecur?: boolean; lookalike?: Confirmed } = {}): Promise<Reproduced> {
    // The spec is that bug's simplest form, so there is nothing to shrink.
    const verdict = lookalike && (await this.nodes.verdictOn(lookalike.knownSpec!));
    if (verdict === 'fail' || verdict === 'known')
      return { confirmed: { ...lookalike!, counts: verdict === 'fail' || undefined } };
    const { scenarios } = this.suspect;
    const culprit = await this.culpritAmong(scenarios);
    if (!culprit || (mustRecur && !this.staysOpen(await this.replay(culprit))))
      return this.unconfirmed(culprit ?? scenarios[0]!, 0);
    return this.shrink(culprit);
  }

  private shownIn({ violations }: Pick<Outcome, 'violations'>): (Violation & Symptom) | undefined {
    return violations.find(({ invariant, how }) => invariant === this.symptom.invariant && how === this.symptom.how);
  }

  private isUndecided({ undecided }: Outcome): boolean {
    return this.shownIn({ violations: undecided }) !== undefined;
  }

  private staysOpen(outcome: Outcome): boolean {
    return this.shownIn(outcome) !== undefined || this.isUndecided(outcome);
  }

  private async play(...args: Parameters<Nodes['play']>): Promise<BatchResult> {
    const result = await this.nodes.play(...args);
    if (!args[1]?.on) this.trouble = result.trouble ?? this.trouble;
    return result;
  }

  private async replay(scenario: Scenario): Promise<Outcome> {
    const outcome = this.suspect.ofNode ? (await this.play([scenario])).outcomes[0]! : await this.nodes.playShared(scenario);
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

  private async shrink(scenario: Scenario): Promise<Reproduced> {
    const simpler = simplerThan(scenario);
    const [again, ...outcomes] = await Promise.all(
      [scenario, ...simpler.map((each) => each.scenario)].map((each) => this.replay(each)),
    );
    // A simpler scenario that shows the symptom for another cause would lead away from this one.
    const failing = simpler.filter((_, index) => {
      const shown = this.shownIn(outcomes[index]!);
      return shown && shown.resembles === this.symptom.resembles;
    });
    const [first] = failing;
    const isOpen = this.staysOpen(again!);
    if (!first) return isOpen ? this.confirm(scenario) : this.unconfirmed(scenario, 0);
    // Most often each of these parts is needless whatever becomes of the others.
    const simplest = without(
      scenario,
      failing.map(({ part }) => part),
    );
    const result = simplest && (await this.confirm(simplest));
    if (result && ('confirmed' in result || result.unconfirmed.failures > 0)) return result;
    if (failing.length > 1) return this.shrink(first.scenario);
    return isOpen ? this.confirm(scenario) : result!;
  }

  private async confirm(scenario: Scenario): Promise<Reproduced> {
    const control = controlOf(scenario);
    const { invariant, how } = this.symptom;
    const isWanted = (violation: Violation): boolean => this.shownIn({ violations: [violation] }) !== undefined;
    const [ofControl, results] = await Promise.all([
      control && this.replay(control),
      Promise.all(range(CONFIRMATIONS).map((index) => this.play([scenario], index === 0 ? { isWanted } : {}))),
    ]);
    if (ofControl && this.shownIn(ofControl)) return this.shrink(control!);
    const alone = results.map(({ outcomes }) => outcomes[0]!);
    const shown = alone.flatMap((outcome) => this.shownIn(outcome) ?? []);
    if (shown.length < CONFIRMATIONS) {
      if (alone.every((outcome) => this.staysOpen(outcome))) this.trouble = OVERLOADED;
      return this.unconfirmed(scenario, shown.length);
    }
    this.trouble = ofControl && this.isUndecided(ofControl) ? OVERLOADED : ofControl?.missed;
    if (this.trouble !== undefined) return this.unconfirmed(scenario, shown.length);

    const { round, causes = [] } = results[0]!;
    const { seen, pod } = shown[0]!;
    if (!round.recording) throw new Error(`The recording of a finding could not be saved: ${invariant}: ${how}.`);
    // The node had one scenario, so a line of its logs is about that one.
    const suspected = causes.filter(
      ({ breaks, sightings }) => breaks?.includes(invariant) && sightings.some((each) => !pod || (each.pod ?? pod) === pod),
    );
    const [bug, reference] = await Promise.all([this.firstNotPassed(suspected), this.onReference(scenario)]);
    return {
      confirmed: { invariant, how, seen, scenario, control, ...bug, reference, recording: round.recording, logs: round.logs },
    };
  }

  /** An agent that passes a spec does not have its bug, however alike the signs are. */
  private async firstNotPassed(causes: Cause[]): Promise<Pick<Confirmed, 'knownSpec' | 'upstream' | 'counts'>> {
    for (const { spec, upstream } of causes) {
      const verdict = await this.nodes.verdictOn(spec);
      if (verdict !== 'pass') return { knownSpec: spec, upstream, ...(verdict !== 'known' && { counts: true }) };
    }
    return {};
  }

  private async onReference(scenario: Scenario): Promise<Confirmed['reference']> {
    const { reference } = this;
    if (reference === undefined) return undefined;
    if (reference === 'identical') return 'has it';
    if (!needsOf(scenario).every((need) => meets(reference, need))) return 'undetermined';
    const results = await Promise.all(range(CONFIRMATIONS).map(() => this.play([scenario], { on: reference })));
    const outcomes = results.map((result) => result.outcomes[0]!);
    if (outcomes.some((outcome) => this.shownIn(outcome))) return 'has it';
    const isClean = (outcome: Outcome): boolean => outcome.missed === undefined && !outcome.stuck && !this.isUndecided(outcome);
    return outcomes.every(isClean) ? 'does not have it' : 'undetermined';
  }

  private unconfirmed(scenario: Scenario, failures: number): Reproduced {
    const { invariant, how } = this.symptom;
    return { unconfirmed: { invariant, how, scenario, failures, untried: this.trouble } };
  }
}
