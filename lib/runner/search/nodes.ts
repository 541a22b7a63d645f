import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadCatalogue } from '../../spec/catalogue/catalogue.ts';
import type { PreparedAgent } from '../../node/provider.ts';
import { FINDINGS_FOLDER } from '../../report/store/files.ts';
import type { RunFolder } from '../../report/store/output-folder.ts';
import type { Verdict } from '../../judge/results.ts';
import type { Pool } from '../pool.ts';
import type { Scenario } from '../../spec/scenarios/scenario.ts';
import { meets } from '../../spec/needs.ts';
import { judgeSpec } from '../../judge/verdict/spec.ts';
import { Batch, type BatchResult, canJoin, type Outcome, type Saving } from './batch.ts';

/** Time for the replays of other suspects to join a node. */
const GATHER_MS = 2000;

export interface NodesTerms {
  agent: PreparedAgent;
  pool: Pick<Pool, 'play' | 'playInTurn'>;
  folder: RunFolder;
  /** Picks what the agent's nodes are saved for, where nothing else is asked. */
  isWanted: Saving['isWanted'];
  onPlayed: (result: BatchResult) => void;
}

/** Gives a search's scenarios to the pool, each batch as a round on a clean node. */
export class Nodes {
  /** Each takes in more scenarios until its turn comes. */
  private readonly forming = new Map<Batch, Promise<BatchResult>>();

  constructor(private readonly terms: NodesTerms) {}

  play(scenarios: Scenario[], choices: { on?: PreparedAgent; isWanted?: Saving['isWanted'] } = {}): Promise<BatchResult> {
    return this.playBatch(new Batch(scenarios), choices);
  }

  /** Beside whatever else is asked for at about this time. */
  async playShared(scenario: Scenario): Promise<Outcome> {
    const batch = [...this.forming.keys()].find(({ scenarios }) => canJoin(scenarios, scenario)) ?? new Batch([]);
    const place = batch.scenarios.push(scenario) - 1;
    if (place === 0)
      this.forming.set(
        batch,
        sleep(GATHER_MS).then(() => this.playBatch(batch)),
      );
    return (await this.forming.get(batch)!).outcomes[place]!;
  }

  /** The agent's verdict on a spec of the catalogue's. */
  async verdictOn(id: string): Promise<Verdict> {
    const { agent, pool } = this.terms;
    const spec = (await loadCatalogue()).find((each) => each.id === id)!;
    if (!spec.needs.every((need) => meets(agent, need, spec.setup))) return 'skipped';
    const outcome = await pool.play({ spec, prepared: agent, side: 'agent', ...this.placeFor(id) });
    const { verdict, checks } = judgeSpec(spec, '', { use: { kind: 'none' }, agent: [outcome], reference: [] });
    // Another spec's bug can make it known, and that does not show that the agent has this one.
    return verdict === 'known' && !checks.some(({ causes }) => causes?.includes(id)) ? 'pass' : verdict;
  }

  private async playBatch(batch: Batch, choices: Parameters<Nodes['play']>[1] = {}): Promise<BatchResult> {
    const { agent, pool, onPlayed } = this.terms;
    const { on = agent, isWanted } = choices;
    const saving: Saving = {
      ...this.placeFor('node'),
      isWanted: (each) => on === agent && (isWanted?.(each) === true || this.terms.isWanted(each)),
    };
    const result = batch.resultOf(await pool.playInTurn(() => (this.forming.delete(batch), batch.request(on, saving))));
    onPlayed(result);
    return result;
  }

  private placeFor(name: string): Omit<Saving, 'isWanted'> {
    return { folder: this.terms.folder, path: `${FINDINGS_FOLDER}/${name}-${randomUUID().slice(0, 8)}` };
  }
}
