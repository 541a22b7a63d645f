// Many cases as one round, and that round's outcome as each case's own.
import { checkResult } from '../judge/checks/outcome.ts';
import type { CheckResult } from '../judge/results.ts';
import type { Violation } from '../judge/invariants/invariants.ts';
import type { RoundOutcome } from '../judge/verdict/inputs.ts';
import { CasePlay } from '../spec/case-play.ts';
import { spec } from '../spec/spec.ts';
import type { RoundRequest } from './round.ts';

/** Such as `-again-1`, without the side. */
const roundOf = ({ path, side }: RoundRequest): string => path.split('/').at(-1)!.replace(side, '');

/** Whether two cases are of one node and one round. If their sides differ, each node is the other's twin. */
export function canPlayTogether(a: RoundRequest, b: RoundRequest): boolean {
  return a.spec.case?.node === b.spec.case?.node && a.folder === b.folder && roundOf(a) === roundOf(b);
}

export async function playCases(
  requests: RoundRequest[],
  play: (request: RoundRequest) => Promise<RoundOutcome>,
): Promise<RoundOutcome[]> {
  const [first] = requests as [RoundRequest];
  const { node } = first.spec.case!;
  const cases = new Map(requests.map((request) => [request.spec.id, request.spec.case!]));
  const checks = Object.fromEntries(requests.map((request) => [request.spec.id, request.spec.title]));
  let playing: CasePlay | undefined;
  const whole = spec({ id: `lifecycle-${node.name}`, title: node.name, setup: node.setup, checks }, (context) =>
    (playing = new CasePlay(context, node, cases)).play(),
  );
  // The files lie in the first case's folder, which no other round has.
  const outcome = await play({
    ...first,
    spec: { ...whole, ofCases: true },
    accounts: requests.some(({ accounts }) => accounts),
  });

  const owned = new Set([...(playing?.played.values() ?? [])].flatMap(({ pods }) => [...pods]));
  return [...cases].map(([id, { location, source }]) => {
    const { pods = new Set<string>(), notes = [], durationMs = outcome.round.durationMs } = playing?.played.get(id) ?? {};
    // A pod of no case's, as the last one of the round is, answers for the node.
    const isOwn = ({ pod = '' }: Pick<Violation, 'pod'>): boolean => pods.has(pod) || !owned.has(pod);
    const forCase = (check: CheckResult): CheckResult => {
      if (check.id === id) return { ...check, location };
      if (check.id !== 'nothing-left-behind' || (check.pods?.some((pod) => isOwn({ pod })) ?? true)) return check;
      return checkResult(check.id, check.expected, { verdict: 'pass', seen: 'Nothing was left of its own pods' });
    };
    return {
      ...outcome,
      checks: outcome.checks.filter((check) => check.id === id || !cases.has(check.id)).map(forCase),
      broken: outcome.broken?.filter(isOwn),
      undecided: outcome.undecided?.filter(isOwn),
      accounts: outcome.accounts?.filter(({ name }) => pods.has(name)),
      notes: [...notes, `Kubernetes promises this at ${source}`, ...outcome.notes],
      round: { ...outcome.round, durationMs, pods: [...pods] },
    };
  });
}
