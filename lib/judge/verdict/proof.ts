import type { Violation } from '../invariants/invariants.ts';
import { failedIds } from '../result-queries.ts';
import type { AgentReport, SpecResult } from '../results.ts';
import { bugBehind } from './causes.ts';
import type { RoundOutcome, SpecTerms } from './inputs.ts';
import { outcomeOf, ran } from './policy.ts';
import { judgeSpec } from './spec.ts';

export type Role = NonNullable<SpecResult['proof']>['role'];

export interface SideTerms {
  spec: SpecTerms;
  role: Role;
  defect?: { description: string };
}

export const PROOF_STATES = ['not holding', 'inconclusive', 'partly proven', 'skipped'] as const;

/** A proof knows no reference, and so no known failure. An old release has many bugs, and those of other specs are beside the point. */
export function judgeSide(side: SideTerms, reproduce: string, given: RoundOutcome): SpecResult {
  const spec = { ...side.spec, known: [] };
  const counts = (violation: Violation): boolean => (bugBehind(spec, given, violation) ?? spec.id) === spec.id;
  const others = (given.broken ?? []).filter((each) => !counts(each));
  const notes = others.map((each) => `The bug of ${bugBehind(spec, given, each)} broke ${each.invariant}. ${each.seen}.`);
  const outcome = { ...given, broken: given.broken?.filter(counts), notes: [...given.notes, ...notes] };
  return withProof(judgeSpec(spec, reproduce, { use: { kind: 'none' }, agent: [outcome], reference: [] }), side, outcome.agent);
}

/** A side with the bug holds only by failing the very check that the spec names, with its faults landed and its signature seen. */
export function withProof(result: SpecResult, { spec, role, defect }: SideTerms, agent: AgentReport): SpecResult {
  // A case has one check, which bears its id.
  const fails = spec.proof?.fails ?? spec.id;
  const failsNamed = failedIds(result.checks).includes(fails);
  const allLanded = result.faults.every(({ landed }) => landed);
  const causeShown = !spec.signature || result.blame?.cause === 'bug';
  const holds = hasBug(role) ? result.verdict === 'fail' && failsNamed && allLanded && causeShown : result.verdict === 'pass';
  return {
    ...result,
    notes: defect
      ? [`This is an injected proof, not a real release with the bug. ${defect.description}`, ...result.notes]
      : result.notes,
    proof: { role, agent, expects: hasBug(role) ? `fail ${fails}` : 'pass', ...(ran(result) && { holds }) },
  };
}

/** A proof has two halves: the spec fails with the bug, and passes without it, be that by a fix or in a control. */
export function proofStateOf(sides: SpecResult[]): 'proven' | (typeof PROOF_STATES)[number] {
  const outcomes = sides.map((side) => outcomeOf(side));
  if (outcomes.includes('fail')) return 'not holding';
  if (outcomes.includes('inconclusive')) return 'inconclusive';
  if (!outcomes.includes('pass')) return 'skipped';

  const roles = sides.filter(ran).map(({ proof }) => proof?.role);
  const halves = new Set(roles.filter((role) => role !== 'workaround').map(hasBug));
  return halves.size === 2 ? 'proven' : 'partly proven';
}

function hasBug(role: Role | undefined): boolean {
  return role === 'affected' || role === 'injected';
}
