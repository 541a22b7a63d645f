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
import { sizeOf } from './shrinking.ts';
import type { Reproduced, Suspect } from './reproduction.ts';
import { FINDINGS_FOLDER } from '../../report/store/files.ts';

/** For one symptom: the suspects that wait, and how many may be played again. The simplest are kept. */
const MAX_WAITING = 4;
const MAX_ATTEMPTS = 3;
const UNTRIED = 'The budget ran out. Go on with the search by adding --resume.';

export const casesSchema = z.array(
  z.object({
    symptom: confirmedSchema.pick({ invariant: true, how: true }).extend({ resembles: z.string().optional() }),
    waiting: z.array(z.object({ scenarios: z.array(scenarioSchema).min(1), ofNode: z.boolean() })),
    /** The first recording of a broken safety rule. It is the finding, unless a shrunk scenario takes its place. */
    first: confirmedSchema.optional(),
    /** The first recording of a missed deadline that looks like a bug of the catalogue's. It is the finding if that spec fails. */
    lookalike: confirmedSchema.optional(),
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
  /** A recording in which it has the cause of a spec's bug. */
  lookalike?: Confirmed;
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
    const proven = this.cases.flatMap(({ confirmed }) => confirmed.map(({ knownSpec }) => knownSpec));
    // A bug that the agent should not have gives its name only once its spec has been played.
    const named = ({ knownSpec, upstream, counts, ...first }: Confirmed): Confirmed =>
      counts && !proven.includes(knownSpec)
        ? { ...first, resembles: knownSpec }
        : { ...first, ...(knownSpec && { knownSpec, upstream }), ...(counts && { counts }) };
    return this.cases.flatMap(({ confirmed, first }) => (confirmed.length > 0 || !first ? confirmed : named(first)));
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

  /** Whether a recording of a violation can be a finding, and there is none yet. */
  lacksRecording(violation: Violation & Symptom): boolean {
    const { first, lookalike } = this.caseOf(violation);
    return (!violation.late || violation.resembles !== undefined) && !first && !lookalike;
  }

  /** Takes a finding for each safety rule that a saved recording breaks, which proves it, and for each known bug that it shows. */
  addFirsts({ outcomes, ofNode, round: { recording, logs }, causes = [] }: BatchResult): void {
    for (const { scenario, violations } of [...outcomes, { ...outcomes[0]!, violations: ofNode }])
      for (const violation of violations) {
        if (!recording || !this.lacksRecording(violation)) continue;
        const { invariant, how, seen, pod } = violation;
        const cause = otherBugBehind(causes, violation);
        const bug = cause && { knownSpec: cause.spec, upstream: cause.upstream, ...(!cause.known && { counts: true }) };
        const isFinding = !violation.late || this.isKnown(violation.resembles);
        this.caseOf(violation)[isFinding ? 'first' : 'lookalike'] = {
          invariant,
          how,
          seen,
          scenario,
          once: { pod },
          ...bug,
          recording,
          logs,
        };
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
    if (this.isKnown(symptom.resembles)) return;
    const found = this.caseOf(symptom);
    const weight = ({ scenarios }: Suspect): number => (scenarios.length > 1 ? 100 + scenarios.length : sizeOf(scenarios[0]!));
    const open = [...found.waiting, suspect];
    // The one under way stays, so that a search which is cut off tries it again.
    found.waiting = sort(open, (each) => (each === this.underWay.get(found) ? -1 : weight(each))).slice(0, MAX_WAITING);
  }

  /** A symptom that has been confirmed is not tried again, and with `onlyNew` neither is one that was dismissed twice. */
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
      !this.isKnown(each.first?.knownSpec) &&
      each.confirmed.length === 0 &&
      each.unconfirmed.length < (onlyNew ? 2 : MAX_ATTEMPTS)
    );
  }

  /** A symptom with no finding comes first, and of those the one that was tried least. */
  next(onlyNew: boolean): Turn | undefined {
    const rank = ({ first, unconfirmed }: Case): number => (first ? MAX_ATTEMPTS : 0) + unconfirmed.length;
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
      found.waiting = found.waiting.filter((each) => each !== suspect);
    };
    const lookalike = found.symptom.resembles ? (found.first ?? found.lookalike) : undefined;
    return { symptom: found.symptom, suspect, mustRecur: found.unconfirmed.length > 0, lookalike, conclude };
  }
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
