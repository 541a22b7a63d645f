import type { CheckResult, Samples, SpecResult } from '../results.ts';
import { adviceOn } from './blame.ts';
import type { Played, RoundOutcome, SpecTerms } from './inputs.ts';
import { roundOf, roundVerdict } from './round.ts';

type Account = Omit<SpecResult, 'verdict' | 'reason' | 'checks'>;

/** The fields that a result must have, with nothing in them. */
export const BLANK_RESULT: Omit<SpecResult, 'spec' | 'verdict'> = {
  ...{ title: '', story: '', upstream: '', remedy: '', reproduce: '' },
  ...{ durationMs: 0, checks: [], samples: {}, settings: {}, notes: [], faults: [], rounds: [] },
};

/** A result with no round behind it. */
export function emptyResult(spec: SpecTerms, reproduce: string, verdict: 'skipped' | 'inconclusive', reason: string): SpecResult {
  return { ...accountOf(spec, reproduce, { use: { kind: 'none' }, agent: [], reference: [] }), verdict, reason, checks: [] };
}

/** The part of a result that tells what was played, and decides nothing. The notes and faults are the worst round's. */
export function accountOf(
  spec: SpecTerms,
  reproduce: string,
  { use, agent, reference }: Played,
  checks: CheckResult[] = [],
): Account {
  const { id, title, story, symptom } = spec;
  const giving = (verdict: string): RoundOutcome | undefined => agent.find((outcome) => roundVerdict(spec, outcome) === verdict);
  const worst = giving('fail') ?? giving('inconclusive') ?? agent[0];
  return {
    spec: id,
    title,
    story,
    symptom,
    ...adviceOn(spec, agent, checks),
    durationMs: agent.reduce((sum, { round }) => sum + round.durationMs, 0),
    samples: pooledSamples(agent),
    ...(use.kind === 'other' && { referenceSamples: pooledSamples(reference) }),
    settings: settingsOf(spec),
    notes: [
      ...(worst?.notes ?? []),
      ...agent.flatMap(({ kept }) => (kept ? [`The cluster is still up. Enter it with: podproof shell ${kept}`] : [])),
      ...(use.kind === 'none' && use.note ? [use.note] : []),
      ...(use.kind === 'identical' ? ['The agent is the reference, so only its own rounds ran and nothing was compared.'] : []),
    ],
    faults: worst?.faults ?? [],
    rounds: [...agent, ...reference].flatMap((outcome) => [
      ...(outcome.sharedRound ? [outcome.sharedRound] : []),
      roundOf(spec, outcome),
    ]),
    reproduce,
  };
}

function settingsOf({ setup }: SpecTerms): SpecResult['settings'] {
  const settings = (['kubelet', 'containerd', 'featureGates'] as const).flatMap((program) =>
    Object.entries(setup?.[program] ?? {}).map(([key, value]): [string, string] => [
      `${program}.${key}`,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]),
  );
  return Object.fromEntries(settings);
}

function pooledSamples(rounds: RoundOutcome[]): Samples {
  const pooled: Samples = {};
  for (const [name, values] of rounds.flatMap(({ samples }) => Object.entries(samples))) (pooled[name] ??= []).push(...values);
  return pooled;
}
