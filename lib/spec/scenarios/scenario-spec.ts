import { expect } from 'chai';
import { z } from 'zod';
import { Inconclusive } from '../../errors.ts';
import { historyOf } from '../../recording/history/history.ts';
import {
  INVARIANT_IDS,
  type InvariantId,
  INVARIANTS,
  undecidedIn,
  type Violation,
  violationsIn,
} from '../../judge/invariants/invariants.ts';
import type { Entry } from '../../recording/entry.ts';
import type { ProofAgent, Spec, SpecDefinition } from '../spec.ts';
import { WITNESS } from './shared-node-fault.ts';
import { playScenarios } from './play.ts';
import { flawOf, needsOf, type Scenario, scenarioInWords, scenarioSchema, setupOf } from './scenario.ts';

/** A spec whose body is a scenario, and whose one check is an invariant. It may set any other field of a spec. */
export interface ScenarioSpec extends Partial<Omit<SpecDefinition, 'proof' | 'checks'>> {
  id: string;
  invariant: InvariantId;
  /** The way of breaking it that tells this bug from another. Any way fails the check. */
  how: string;
  scenario: Scenario;
  /** The same without the trigger. */
  control?: Scenario;
  affected: ProofAgent;
  fixed?: ProofAgent;
}

const playable = scenarioSchema.superRefine((scenario, context) => {
  const flaw = flawOf(scenario);
  if (flaw) context.addIssue(flaw);
});
const termsSchema = z.object({
  invariant: z.enum(INVARIANT_IDS),
  how: z.string(),
  scenario: playable,
  control: playable.optional(),
});

export function specOfScenario(given: ScenarioSpec): Spec {
  const { error } = termsSchema.safeParse(given);
  if (error) throw new Error(z.prettifyError(error));
  const { invariant, how, scenario, control, affected, fixed = null, ...own } = given;
  const ownViolationsIn = (entries: readonly Entry[], find = violationsIn): Violation[] =>
    find(historyOf(entries)).filter((each) => each.invariant === invariant && each.pod !== WITNESS);
  const { holds } = INVARIANTS[invariant];
  const setup = setupOf([scenario]);
  return {
    title: holds,
    story: `${scenarioInWords(scenario).join('. ')}.`,
    symptom: `The invariant ${invariant} is broken: ${how}.`,
    upstream: '',
    remedy: '',
    signature: {
      shows: `The invariant ${invariant} was broken: ${how}`,
      find: ({ entries }) =>
        ownViolationsIn(entries).flatMap(({ pod, ...each }) =>
          each.how === how ? { where: pod ? `pod ${pod}` : 'the node', pod } : [],
        ),
    },
    breaks: [invariant],
    tags: [],
    needs: needsOf(scenario),
    ...(Object.keys(setup).length > 0 && { setup }),
    judgesRuntimeExit: invariant === 'agent-stays-up',
    ...own,
    checks: { [invariant]: holds },
    proof: { affected, fixed, fails: invariant },
    async body(context) {
      if (context.control && !control) throw new Inconclusive('The spec has no control.');
      const { pod, missed, stuck } = (await playScenarios(context, [context.control ? control! : scenario]))[0]!;
      if (missed !== undefined) throw new Inconclusive(`The scenario could not be played. ${missed}`);
      const violations = ownViolationsIn(context.entries).map(({ seen }) => seen);
      const [undecided] = violations.length === 0 ? ownViolationsIn(context.entries, undecidedIn) : [];
      if (undecided) throw new Inconclusive(`${undecided.seen}, but the machine was overloaded.`);
      if (stuck && violations.length === 0)
        throw new Inconclusive(`Pod ${pod} did not settle, so the rest of the scenario was not played.`);
      context.excuse({ name: pod }, 'The scenario broke an invariant with it');
      await context.check(invariant, () => expect(violations).to.be.empty, { pass: 'The recording keeps it', fail: violations });
    },
  };
}
