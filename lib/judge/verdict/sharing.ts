import type { CheckResult } from '../results.ts';
import type { RoundOutcome, SpecTerms } from './inputs.ts';
import { knownChecks } from './known.ts';
import { assess, roundOf } from './round.ts';

/** Whether a round beside other specs is the last word. Anything but a pass or a known failure may be a neighbour's doing. */
export function standsAsShared(spec: SpecTerms, outcome: RoundOutcome): boolean {
  const { violations, doubt } = assess(spec, outcome);
  const known = knownChecks(spec, outcome);
  return doubt === undefined && violations.every((id) => known.includes(id));
}

export function lostKubelet({ checks }: RoundOutcome): boolean {
  return checks.some(({ id, verdict }) => id === 'kubelet-stays-up' && verdict === 'fail');
}

/**
 * The outcome of a spec that was played again on a cluster of its own. What went wrong beside the others stays as trouble
 * unless it is accounted for: it went wrong alone too, for the same cause; it was only late, and the canary saw the load; or the kubelet died,
 * and another spec makes it die alone too.
 */
export function afterSharing(spec: SpecTerms, shared: RoundOutcome, alone: RoundOutcome, culpritFound: boolean): RoundOutcome {
  const sharedRound = roundOf(spec, shared);
  const unmet = assess(spec, shared).checks.filter(
    ({ id, verdict }) =>
      verdict !== 'pass' && !(verdict === 'fail' && [knownChecks(spec, shared), spec.relative].flat().includes(id)),
  );
  const onlyLate = shared.trouble === undefined && unmet.length > 0 && unmet.every(({ id }) => shared.strained?.includes(id));
  const seen = [...unmet.map(({ id, seen }) => `${id}: ${seen.replace(/\.$/, '')}.`), shared.trouble].filter(Boolean).join(' ');
  const account = `Beside other specs on one cluster, it gave ${sharedRound.verdict}. ${seen || assess(spec, shared).doubt}`;
  if (onlyLate || (lostKubelet(shared) && culpritFound))
    return { ...alone, sharedRound, notes: [...alone.notes, `${account} The verdict is from a cluster of its own.`] };
  const { checks, doubt } = assess(spec, alone);
  const recurs = ({ id, causes = [] }: CheckResult): boolean =>
    causes.every((cause) => checks.some((check) => check.id === id && check.causes?.includes(cause)));
  const cameAgain = assess(spec, shared).doubt === undefined && unmet.every(recurs);
  if (!standsAsShared(spec, alone))
    return { ...alone, sharedRound, notes: [...alone.notes, account], trouble: cameAgain ? alone.trouble : (doubt ?? account) };
  const advice = 'On a cluster of its own it did not. Run it with --repeat and --no-share to see how often it fails.';
  return { ...alone, sharedRound, trouble: `${account} ${advice}` };
}
