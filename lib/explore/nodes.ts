import { setTimeout as sleep } from 'node:timers/promises';
import type { PreparedAgent } from '../node/provider.ts';
import type { RunFolder } from '../report/store/run-folder.ts';
import { OwnCluster } from '../runner/round-cluster.ts';
import { runRound } from '../runner/round.ts';
import type { Scenario } from '../scenarios/scenario.ts';
import { meets } from '../spec/needs.ts';
import type { Spec } from '../spec/spec.ts';
import type { Verdict } from '../results/schema.ts';
import { judgeSpec } from '../verdict/spec.ts';
import type { Admission } from './admission.ts';
import { type BatchResult, type Outcome, playBatch, type Saving } from './batch.ts';
import { canJoin } from './sharing.ts';

/** Time for the replays of other suspects to join a node. */
const GATHER_MS = 2000;

interface Waiting {
  scenario: Scenario;
  resolve: (outcome: Outcome) => void;
}

/** Plays scenarios, each batch on a clean node. */
export class Nodes {
  /** Each takes in more scenarios until its turn comes. */
  private readonly forming = new Set<Waiting[]>();

  constructor(
    private readonly agent: PreparedAgent,
    private readonly admission: Admission,
    private readonly signal: AbortSignal,
    private readonly onPlayed: (result: BatchResult, on: PreparedAgent) => Promise<void>,
    /** For the agent's nodes whose recordings nothing else asks for. */
    private readonly usualSaving: () => Saving,
  ) {}

  play(scenarios: Scenario[], { on = this.agent, saving }: { on?: PreparedAgent; saving?: Saving } = {}): Promise<BatchResult> {
    return this.admission.inTurn(() => this.playNow(scenarios, on, saving));
  }

  /** Beside whatever else is asked for at about this time. */
  playShared(scenario: Scenario): Promise<Outcome> {
    const scenariosOf = (batch: Waiting[]): Scenario[] => batch.map((each) => each.scenario);
    const batch = [...this.forming].find((each) => canJoin(scenariosOf(each), scenario)) ?? [];
    const outcome = new Promise<Outcome>((resolve) => batch.push({ scenario, resolve }));
    if (this.forming.has(batch)) return outcome;
    this.forming.add(batch);
    const playAll = async (): Promise<void> => {
      this.forming.delete(batch);
      const { outcomes } = await this.playNow(scenariosOf(batch), this.agent);
      batch.forEach(({ resolve }, index) => resolve(outcomes[index]!));
    };
    void sleep(GATHER_MS).then(() => this.admission.inTurn(playAll));
    return outcome;
  }

  /** The agent's verdict on a spec of the catalogue's. `path` is for the round's recording and logs. */
  async verdictOn(spec: Spec, folder: RunFolder, path: string): Promise<Verdict> {
    const { agent, signal } = this;
    if (!spec.needs.every((need) => meets(agent, need, spec.setup))) return 'skipped';
    const options = { signal, switchedOff: [], keep: false, thorough: false, onStage: () => {} };
    const request = { spec, prepared: agent, side: 'agent', folder, path } as const;
    const outcome = await this.admission.inTurn(() => runRound(new OwnCluster(agent, spec, signal), request, options));
    const { verdict, checks } = judgeSpec(spec, '', { use: { kind: 'none' }, agent: [outcome], reference: [] });
    // Another spec's bug can make it known, and that does not show that the agent has this one.
    return verdict === 'known' && !checks.some(({ causes }) => causes?.includes(spec.id)) ? 'pass' : verdict;
  }

  private async playNow(scenarios: Scenario[], on: PreparedAgent, saving?: Saving): Promise<BatchResult> {
    const result = await playBatch(on, scenarios, this.signal, saving ?? (on === this.agent ? this.usualSaving() : undefined));
    await this.onPlayed(result, on);
    return result;
  }
}
