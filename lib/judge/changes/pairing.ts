import type { RoundOutcome } from '../verdict/inputs.ts';
import type { PodAccount } from './accounts.ts';
import { type Difference, differencesOf } from './differences.ts';

/** One pod, as both sides played it in one spec at the same time. */
export interface PairedPod {
  spec: string;
  agent: PodAccount;
  reference: PodAccount;
  recordings: { agent?: string; reference?: string };
  /** Absent if its facts were not compared. */
  differences?: Difference[];
}

export function pairPods(spec: string, ours: RoundOutcome, theirs: RoundOutcome): PairedPod[] {
  const byKey = new Map(theirs.accounts?.map((account) => [account.key, account]));
  const recordings = { agent: ours.round.recording, reference: theirs.round.recording };
  return (ours.accounts ?? []).flatMap((agent) => {
    const reference = byKey.get(agent.key);
    const differences = agent.facts && reference?.facts ? differencesOf(agent.facts, reference.facts) : undefined;
    return reference ? [{ spec, agent, reference, recordings, differences }] : [];
  });
}

/** Cases share pods, so one pod may be paired in several of them. */
export function distinct(pods: PairedPod[]): PairedPod[] {
  return [...new Map(pods.map((pod) => [pod.agent, pod])).values()];
}
