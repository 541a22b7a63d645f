import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadCatalogue } from '../../spec/catalogue/catalogue.ts';
import type { PreparedAgent } from '../../node/provider.ts';
import { FINDINGS_FOLDER } from '../../report/store/files.ts';
import type { RunFolder } from '../../report/store/output-folder.ts';
import type { SpecResult, Verdict } from '../../judge/results.ts';
import type { Pool } from '../pool.ts';
import type { Scenario } from '../../spec/scenarios/scenario.ts';
import type { Spec } from '../../spec/spec.ts';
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
  onPlayed: (result: BatchResult, isOfAgent: boolean) => void;
}

interface Choices {
  on?: PreparedAgent;
  isWanted?: Saving['isWanted'];
  /** The result has an account of each pod. */
  compares?: boolean;
  isSaved?: boolean;
}

/** Gives a search's scenarios to the pool, each batch as a round on a clean node. */
export class Nodes {
  /** Each takes in more scenarios until its turn comes. */
  private readonly forming = new Map<Batch, Promise<BatchResult>>();

  constructor(private readonly terms: NodesTerms) {}

  play(scenarios: Scenario[], choices: Choices = {}): Promise<BatchResult> {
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

  /** The agent's results of cases, which share nodes as they do in a run. */
  resultsOf(cases: Spec[], commandFor: (words: string[]) => string): Promise<SpecResult>[] {
    const { agent, pool } = this.terms;
    const { folder, path } = this.placeFor('cases');
    const play = async (spec: Spec): Promise<SpecResult> => {
      const place = { folder, path: `${path}/${spec.id}/agent-1`, saved: 'unless it passes' } as const;
      const outcome = await pool.play({ spec, prepared: agent, side: 'agent', ...place });
      return judgeSpec(spec, commandFor(['run', spec.id]), { use: { kind: 'none' }, agent: [outcome], reference: [] });
    };
    return cases.filter((spec) => spec.needs.every((need) => meets(agent, need, spec.setup))).map(play);
  }

  private async playBatch(batch: Batch, choices: Choices = {}): Promise<BatchResult> {
    const { agent, pool, onPlayed } = this.terms;
    const { on = agent, isWanted, compares, isSaved } = choices;
    const saving: Saving = {
      ...this.placeFor('node'),
      accounts: compares,
      saved: isSaved ? 'always' : undefined,
      isWanted: (each) => on === agent && (isWanted?.(each) === true || this.terms.isWanted(each)),
    };
    const result = batch.resultOf(await pool.playInTurn(() => (this.forming.delete(batch), batch.request(on, saving))));
    onPlayed(result, on === agent);
    return result;
  }

  private placeFor(name: string): Pick<Saving, 'folder' | 'path'> {
    return { folder: this.terms.folder, path: `${FINDINGS_FOLDER}/${name}-${randomUUID().slice(0, 8)}` };
  }
}
