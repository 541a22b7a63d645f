import { checkResult } from '../checks/finding.ts';
import { END_CHECKS } from '../moments/end-checks.ts';
import type { CheckResult } from '../results/schema.ts';
import type { Violation } from './invariants.ts';

/** The checks that every spec gets, with what each expects. The first two are parts of invariants. */
export const STANDING_CHECKS = {
  'kubelet-stays-up': 'The kubelet never exits unasked',
  'terminal-phase-stays': 'A pod that has Succeeded or Failed keeps that phase',
  ...END_CHECKS,
} as const;

const HELD = { 'kubelet-stays-up': 'The kubelet never exited on its own', 'terminal-phase-stays': 'No pod left such a phase' };

export function standingCheck(id: keyof typeof HELD, violations: Violation[]): CheckResult {
  const seen = violations.find(({ check }) => check === id)?.seen;
  return checkResult(id, STANDING_CHECKS[id], { verdict: seen ? 'fail' : 'pass', seen: seen ?? HELD[id] });
}
