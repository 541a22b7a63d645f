import { createHash } from 'node:crypto';
import { groups, least, sort } from 'd3-array';
import { z } from 'zod';
import { scenarioSchema } from '../../spec/scenarios/scenario.ts';
import {
  type Confirmed,
  confirmedSchema,
  type Finding,
  type Unconfirmed,
  unconfirmedSchema,
} from '../../report/search/findings.ts';
import type { Violation } from '../../judge/invariants/invariants.ts';
import { otherBugBehind } from '../../judge/verdict/causes.ts';
import type { BatchResult, Symptom } from './batch.ts';
import { contains, sizeOf } from './shrinking.ts';
import type { Reproduced, Suspect } from './reproduction.ts';
import { FINDINGS_FOLDER } from '../../report/store/files.ts';

/** For one symptom: the suspects that wait, and how many may be played again. The simplest are kept. */
const MAX_WAITING = 4;
const MAX_ATTEMPTS = 8;
const UNTRIED = 'The budget ran out. Go on with the search by adding --resume.';

export const casesSchema = z.array(
  z.object({
    symptom: confirmedSchema.pick({ invariant: true, how: true }).extend({ resembles: z.string().optional() }),
    waiting: z.array(z.object({ scenarios: z.array(scenarioSchema).min(1), ofNode: z.boolean() })),
    /** The first recording of a broken safety rule. It is the finding, unless a shrunk scenario takes its place. */
    first: confirmedSchema.optional(),
    confirmed: z.array(confirmedSchema),
    unconfirmed: z.array(unconfirmedSchema),
  }),
);

type Case = z.infer<typeof casesSchema>[number];

interface Turn {
  symptom: Symptom;
  suspect: Suspect;
  /** Another suspect with this symptom has been dismissed. */
  mustRecur: boolean;
  conclude: (result?: Reproduced) => void;
}

/** Sorts suspects by their symptom, and says which to try next. Its memory follows the number of symptoms, which has a bound. */
export class Triage {
  private readonly underWay = new Map<Case, Suspect>();

  constructor(
    readonly cases: Case[] = [],
    /** Whether a spec's bug is a known failure on this agent. */
    private readonly isKnown: (spec?: string) => boolean = () => false,
  ) {}

  get confirmed(): Confirmed[] {
    return this.cases.flatMap(({ confirmed, first }) => (confirmed.length > 0 ? confirmed : (first ?? [])));
  }

  /** Of the symptoms that have no finding. */
  get unconfirmed(): Unconfirmed[] {
    return this.cases.flatMap(({ confirmed, first, unconfirmed }) => (confirmed.length > 0 || first ? [] : unconfirmed));
  }

  /** The suspects that are owed a trial: those of the symptoms that have no finding, and look like no known bug. */
  get owed(): Unconfirmed[] {
    return this.cases
      .filter((each) => this.isDue(each, true) && !each.first && !this.isKnown(each.symptom.resembles))
      .map(({ symptom: { invariant, how }, waiting }) => ({
        invariant,
        how,
        scenario: waiting[0]!.scenarios[0]!,
        failures: 0,
        untried: UNTRIED,
      }));
  }

  get reproducing(): number {
    return this.underWay.size;
  }

  /** Whether a violation is a finding by itself, and has no recording yet. */
  lacksRecording(violation: Violation & Symptom): boolean {
    return !violation.late && !this.caseOf(violation).first;
  }

  /** Takes a finding for each safety rule that a saved recording breaks. That proves it, so none waits to be played again. */
  addFirsts({ outcomes, ofNode, round: { recording, logs }, causes = [] }: BatchResult): void {
    for (const { scenario, violations } of [...outcomes, { ...outcomes[0]!, violations: ofNode }])
      for (const violation of violations) {
        if (!recording || !this.lacksRecording(violation)) continue;
        const { invariant, how, seen, pod } = violation;
        const cause = otherBugBehind(causes, violation);
        const bug = cause && { knownSpec: cause.spec, upstream: cause.upstream, ...(!cause.known && { counts: true }) };
        this.caseOf(violation).first = { invariant, how, seen, scenario, once: { pod }, ...bug, recording, logs };
      }
  }

