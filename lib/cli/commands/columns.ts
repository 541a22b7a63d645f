import type { Spec } from '../../spec/spec.ts';
import { RUNS_FOLDER, runFolderName } from '../../report/store/files.ts';
import { MAX_RUNS, type NamedRun } from '../../report/store/grid.ts';
import type { AgentPair } from '../../runner/agent-pair.ts';
import { planRun } from '../../runner/run-plan.ts';
import { agentFrom, type AgentOptions, type RunOptions } from '../options.ts';
import { type Environment, inSession, type Session, type SessionOptions } from '../../runner/session.ts';
import { matrixTable } from '../../report/formats/matrix-table.ts';
import { writeMatrix } from '../../report/write-matrix.ts';
import { exitCodeOfAll } from '../../judge/verdict/policy.ts';
import { headlineOfAll } from '../../report/headline.ts';
import { preparePair } from '../environment.ts';
import { UsageError } from '../../errors.ts';
import type { LiveNode } from '../../providers/existing/cluster.ts';
import { LiveApi } from '../../providers/existing/live-api.ts';
import { distinctNodes } from '../../providers/existing/nodes.ts';

/** One agent among several that a command runs. */
export interface Column {
  /** Short, as `1.30.3`. */
  title: string;
  /** As `run` would take them. */
  options: AgentOptions & { node?: string };
  /** The specs that must not be skipped. */
  required?: string[];
}

export interface ReadyColumn extends Column {
  pair: AgentPair;
  /** From 1. */
  number: number;
}

/** Fetches the column's programs. A UsageError says why its agent cannot run here. */
export async function prepareColumn({ provider }: Environment, { options }: Column): Promise<AgentPair> {
  const plan = await provider.plan({ ...agentFrom(options), ...(options.node && { node: options.node }) });
  return preparePair(provider, [plan], { ...options, reference: 'none' });
}

/** Runs the specs by their absolute checks, in a folder of the column's own. */
export async function playColumn(
  session: Session,
  specs: Spec[],
  { title, pair, number, required = [] }: ReadyColumn,
): Promise<NamedRun> {
  const name = runFolderName(number, title);
  return { name, run: await session.play({ ...planRun(specs, pair), required, within: `${RUNS_FOLDER}/${name}` }) };
}

/** Runs the specs on every column, writes their grid, and gives the exit code. */
export function playGrid(
  environment: Environment,
  options: SessionOptions,
  specs: Spec[],
  columns: ReadyColumn[],
): Promise<number> {
  return inSession(environment, options, async (session) => {
    const playing = Promise.all(columns.map((column) => playColumn(session, specs, column)));
    const done = await session.conclude(playing, (named) => {
      const headline = headlineOfAll(
        named.map(({ run }) => run),
        0,
      );
      console.log(`\n${matrixTable(named)}\n\n${headline}`);
      return writeMatrix(session.folder, headline, named);
    });
    return exitCodeOfAll(done.map(({ run }) => run));
  });
}

/** `run --node SELECTOR`: a grid with one node of each kind. */
export async function runOnNodes(
  environment: Environment,
  options: RunOptions,
  selection: LiveNode,
  { specs, required }: { specs: Spec[]; required: string[] },
): Promise<number> {
  const nodes = await distinctNodes(new LiveApi(selection), selection.node);
  if (nodes.length > MAX_RUNS)
    throw new UsageError(`--node matches ${nodes.length} kinds of node. Narrow it to ${MAX_RUNS} or fewer.`);
  const columns: ReadyColumn[] = [];
  for (const { name, alike } of nodes) {
    const column = { title: name, options: { ...options, node: name }, required };
    const pair = await prepareColumn(environment, column);
    environment.progress.line(`Agent: ${pair.agent.agent.label}${alike > 0 ? `, for itself and ${alike} more like it` : ''}`);
    columns.push({ ...column, pair, number: columns.length + 1 });
  }
  return playGrid(environment, options, specs, columns);
}
