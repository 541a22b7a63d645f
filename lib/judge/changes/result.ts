// The comparison has a result of its own, so that baselines, exit codes and every format treat it as they do a spec.
import { checkResult } from '../checks/outcome.ts';
import { failedIds } from '../result-queries.ts';
import type { Change, CheckResult, Run, SpecResult } from '../results.ts';
import { BLANK_RESULT } from '../verdict/account.ts';
import { doubtAmong } from '../verdict/round.ts';

export const COMPARISON = 'like-the-reference';
export const ENOUGH = 'enough-is-compared';

/** Of the pods that could have been compared. */
const LEAST_SHARE = 0.8;

export const BLANK_COMPARISON: SpecResult = {
  ...BLANK_RESULT,
  spec: COMPARISON,
  title: 'The agent does as the reference does, and as fast',
  story: 'Each pod that both sides played is held against its twin. What differs is played again before it counts.',
  verdict: 'inconclusive',
  of: [],
};

export function withChecks(result: SpecResult, checks: CheckResult[]): SpecResult {
  const [regressions, doubt] = [failedIds(checks), doubtAmong(checks)];
  if (regressions.length > 0)
    return { ...result, checks, verdict: 'fail', reason: undefined, regressions, complete: doubt === undefined };
  return { ...result, checks, verdict: doubt === undefined ? 'pass' : 'inconclusive', reason: doubt };
}

/** What a baseline's entry must name as its cause, to accept the change. */
export function causeOf({ reference, agent, variants }: Change): string {
  return variants ? 'any values' : `${reference} → ${agent}`;
}

/** The checks of `--fail-on change`. */
export function changeChecks({ changes = [], compared, results }: Pick<Run, 'changes' | 'compared' | 'results'>): CheckResult[] {
  const { pods = 0, outOf = 0, unsure = [] } = compared ?? {};
  const isEnough = pods > 0 && pods >= LEAST_SHARE * outOf && unsure.length === 0;
  const doubt = unsure.length > 0 ? `. These differed, and could not be played again: ${unsure.join(', ')}` : '';
  const failure = (id: string, expected: string, seen: string, cause: string): CheckResult => ({
    ...checkResult(id, expected, { verdict: 'fail', seen }),
    causes: [cause],
  });
  return [
    checkResult(ENOUGH, 'Nearly all pods are compared', {
      verdict: isEnough ? 'pass' : 'inconclusive',
      seen: `${pods} of ${outOf} pods were compared${doubt}`,
    }),
    ...changes.map((change) =>
      failure(change.field, `As on the reference: ${change.reference}`, change.agent || 'Nothing', causeOf(change)),
    ),
    ...results.flatMap(({ spec, fixes = [] }) =>
      fixes.length > 0
        ? [failure(`fix of ${spec}`, 'It fails, as on the reference', `It passes ${fixes.join(', ')}`, COMPARISON)]
        : [],
    ),
  ];
}

/** A saved run's results under `--fail-on change`, which it may not have had. */
export function underChangeGate(run: Pick<Run, 'changes' | 'compared' | 'results'>): SpecResult[] {
  const own = run.results.filter(({ spec }) => spec === COMPARISON);
  if (own.some(({ checks }) => checks.some(({ id }) => id === ENOUGH))) return run.results;
  const [first = BLANK_COMPARISON] = own;
  const of = [...new Set([...(first.of ?? []), ...(run.changes ?? []).map(({ example }) => example.spec)])];
  return [
    ...run.results.filter((result) => result !== first),
    withChecks({ ...first, of }, [...first.checks, ...changeChecks(run)]),
  ];
}
