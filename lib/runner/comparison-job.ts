import { BLANK_COMPARISON, changeChecks, withChecks } from '../judge/changes/result.ts';
import { failedChecks } from '../judge/result-queries.ts';
import type { CheckResult, SpecResult } from '../judge/results.ts';
import type { Played } from '../judge/verdict/inputs.ts';
import { judgeSpec } from '../judge/verdict/spec.ts';
import type { AgentPair } from './agent-pair.ts';
import type { Comparison, Replay } from './comparison.ts';
import { type LastJob, UNFINISHED } from './session.ts';

/** `isGate` is `--fail-on change`. Only cases are timed, since a spec of the catalogue times what its bug is about. */
export function comparisonJob(
  comparison: Comparison,
  pair: AgentPair,
  { isGate, isTimed }: Record<'isGate' | 'isTimed', boolean>,
): LastJob {
  return {
    ...((isGate || isTimed) && { placeholder: { ...BLANK_COMPARISON, reason: UNFINISHED } }),
    async run(play, results) {
      const began = Date.now();
      const replayed: SpecResult[] = [];
      const replay: Replay = async (spec, name) => {
        const [ours, theirs] = await Promise.all(
          (['agent', 'reference'] as const).map((side) =>
            play({ spec, side, prepared: pair[side]!, path: `${side}-${name}`, accounts: true }),
          ),
        );
        const played: Played = { use: { kind: 'other', trusted: false }, agent: [ours!], reference: [theirs!] };
        replayed.push(judgeSpec(spec, '', played, { checks: [] }));
        return played;
      };
      const [found, pace] = await Promise.all([comparison.changes(replay), comparison.pace(replay)]);
      const broken = replayed.filter(({ verdict, regressions }) => verdict === 'fail' && regressions?.length);
      const checks = [...pace.checks, ...broken.flatMap(failuresAgain), ...(isGate ? changeChecks({ ...found, results }) : [])];
      const ofChanges = isGate
        ? [...found.changes.map(({ example }) => example.spec), ...results.flatMap(({ spec, fixes }) => (fixes ? spec : []))]
        : [];
      const of = [...new Set([...pace.specs, ...broken.map(({ spec }) => spec), ...ofChanges])];
      const reproduce = of.length > 0 ? pair.commandFor(['run', ...of, ...(isGate ? ['--fail-on', 'change'] : [])]) : '';
      const rounds = replayed.flatMap((result) => result.rounds);
      return {
        ...found,
        result: withChecks({ ...BLANK_COMPARISON, of, reproduce, rounds, durationMs: Date.now() - began }, checks),
      };
    },
  };
}

/** A failure counts in whichever playing it comes. */
function failuresAgain({ spec, checks, regressions }: SpecResult): CheckResult[] {
  return failedChecks(checks).flatMap((check) =>
    regressions!.includes(check.id) ? { ...check, id: `${spec} played again: ${check.id}` } : [],
  );
}
