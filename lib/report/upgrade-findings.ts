// What an upgrade does, sorted for the terminal and for its page. The run's agent is the new side, and its reference the old one.
import { groups } from 'd3-array';
import type { Bug } from '../bugs/bug.ts';
import { bugOf } from '../bugs/catalogue.ts';
import { isAboutPace } from '../judge/changes/pace.ts';
import { COMPARISON } from '../judge/changes/result.ts';
import { failedChecks, measuredComparison } from '../judge/result-queries.ts';
import type { CheckResult, Round, Run, SpecResult } from '../judge/results.ts';
import { NODE_STARTS } from '../judge/verdict/against-reference.ts';
import { exitCodeOf, outcomeOf } from '../judge/verdict/policy.ts';
import { notJudged } from './remarks.ts';
import { bugBehind, bySeverity } from './severity.ts';
import { summaryOf } from './wording.ts';
import { someOf } from './changes.ts';

export interface Effect {
  result: SpecResult;
  /** What was seen. */
  text: string;
  /** Only those that bear on it. */
  checks: CheckResult[];
}

const ADVICE = { 0: 'Go', 1: 'No go', 3: 'No answer' };
const CONCLUSIONS = {
  0: 'The upgrade breaks nothing that these specs look for.',
  1: 'The upgrade breaks something.',
  3: 'Not all could be judged.',
};

export function conclusionOf(run: Run): { advice: string; why: string } {
  const code = exitCodeOf(run);
  const { breaks, slows } = effectsOf(run);
  const otherwise =
    slows.length > 0 ? 'The upgrade makes pods slower.' : run.failOn === 'change' ? 'The upgrade changes something.' : undefined;
  return { advice: ADVICE[code], why: (code === 1 && breaks.length === 0 && otherwise) || CONCLUSIONS[code] };
}

const isInPlace = ({ spec }: SpecResult): boolean => spec.startsWith('in-place-');

/** Another spec's known bug, which showed on the new side alone. It may be chance that the old side did not meet it. */
function isNewlyKnown({ verdict, rounds }: SpecResult): boolean {
  const old = rounds.filter(({ side }) => side === 'reference');
  return verdict === 'known' && old.length > 0 && old.every((round) => round.verdict === 'pass');
}

/** The one that the upgrade brings, leaves or fixes. */
export function bugIn(result: SpecResult): Bug | undefined {
  return result.verdict === 'pass' ? bugOf(result.spec) : bugBehind(result);
}

export function effectsOf(run: Run): Record<'breaks' | 'slows' | 'inPlace' | 'fixes' | 'leaves', Effect[]> {
  const having = (checksOf: (result: SpecResult) => CheckResult[]): Effect[] =>
    run.results
      .toSorted((a, b) => bySeverity(bugIn(a), bugIn(b)))
      .flatMap((result) => {
        const checks = checksOf(result);
        return checks.length > 0 ? [{ result, checks, text: checks.map(({ seen }) => seen).join('. ') }] : [];
      });
  const regressed = ({ checks, regressions }: SpecResult): CheckResult[] =>
    failedChecks(checks).filter(({ id }) => regressions?.includes(id));
  const isChange = ({ spec }: SpecResult, { id }: CheckResult): boolean => spec === COMPARISON && !id.includes(' played again: ');
  const unstarted = run.results.filter(({ regressions }) => regressions?.includes(NODE_STARTS));
  return {
    breaks: [
      ...unstarted.map((result) => ({ result, checks: [], text: summaryOf(result) })),
      ...having((result) => regressed(result).filter((check) => !isAboutPace(check.id) && !isChange(result, check))),
    ],
    slows: having((result) => regressed(result).filter(({ id }) => isAboutPace(id))),
    inPlace: run.results.filter(isInPlace).flatMap((result) => {
      const checks = failedChecks(result.checks).slice(0, 1);
      const text = [
        ...checks.map(({ seen }) => `${seen}.`),
        ...result.notes.filter((note) => /turned unready|drained/.test(note)),
      ].join(' ');
      return text ? [{ result, checks, text }] : [];
    }),
    fixes: having(({ checks, fixes }) => checks.filter(({ id }) => fixes?.includes(id))).map((effect) => ({
      ...effect,
      text: effect.result.title,
    })),
    leaves: having((result) =>
      outcomeOf(result, run) === 'known' && !isInPlace(result) && !isNewlyKnown(result) ? failedChecks(result.checks) : [],
    ).map((effect) => ({
      ...effect,
      text: effect.checks.map(({ id }) => id).join(', '),
    })),
  };
}

/** The words for an upgrade in place that disturbed nothing, or was not tried. */
export function quietInPlace({ results }: Run): string {
  const count = results.filter((result) => isInPlace(result) && result.verdict === 'pass').length;
  return count === 0 ? 'not tried' : `no container of ${count} pods restarted, turned unready or was rejected`;
}

export function quietTimes({ results }: Run): string {
  const timed = results.flatMap((result) => {
    if (result.spec === COMPARISON)
      return result.checks.flatMap(({ id, verdict }) =>
        isAboutPace(id) && verdict === 'pass' ? `a pod's ${id.split('-')[0]}` : [],
      );
    return measuredComparison(result) ? result.spec : [];
  });
  return timed.length > 0 ? `nothing of what was timed: ${timed.join(', ')}` : 'not compared';
}

export function droppedSettings({ agent, reference }: Run): string[] {
  const before = reference?.configuration?.notInEffect ?? [];
  return agent?.configuration?.notInEffect.filter((setting) => !before.includes(setting)) ?? [];
}

export function limitsOf(run: Run): string[] {
  const unjudged = run.results.filter((result) => ['inconclusive', 'skipped'].includes(outcomeOf(result, run)));
  return [
    ...groups(unjudged, summaryOf).map(([why, alike]) => `${someOf(alike.map(({ spec }) => spec))}: ${why}`),
    ...run.results
      .filter((result) => result.comparison === 'undetermined' && !unjudged.includes(result))
      .map(({ spec }) => `${spec}: its times`),
    ...run.results.filter(isNewlyKnown).map(({ spec, checks }) => {
      const bugs = [...new Set(failedChecks(checks).flatMap(({ causes = [] }) => causes))].join(' ');
      return `${spec}: Only the new side met a known bug here. To see whether it is new, run upgrade ${bugs}.`;
    }),
    ...notJudged(run),
  ];
}

/** Of each side that started for no spec. */
export function startFailures({ results }: Run): string[] {
  const sides: [Round['side'], string][] = [
    ['agent', 'new'],
    ['reference', 'old'],
  ];
  return sides.flatMap(([side, name]) => {
    const rounds = results.flatMap((result) => (isInPlace(result) ? [] : result.rounds)).filter((round) => round.side === side);
    const neverStarted = rounds.length > 0 && rounds.every(({ notStarted }) => notStarted !== undefined);
    return neverStarted ? [`The ${name} side does not start. ${rounds[0]!.notStarted!}`] : [];
  });
}
