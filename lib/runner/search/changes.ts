// Plays scenarios that have no fault on the reference too, and follows up what differs.
import { z } from 'zod';
import { type PairedPod, pairPods } from '../../judge/changes/pairing.ts';
import { changeOf, recurs, type Suspect, suspectsIn } from '../../judge/changes/suspects.ts';
import type { PreparedAgent } from '../../node/provider.ts';
import type { Differences } from '../../report/search/findings.ts';
import { type Scenario, scenarioName } from '../../spec/scenarios/scenario.ts';
import type { BatchResult } from './batch.ts';
import type { Nodes } from './nodes.ts';

/** Of the scenarios that showed one difference, so many are played again. */
const WITNESSES = 3;
/** A difference that varied is not followed up again. The oldest makes way. */
const MAX_DISMISSED = 1000;

export const dismissedSchema = z.array(z.string());

const keyOf = ({ field, sightings: [first] }: Suspect): string =>
  [field, first!.agent, first!.reference].join('\n').slice(0, 300);

export class ChangeSearch {
  /** The fields that are being followed up. */
  private readonly underWay = new Set<string>();

  constructor(
    private readonly nodes: Pick<Nodes, 'play'>,
    private readonly reference: PreparedAgent,
    readonly found: Differences,
    readonly dismissed: string[],
  ) {}

  /** `onPlayed` gets what the agent did, before any difference is followed up. */
  async play(scenarios: Scenario[], onPlayed: (result: BatchResult) => void): Promise<void> {
    const { changes, compared } = this.found;
    const pods = await this.playOnBoth(scenarios, false, onPlayed);
    compared.outOf += scenarios.length;
    compared.pods += pods.length;
    const isNew = (suspect: Suspect): boolean =>
      !this.underWay.has(suspect.field) &&
      !this.dismissed.includes(keyOf(suspect)) &&
      changes.every(({ field }) => field !== suspect.field);
    const suspects = suspectsIn(pods).filter(isNew);
    for (const { field } of suspects) this.underWay.add(field);
    await this.followUp(suspects, scenarios, 1);
    for (const { field } of suspects) this.underWay.delete(field);
  }

  private async followUp(suspects: Suspect[], scenarios: Scenario[], round: number): Promise<void> {
    if (suspects.length === 0) return;
    const { changes, compared } = this.found;
    const names = suspects.flatMap(({ sightings }) => sightings.slice(0, WITNESSES).map(({ pod }) => pod.agent.key));
    const witnesses = scenarios.filter((scenario) => names.includes(scenarioName(scenario)));
    const isLast = ({ replays }: Suspect): boolean => replays === round;
    const again = await this.playOnBoth(witnesses, suspects.some(isLast));
    const open = suspects.filter((suspect) => {
      const outcome = recurs(suspect, again);
      if (outcome === undefined) compared.unsure = [...new Set([...compared.unsure, suspect.field])];
      else compared.unsure = compared.unsure.filter((field) => field !== suspect.field);
      if (outcome === false) {
        compared.varied = [...new Set([...compared.varied, suspect.field])];
        if (this.dismissed.push(keyOf(suspect)) > MAX_DISMISSED) this.dismissed.shift();
      }
      if (outcome && isLast(suspect)) {
        const last = suspectsIn(again).find(({ field }) => field === suspect.field)!;
        changes.push({ ...changeOf(last), pods: [...new Set(suspect.sightings.map(({ pod }) => `"${pod.agent.key}"`))] });
      }
      return outcome && !isLast(suspect);
    });
    await this.followUp(open, witnesses, round + 1);
  }

  private async playOnBoth(
    scenarios: Scenario[],
    isSaved: boolean,
    onPlayed?: (result: BatchResult) => void,
  ): Promise<PairedPod[]> {
    const choices = { compares: true, isSaved };
    const [ours, theirs] = await Promise.all([
      this.nodes.play(scenarios, choices),
      this.nodes.play(scenarios, { ...choices, on: this.reference }),
    ]);
    onPlayed?.(ours);
    return pairPods('search', ours, theirs);
  }
}
