import { greatest } from 'd3-array';
import { readRecording } from '../../recording/file.ts';
import { endOf, entriesOf } from '../../recording/recording.ts';
import type { CheckResult, Round, SpecResult } from '../../judge/results.ts';
import { VERDICTS_WORST_FIRST } from '../../judge/verdict/policy.ts';
import type { Locate } from '../evidence/gather.ts';

/** In milliseconds since the epoch. */
export interface Span {
  start: number;
  stop: number;
}

/** In the order of a result's faults and checks. Undefined for one that no recording has. */
export type StepTimes = Record<'faults' | 'checks', (Span | undefined)[]>;

interface RoundTimes {
  faults: { name: string; span: Span }[];
  checks: { id: string; verdict: CheckResult['verdict']; span: Span }[];
}

/** How long each fault was in place, and how long each check waited, in the round that the result tells of. */
export async function stepTimes(result: SpecResult, locate: Locate): Promise<StepTimes> {
  // A round beside other specs decides nothing if it was played again alone.
  const rank = ({ verdict, shared }: Round): number =>
    shared && verdict !== 'pass' ? VERDICTS_WORST_FIRST.length : VERDICTS_WORST_FIRST.indexOf(verdict);
  const rounds: RoundTimes[] = [];
  // Dozens of cases have one recording, and each would read it again.
  for (const { recording } of result.rounds
    .filter(({ side, pods }) => side === 'agent' && !pods)
    .sort((a, b) => rank(a) - rank(b))) {
    const path = recording && locate(recording);
    // The page names a recording that cannot be read.
    if (path) rounds.push(await timesIn(path).catch(() => ({ faults: [], checks: [] })));
  }

  const faults = rounds.flatMap((round) => round.faults);
  const checks = rounds.flatMap((round) => round.checks);
  return {
    faults: result.faults.map(({ name }, index) => {
      const earlier = result.faults.slice(0, index).filter((fault) => fault.name === name).length;
      return faults.filter((fault) => fault.name === name)[earlier]?.span;
    }),
    checks: result.checks.map(({ id, verdict }) => {
      const made = checks.filter((check) => check.id === id);
      const alike = made.filter((check) => check.verdict === verdict);
      // The checks of `podproof latency` tell of the slowest pod of all rounds.
      const told = result.percentiles ? greatest(alike, ({ span }) => span.stop - span.start) : alike[0];
      return (told ?? made[0])?.span;
    }),
  };
}

async function timesIn(path: string): Promise<RoundTimes> {
  const entries = await readRecording(path);
  const [clock] = entriesOf(entries, 'clock');
  if (!clock) return { faults: [], checks: [] };
  const span = (from: number, to: number): Span => {
    const start = Math.round(clock.epochMs - clock.t + from);
    return { start, stop: start + Math.max(0, Math.round(to - from)) };
  };
  const stages = entriesOf(entries, 'fault');
  return {
    faults: stages.flatMap(({ name, stage, t }, index) => {
      if (stage !== 'applied') return [];
      const undone = stages.slice(index).find((later) => later.name === name && later.stage === 'undone');
      return { name, span: span(t, undone?.t ?? endOf(entries)) };
    }),
    checks: entriesOf(entries, 'check').map(({ id, verdict, wait, t }) => ({
      id,
      verdict,
      span: span(wait?.since ?? t, wait?.cameAt ?? t),
    })),
  };
}
