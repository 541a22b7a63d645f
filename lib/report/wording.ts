import prettyMilliseconds from 'pretty-ms';
import { failedChecks, failedIds, measuredComparison } from '../judge/result-queries.ts';
import { outcomeOf } from '../judge/verdict/policy.ts';
import type { CheckResult, ConfigurationReport, Round, Run, SpecResult, Verdict } from '../judge/results.ts';
import { costOf } from '../bugs/bug.ts';
import { baselineSentence } from './remarks.ts';
import { bugBehind } from './severity.ts';

/** So that colour never carries a verdict alone. */
export const SYMBOLS: Record<Verdict, string> = { pass: '✓', fail: '✗', known: '!', inconclusive: '?', skipped: '–' };

export function duration(milliseconds: number): string {
  // The library cuts tenths of a second off where checks round them, and the two would disagree.
  const unit = milliseconds < 1000 ? 1 : 100;
  return prettyMilliseconds(Math.round(milliseconds / unit) * unit);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Tells the runs of a matrix apart. */
export function titleOf({ agent, provider }: Run): string {
  return `${agent?.label ?? 'proofs'} (${provider})`;
}

export function bisectionSentence(spec: string, found: { before: string; after: string; change: 'breaks' | 'fixes' }): string {
  const { before, after, change } = found;
  return `${after} is the first release that ${change} ${spec}; ${before} is the last that ${change === 'fixes' ? 'fails' : 'passes'} it.`;
}

export function configurationSummary({ overridden, confirmed, notInEffect }: ConfigurationReport): string {
  return `Settings in effect: ${confirmed}. Not in effect: ${notInEffect.length}. Overridden by podproof: ${overridden.length}.`;
}

/** Each side counts its own rounds from 1, as latency.csv does. */
export function roundNumber({ rounds }: SpecResult, round: Round): number {
  return rounds.filter(({ side }) => side === round.side).indexOf(round) + 1;
}

/** Tells the sides of a proof apart. */
export function nameOf({ spec, proof }: SpecResult): string {
  return proof ? `${spec} (${proof.role}: ${proof.agent.label})` : spec;
}

/** The verdict, or under `prove` whether the side did as it should. */
export function outcomeLabel(result: SpecResult): string {
  if (result.baseline?.standing) return result.baseline.standing;
  if (!result.proof) return result.verdict;
  const outcome = outcomeOf(result);
  if (outcome === 'pass') return 'holds';
  return outcome === 'fail' ? 'does not hold' : outcome;
}

export function comparisonLabel(result: SpecResult): string {
  return measuredComparison(result) ?? 'not compared';
}

/** Such as `20% (4 pass, 1 fail)`. */
export function repeatsOf({ verdicts, flakeRate }: NonNullable<SpecResult['repeats']>): string {
  const counts = [...new Set(verdicts)].map((verdict) => `${verdicts.filter((each) => each === verdict).length} ${verdict}`);
  return `${Math.round(flakeRate * 100)}% (${counts.join(', ')})`;
}

/** What a side of a proof gave, in the form of its `expects`: `fail pod-returns`, or `pass`. */
function verdictWithChecks({ verdict, checks }: SpecResult): string {
  return `${verdict} ${failedIds(checks).join(', ')}`.trim();
}

export function unmetChecks({ checks }: SpecResult): CheckResult[] {
  return checks.filter(({ verdict }) => verdict !== 'pass');
}

/** Whether this is the very failure that a side of a proof should give. */
export function isWantedFailure({ proof }: SpecResult, { id, verdict }: CheckResult): boolean {
  return proof?.holds === true && verdict === 'fail' && proof.expects.split(/[ ,]+/).includes(id);
}

/** What a failure's row must not leave out. */
export function roundsRemarks({ verdict, rounds, regressions, proof }: SpecResult): string[] {
  if (proof || (verdict !== 'fail' && verdict !== 'known')) return [];
  const [ours, theirs] = (['agent', 'reference'] as const).map((side) => rounds.filter((round) => round.side === side));
  const failed = (some: Round[]): number => some.filter((round) => round.verdict === 'fail').length;
  return [
    ...(failed(theirs!) > 0
      ? [regressions?.length ? 'The reference fails too, in another way.' : 'The reference fails too.']
      : []),
    ...(failed(ours!) > 0 && failed(ours!) < ours!.length ? [`Only ${failed(ours!)} of ${ours!.length} rounds failed.`] : []),
  ];
}

/** One line, for where a report has room for no more. */
export function summaryOf(result: SpecResult): string {
  return [baselineSentence(result), verdictSummaryOf(result)].filter(Boolean).join(' ');
}

function verdictSummaryOf(result: SpecResult): string {
  const { verdict, proof, reason } = result;
  if (proof && (proof.holds || outcomeOf(result) === 'fail')) {
    const cause = result.blame?.cause === 'other' ? ', for another cause' : '';
    return `The proof ${outcomeLabel(result)}: expected "${proof.expects}", and got "${verdictWithChecks(result)}"${cause}.`;
  }
  if (verdict === 'pass') {
    const uncompared = unmetChecks(result).map(({ seen }) => `Every deadline was met. ${seen}.`);
    return result.news ?? uncompared[0] ?? 'Every check held.';
  }
  if (reason && (verdict === 'skipped' || verdict === 'inconclusive')) return reason.trim().split('\n', 1).join('');

  const failed = failedChecks(result.checks);
  const messages = (failed.length > 0 ? failed : unmetChecks(result)).map(({ id, message }) => `${id}: ${message}`).join(' ');
  return verdict === 'known' ? `Known failure, which upstream's release has too. ${messages}` : messages || verdict;
}

/** Undefined unless `upstream` is `owner/repository#number`. GitHub sends an issue's address on to a pull request. */
export function upstreamUrl(upstream: string): string | undefined {
  const match = /^([\w-]+\/[\w.-]+)#(\d+)$/.exec(upstream);
  return match ? `https://github.com/${match[1]}/issues/${match[2]}` : undefined;
}

/** The facts behind an outcome, as labels and texts. The texts are not yet `printable`. */
export function explanationOf(result: SpecResult): [label: string, text: string][] {
  const facts: [string, string][] = [];
  if (result.proof && outcomeOf(result) === 'fail') facts.push(['proof', summaryOf(result)]);
  const ofBaseline = baselineSentence(result);
  if (ofBaseline) facts.push(['baseline', ofBaseline]);
  if (result.news) facts.push(['news', result.news], ['upstream', upstreamUrl(result.upstream) ?? result.upstream]);
  if (result.reason && !result.proof?.holds) facts.push(['reason', result.reason.trimEnd()]);
  for (const { id, verdict, expected, seen, location } of unmetChecks(result)) {
    facts.push(['check', `${id} (${verdict})${location ? ` at ${location}` : ''}`], ['expected', expected], ['seen', seen]);
  }
  if (result.repeats?.flakeRate) facts.push(['flaky', repeatsOf(result.repeats)]);
  if (result.regressions?.length) facts.push(['regressed', `${result.regressions.join(', ')}, which the reference passes`]);
  if (result.verdict === 'fail' || result.verdict === 'known') {
    const bug = bugBehind(result);
    if (bug && !result.proof) facts.push(['impact', costOf(bug)]);
    facts.push(...blameFacts(result));
    if (result.upstream) facts.push(['upstream', upstreamUrl(result.upstream) ?? result.upstream]);
    if (result.remedy) facts.push(['remedy', result.remedy]);
  }
  if (result.verdict !== 'skipped' && result.reproduce) facts.push(['reproduce', result.reproduce]);
  return facts;
}

export function explanationText(result: SpecResult): string {
  return explanationOf(result)
    .map(([label, text]) => `${label}: ${text}`)
    .join('\n');
}

/** What a failure is blamed on, as labels and texts. Empty for a result that has no signature behind it. */
export function blameFacts({ blame }: SpecResult): [label: string, text: string][] {
  if (!blame) return [];
  const { cause, signature, seen, fits = [] } = blame;
  if (cause === 'bug') return [['cause', `${signature}. Seen in ${seen}`]];
  const why = seen
    ? "This spec's bug showed, but it explains only the known checks."
    : `This was not seen, as it would be with this spec's bug: ${signature}.`;
  return [
    ['cause', `It fails, for another cause. ${why}`],
    ...fits.map((fit): [string, string] => [
      'see also',
      `${fit.spec}, whose cause did show: ${fit.signature}. Seen in ${fit.seen}`,
    ]),
  ];
}
