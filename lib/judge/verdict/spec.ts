import { failedChecks, failedIds, failureMessages } from '../result-queries.ts';
import type { SpecResult, Verdict } from '../results.ts';
import { accountOf, emptyResult } from './account.ts';
import { fixesOf, NODE_STARTS, regressionsOf, relativeChecks, stallChecks, startsOnlyOnReference } from './against-reference.ts';
import { invariantNotes } from './causes.ts';
import type { Played, RoundOutcome, SpecTerms } from './inputs.ts';
import { isAmongKnown, isKnownOn, isKnownUnseen, knownChecks, knownNote } from './known.ts';
import { assess, type Assessment, worstOfEach } from './round.ts';
import { compareSamples, type Measured } from './times.ts';

/** The one place where a spec gets its verdict. docs/verdicts.md has these rules as a table. */
export function judgeSpec(
  spec: SpecTerms,
  reproduce: string,
  played: Played,
  measured: Measured = compareSamples(spec, played),
): SpecResult {
  const { use } = played;
  if (played.agent.length === 0) return emptyResult(spec, reproduce, 'inconclusive', 'No round was played.');
  const ours = played.agent.map((outcome) => assess(spec, outcome));
  const theirs = use.kind === 'identical' ? ours : played.reference.map((outcome) => assess(spec, outcome));
  const trusted = use.kind !== 'none' && use.trusted ? (use.kind === 'identical' ? played.agent : played.reference) : [];
  const failing = played.agent.filter((_outcome, index) => ours[index]!.violations.some((id) => spec.known?.includes(id)));
  const counting = played.agent.flatMap((outcome, index) => {
    const excused = knownChecks(spec, outcome);
    return ours[index]!.violations.filter((id) => !excused.includes(id));
  });
  const known = ours.flatMap(({ violations }) => violations).filter((id) => !counting.includes(id));

  const compared = [...relativeChecks(spec, played), ...stallChecks(spec, played), ...measured.checks];
  const absolute = worstOfEach(ours.flatMap(({ checks }) => checks)).filter(({ id }) => !spec.relative?.includes(id));
  const checks = [...absolute, ...compared];
  const failed = failedIds(checks);
  const { regressed, unexplained } = regressionsOf(spec, played, failedChecks(absolute), known);
  const doubt = firstDoubt(ours) ?? referenceDoubt(played, ours, theirs) ?? measured.doubt;
  // The default reference is one release. A bug that upstream added after it is not the user's regression.
  const cameLater =
    trusted.length > 0 &&
    trusted.every(({ agent }) => isAmongKnown(spec, agent) === false) &&
    failing.every(({ agent }) => isAmongKnown(spec, agent));
  // A known bug breaks an invariant only in some rounds. Whether it is a regression is for the checks of its own spec to say.
  const isExcused = (id: string): boolean => known.includes(id) && (cameLater || !spec.known?.includes(id));
  const regressions = [...regressed.filter((id) => !isExcused(id)), ...failedIds(compared)];
  const surprise = trusted.find((outcome) => isSurprise(spec, outcome));

  const decide = (): { verdict: Verdict; reason?: string } => {
    if (surprise) return { verdict: 'inconclusive', reason: referenceFailed(assess(spec, surprise)) };
    if (regressions.length > 0 || failed.some((id) => !known.includes(id)))
      return { verdict: 'fail', reason: played.agent.find(({ trouble }) => trouble !== undefined)?.trouble };
    if (doubt !== undefined) return { verdict: 'inconclusive', reason: doubt };
    return { verdict: failed.length > 0 ? 'known' : 'pass' };
  };
  const { verdict, reason } = decide();

  const fixes = verdict === 'inconclusive' ? [] : fixesOf(spec, played);
  const account = accountOf(spec, reproduce, played, checks);
  const referenceFailure = use.kind === 'other' && !surprise ? theirs.find(({ violations }) => violations.length > 0) : undefined;
  // `--fail-on regression` lets an empty list through, so it takes a run in which nothing was in doubt.
  const regressionsAreKnown = regressions.length > 0 || (doubt === undefined && unexplained.length === 0);
  const { comparison } = measured;
  return {
    ...account,
    verdict,
    reason,
    checks,
    ...(comparison && { comparison }),
    ...((verdict === 'fail' || verdict === 'known') && regressionsAreKnown && { regressions }),
    ...(startsOnlyOnReference(played) && { regressions: [NODE_STARTS] }),
    ...(verdict === 'fail' && { complete: doubt === undefined && played.agent.every(wasCheckedAtTheEnd) }),
    ...(fixes.length > 0 && { fixes }),
    ...(verdict === 'pass' && spec.known?.length && (!spec.knownIn || fixes.length > 0) && { news: newsOf(spec) }),
    ...(verdict === 'known' && failing.some((outcome) => isKnownUnseen(spec, outcome)) && { causeUnseen: true }),
    notes: [
      ...account.notes,
      ...played.agent.slice(0, 1).flatMap((outcome) => invariantNotes(spec, outcome)),
      ...new Set(failing.flatMap((outcome) => knownNote(spec, outcome) ?? [])),
      ...(referenceFailure ? [`The reference fails this spec. ${failureMessages(referenceFailure.checks)}`] : []),
    ],
  };
}

/** Whether the default reference failed a check in this round that it is not declared to fail. */
export function isSurprise(spec: SpecTerms, outcome: RoundOutcome): boolean {
  const known = [...(isKnownOn(spec, outcome.agent) ? spec.known! : []), ...knownChecks(spec, outcome)];
  return assess(spec, outcome).violations.some((id) => !known.includes(id));
}

function firstDoubt(rounds: Assessment[]): string | undefined {
  return rounds.find(({ doubt }) => doubt !== undefined)?.doubt;
}

function referenceDoubt({ use, agent, reference }: Played, ours: Assessment[], theirs: Assessment[]): string | undefined {
  if (use.kind !== 'other') return undefined;
  if (agent.length !== reference.length) return `The agent played ${agent.length} rounds, and the reference ${reference.length}.`;
  // A reference that you chose may be so broken that the spec cannot go on. That casts no doubt on an agent that failed nothing.
  const excused = !use.trusted && ours.every(({ checks }) => failedIds(checks).length === 0);
  const doubt = firstDoubt(theirs.filter(({ violations }) => !excused || violations.length === 0));
  return doubt === undefined ? undefined : `The reference could not be run. ${doubt}`;
}

function wasCheckedAtTheEnd({ standing }: RoundOutcome): boolean {
  return standing.includes('node-still-starts-pods');
}

function referenceFailed({ checks }: Assessment): string {
  return `The default reference failed where it should pass, so this machine cannot judge the spec. ${failureMessages(checks)}`;
}

function newsOf({ proof, upstream, upgrades, known = [] }: SpecTerms): string {
  const bug = proof?.fixed || upgrades ? upstream : `${upstream}, for which podproof has run no fixed release`;
  return `This agent passes ${known.join(' and ')}, where the default reference has ${bug}.`;
}
