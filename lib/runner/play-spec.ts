import { MAX_ROUNDS } from '../checks/comparison.ts';
import type { Round } from '../results/schema.ts';
import type { Played, ReferenceUse, RoundOutcome, SpecTerms } from '../verdict/inputs.ts';
import { roundVerdict } from '../verdict/round.ts';
import { isSurprise } from '../verdict/spec.ts';
import { compareTimes } from '../verdict/times.ts';

export type PlayRound = (side: Round['side'], number: number) => Promise<RoundOutcome>;

/** Plays a spec on the agent, and on the reference for as many rounds as the comparison of their times needs. */
export async function playSpec(spec: SpecTerms, use: ReferenceUse, play: PlayRound): Promise<Played> {
  if (use.kind !== 'other') return { use, agent: [await play('agent', 1)], reference: [] };

  const agent: RoundOutcome[] = [];
  const reference: RoundOutcome[] = [];
  const spoilt = (): boolean =>
    [...agent, ...reference].some((outcome) => roundVerdict(spec, outcome) === 'inconclusive') ||
    (use.trusted && reference.some((outcome) => isSurprise(spec, outcome)));
  do {
    // Side by side, so that both meet the same load.
    const number = agent.length + 1;
    const [ours, theirs] = await Promise.all([play('agent', number), play('reference', number)]);
    agent.push(ours);
    reference.push(theirs);
  } while (agent.length < MAX_ROUNDS && !spoilt() && !compareTimes(agent, reference).settled);
  return { use, agent, reference };
}