  private caseOf({ invariant, how, resembles }: Symptom): Case {
    const isSame = ({ symptom }: Case): boolean =>
      symptom.invariant === invariant && symptom.how === how && symptom.resembles === resembles;
    if (!this.cases.some(isSame))
      this.cases.push({ symptom: { invariant, how, resembles }, waiting: [], confirmed: [], unconfirmed: [] });
    return this.cases.find(isSame)!;
  }

  add(symptom: Symptom, suspect: Suspect): void {
    const found = this.caseOf(symptom);
    const weight = ({ scenarios }: Suspect): number => (scenarios.length > 1 ? 100 + scenarios.length : sizeOf(scenarios[0]!));
    const open = [...found.waiting, suspect].filter((each) => !isExplained(found, each));
    // The one under way stays, so that a search which is cut off tries it again.
    found.waiting = sort(open, (each) => (each === this.underWay.get(found) ? -1 : weight(each))).slice(0, MAX_WAITING);
  }

  /** With `onlyNew`, a symptom that has a finding is not tried in another form. */
  private isDue(each: Case, onlyNew: boolean): boolean {
    // One finding is enough for a bug of the catalogue's.
    const found = [
      ...this.cases.flatMap(({ confirmed }) => confirmed).map(({ knownSpec }) => knownSpec),
      ...[...this.underWay.keys()].map(({ symptom }) => symptom.resembles),
    ];
    return (
      each.waiting.length > 0 &&
      !(each.symptom.resembles && found.includes(each.symptom.resembles)) &&
      !this.underWay.has(each) &&
      triesOf(each) < MAX_ATTEMPTS &&
      !(onlyNew && (each.confirmed.length > 0 || triesOf(each) > 1))
    );
  }

  /** A symptom with no finding comes first, and one that looks like a known bug last. */
  next(onlyNew: boolean): Turn | undefined {
    const rank = (each: Case): number =>
      2 * each.confirmed.length + triesOf(each) + (this.isKnown(each.symptom.resembles) ? MAX_ATTEMPTS : 0);
    const found = least(
      this.cases.filter((each) => this.isDue(each, onlyNew)),
      rank,
    );
    if (!found) return undefined;
    const suspect = found.waiting[0]!;
    this.underWay.set(found, suspect);
    const conclude = (result?: Reproduced): void => {
      this.underWay.delete(found);
      if (!result) return;
      if ('confirmed' in result) found.confirmed.push(result.confirmed);
      else found.unconfirmed.push(result.unconfirmed);
      found.waiting = found.waiting.filter((each) => each !== suspect && !isExplained(found, each));
    };
    return { symptom: found.symptom, suspect, mustRecur: found.unconfirmed.length > 0, conclude };
  }
}

function triesOf({ confirmed, unconfirmed }: Case): number {
  return confirmed.length + unconfirmed.length;
}

function isExplained({ confirmed }: Case, { scenarios }: Suspect): boolean {
  return confirmed.some((form) => scenarios.some((scenario) => contains(scenario, form.scenario)));
}

function idOf({ knownSpec, invariant, how }: Confirmed): string {
  return `found-${knownSpec ?? `${invariant}-${createHash('sha256').update(how).digest('hex').slice(0, 6)}`}`;
}

/** One finding for each bug of the catalogue's, and for each other way in which an invariant was broken. */
export function findingsOf(confirmed: Confirmed[]): Finding[] {
  const findings = groups(confirmed, idOf).map(([id, alike]): Finding => {
    const [simplest, ...others] = sort(
      alike,
      ({ once }) => Boolean(once),
      ({ scenario }) => sizeOf(scenario),
    ) as [Confirmed, ...Confirmed[]];
    return {
      id,
      ...simplest,
      ...(alike.some(({ counts }) => counts) && { counts: true }),
      accepted: false,
      others: others.map(({ invariant, how, scenario }) => ({ invariant, how, scenario })),
      spec: `${FINDINGS_FOLDER}/${id}.spec.ts`,
      bugReport: `${FINDINGS_FOLDER}/${id}.md`,
    };
  });
  return sort(findings, ({ id }) => id);
}
