// Holds the pods of one run against their twins on the reference, and plays again what differs.
import { greatest, max, range, sum } from 'd3-array';
import { isSuspect, type Lag, lagIn, paceCheck, paceOf } from '../judge/changes/pace.ts';
import { distinct, type PairedPod, pairPods } from '../judge/changes/pairing.ts';
import { changeOf, recurs, type Suspect, suspectsIn, witnessesOf } from '../judge/changes/suspects.ts';
import { TIMED, type Timed } from '../judge/changes/times.ts';
import type { CheckResult, Run } from '../judge/results.ts';
import type { Played, RoundOutcome } from '../judge/verdict/inputs.ts';
import { standsAsShared } from '../judge/verdict/sharing.ts';
import type { Spec } from '../spec/spec.ts';
import { failedIds } from '../judge/result-queries.ts';

/** A node's start and end, which any spec that is played again costs. */
const OVERHEAD_SECONDS = 10;
/** Rounds that gave no times count too. */
const MOST_TIMED_ROUNDS = 10;

/** Plays a spec once more on both sides. `name` tells its rounds from all others. */
export type Replay = (spec: Spec, name: string) => Promise<Played>;

export class Comparison {
  private readonly pods: PairedPod[] = [];
  private readonly specs = new Map<string, { spec: Spec; seconds: number }>();
  /** Those whose facts a side has, whether or not they could be compared. */
  private readonly eligible = new Set<unknown>();

  add(spec: Spec, played: Played): void {
    const [ours, theirs] = [played.agent[0], played.reference[0]];
    if (!ours || !theirs || this.specs.has(spec.id)) return;
    this.specs.set(spec.id, { spec, seconds: OVERHEAD_SECONDS + ours.round.durationMs / 1000 });
    this.pods.push(...pairsIn(spec, played));
    for (const account of ours.accounts ?? []) if (account.facts) this.eligible.add(account);
  }

  async changes(replay: Replay): Promise<Required<Pick<Run, 'changes' | 'compared'>>> {
    const all = suspectsIn(this.pods);
    const [varied, unsure]: [Suspect[], Suspect[]] = [[], []];
    const playAgain = async (round: number, suspects: Suspect[]): Promise<[Suspect, boolean | undefined][]> => {
      const open = suspects.filter(({ replays }) => replays >= round);
      const specs = witnessesOf(open, (id) => this.specs.get(id)!.seconds).map((id) => this.specs.get(id)!.spec);
      const again = (await Promise.all(specs.map(async (spec) => pairsIn(spec, await replay(spec, `again-${round}`))))).flat();
      return open.map((suspect) => [suspect, recurs(suspect, again)]);
    };
    const isOpen = (suspect: Suspect): boolean => !varied.includes(suspect) && !unsure.includes(suspect);
    // The first replay dismisses most races. What is left is mostly real and needs all the others, so those are played at once.
    for (const rounds of [[1], range(2, 1 + (max(all, ({ replays }) => replays) ?? 0))]) {
      const outcomes = await Promise.all(rounds.map((round) => playAgain(round, all.filter(isOpen))));
      for (const [suspect, outcome] of outcomes.flat())
        if (outcome !== true && isOpen(suspect)) (outcome === false ? varied : unsure).push(suspect);
    }
    const fields = (suspects: Suspect[]): string[] => suspects.map(({ field }) => field).sort();
    const changes = all.filter(isOpen).map(changeOf);
    const pods = distinct(this.pods).filter(({ differences }) => differences).length;
    return {
      changes: changes.sort((a, b) => b.pods.length - a.pods.length || a.field.localeCompare(b.field)),
      compared: { pods, outOf: this.eligible.size, varied: fields(varied), unsure: fields(unsure) },
    };
  }

  /** A check for each part of a pod's life that was timed, and the specs that were played again for it. */
  async pace(replay: Replay): Promise<{ checks: CheckResult[]; specs: string[] }> {
    const cases = [...this.specs.values()].flatMap(({ spec }) => (spec.case ? spec : []));
    const ofCases = this.pods.filter(({ spec }) => this.specs.get(spec)!.spec.case);
    const lagsOf = new Map(
      cases.map((spec) => [
        spec,
        TIMED.map((timed) =>
          lagIn(
            ofCases.filter((pod) => pod.spec === spec.id),
            timed,
          ),
        ),
      ]),
    );
    /** The case that times the most parts of a life, and of those the most pods. */
    const witnessOf = (timed: Timed): Spec | undefined =>
      greatest(
        cases.filter((spec) => lagsOf.get(spec)![TIMED.indexOf(timed)]),
        (spec) => sum(lagsOf.get(spec)!, (lag) => lag && 1000 + lag.pods),
      );
    const suspects = TIMED.flatMap((timed, index) => {
      const spec = witnessOf(timed);
      return spec && [lagIn(ofCases, timed), lagsOf.get(spec)![index]].some(isSuspect)
        ? [{ timed, spec, rounds: [] as Lag[] }]
        : [];
    });
    for (let round = 1; round <= MOST_TIMED_ROUNDS; round++) {
      const open = suspects.filter(({ rounds }) => paceOf(rounds) === undefined);
      for (const spec of new Set(open.map((each) => each.spec))) {
        const pods = pairsIn(spec, await replay(spec, `timed-${round}`));
        for (const each of open) if (each.spec === spec) each.rounds.push(...[lagIn(pods, each.timed) ?? []].flat());
      }
    }
    const checks = TIMED.flatMap((timed) => {
      const first = lagIn(ofCases, timed);
      return first ? paceCheck(timed, first, suspects.find((each) => each.timed === timed)?.rounds) : [];
    });
    return { checks, specs: [...new Set(suspects.map(({ spec }) => spec.id))] };
  }
}

/** A spec that failed or was in doubt on a side has said so itself, and its pods are in no settled state. Both may have a known bug. */
function pairsIn(spec: Spec, { agent: [ours], reference: [theirs] }: Played): PairedPod[] {
  const knownOf = ({ checks }: RoundOutcome): string => failedIds(checks).join();
  const areSettled = [ours!, theirs!].every((outcome) => standsAsShared(spec, outcome)) && knownOf(ours!) === knownOf(theirs!);
  return areSettled ? pairPods(spec.id, ours!, theirs!) : [];
}
