import { failedIds, measuredComparison } from '../../judge/result-queries.ts';
import type { Round, Run, SpecResult } from '../../judge/results.ts';
import { NODE_STARTS } from '../../judge/verdict/against-reference.ts';
import { isJudgedWhole } from '../../judge/verdict/baseline.ts';
import { exitCodeOf, outcomeOf } from '../../judge/verdict/policy.ts';
import { notJudged } from '../remarks.ts';
import { printableLine } from '../printable.ts';
import { summaryOf } from '../wording.ts';

const SLOWER = 'no-slower-than-reference';
const CONCLUSIONS = {
  0: 'The upgrade breaks nothing that these specs look for.',
  1: 'The upgrade breaks something.',
  3: 'Not all could be judged.',
};

/** What an upgrade changes. The run's agent is the new side, and its reference the old one. */
export function upgradeScreen(run: Run): string {
  const { agent, reference, results } = run;
  const nothing = results.some(isJudgedWhole) ? 'nothing' : 'not judged';
  const section = (title: string, lines: string[], otherwise = nothing): string =>
    lines.length === 0
      ? `${title}: ${printableLine(otherwise)}`
      : [`${title}:`, ...lines.map((line) => `  ${printableLine(line)}`)].join('\n');
  const rows = (
    ids: (result: SpecResult) => string[] | undefined,
    say: (result: SpecResult, ids: string[]) => string,
  ): string[] => results.flatMap((result) => (ids(result)?.length ? [`${result.spec}: ${say(result, ids(result)!)}`] : []));
  const seen = ({ checks }: SpecResult, ids: string[]): string => checks.find(({ id }) => ids.includes(id))?.seen ?? '';

  const unstarted = [startFailure(results, 'agent', 'new'), startFailure(results, 'reference', 'old')].flat();
  const head = [printableLine(`From ${reference?.label} to ${agent?.label}`), ...unstarted];
  const end = CONCLUSIONS[exitCodeOf(run)];
  if (unstarted.length > 0) return [...head, end].join('\n\n');

  const broken = ({ regressions }: SpecResult): string[] | undefined => regressions?.filter((id) => id !== SLOWER);
  const staying = (result: SpecResult): string[] => (outcomeOf(result, run) === 'known' ? failedIds(result.checks) : []);
  const before = reference?.configuration?.notInEffect ?? [];
  const dropped = agent?.configuration?.notInEffect.filter((setting) => !before.includes(setting)) ?? [];
  const unjudged = results.filter((result) => ['inconclusive', 'skipped'].includes(outcomeOf(result, run)));
  const timed = results.filter(measuredComparison).map(({ spec }) => spec);
  const limits = [
    ...unjudged.map((result) => `${result.spec}: ${summaryOf(result)}`),
    ...results
      .filter((result) => result.comparison === 'undetermined' && !unjudged.includes(result))
      .map(({ spec }) => `${spec}: its times`),
    ...notJudged(run),
  ];
  return [
    ...head,
    section(
      'It breaks',
      rows(broken, (result, ids) => (ids.includes(NODE_STARTS) ? summaryOf(result) : seen(result, ids))),
    ),
    section(
      'It makes slower',
      rows(({ regressions }) => regressions?.filter((id) => id === SLOWER), seen),
      timed.length > 0 ? `nothing in the specs whose times were compared: ${timed.join(', ')}` : 'not compared',
    ),
    ...(agent?.configuration
      ? [section('Of your settings, it no longer takes', dropped, reference?.configuration ? 'nothing' : 'not compared')]
      : []),
    section(
      'It fixes',
      rows(
        ({ fixes }) => fixes,
        (_result, ids) => ids.join(', '),
      ),
    ),
    section(
      'It leaves broken',
      rows(staying, (_result, ids) => ids.join(', ')),
    ),
    ...(limits.length > 0 ? [section('Not judged', limits)] : []),
    end,
  ].join('\n\n');
}

/** Of a side that started for no spec. */
function startFailure(results: SpecResult[], side: Round['side'], name: string): string[] {
  const rounds = results.flatMap((result) => result.rounds).filter((round) => round.side === side);
  const neverStarted = rounds.length > 0 && rounds.every(({ notStarted }) => notStarted !== undefined);
  return neverStarted ? [`The ${name} side does not start. ${printableLine(rounds[0]!.notStarted!)}`] : [];
}
