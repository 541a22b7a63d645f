import type { RoundOutcome } from '../verdict/inputs.ts';
import type { PodAccount } from './accounts.ts';
import { ABSENT, type Difference, differencesOf } from './differences.ts';

/** One pod, as both sides played it in one spec at the same time. */
export interface PairedPod {
  spec: string;
  agent: PodAccount;
  reference: PodAccount;
  recordings: { agent?: string; reference?: string };
  /** Absent if its facts were not compared. */
  differences?: Difference[];
}

type Side = Pick<RoundOutcome, 'accounts' | 'round'>;

export function pairPods(spec: string, ours: Side, theirs: Side): PairedPod[] {
  const byKey = new Map(theirs.accounts?.map((account) => [account.key, account]));
  const recordings = { agent: ours.round.recording, reference: theirs.round.recording };
  return (ours.accounts ?? []).flatMap((agent) => {
    const reference = byKey.get(agent.key);
    const differences = agent.facts && reference?.facts ? toldOnce(differencesOf(agent.facts, reference.facts)) : undefined;
    return reference ? [{ spec, agent, reference, recordings, differences }] : [];
  });
}

/** What a pod's status showed before its deletion is no further change afterwards. */
function toldOnce(differences: Difference[]): Difference[] {
  const idOf = ({ field, agent, reference }: Difference): string =>
    JSON.stringify([field, agent === ABSENT || (reference !== ABSENT && [agent, reference])]);
  const before = new Set(
    differences.flatMap(({ field, ...values }) =>
      field.startsWith('status.') ? idOf({ field: field.replace('status', 'statusAfterDeletion'), ...values }) : [],
    ),
  );
  return differences.filter((each) => !before.has(idOf(each)));
}

/** Cases share pods, so one pod may be paired in several of them. */
export function distinct(pods: PairedPod[]): PairedPod[] {
  return [...new Map(pods.map((pod) => [pod.agent, pod])).values()];
}
