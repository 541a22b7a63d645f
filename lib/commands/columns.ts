import type { Spec } from '../spec/spec.ts';
import type { PreparedAgent } from '../node/provider.ts';
import { RUNS_FOLDER, runFolderName } from '../report/store/files.ts';
import type { NamedRun } from '../report/store/grid.ts';
import { planRun } from '../runner/run-plan.ts';
import { type AgentOptions, agentFrom, type SessionOptions } from '../runner/options.ts';
import { matrixTable } from '../report/formats/matrix-table.ts';
import { writeMatrix } from '../report/write-matrix.ts';
import { exitCodeOfAll } from '../verdict/policy.ts';
import { headlineOfAll } from '../report/headline.ts';
import { inSession, type Session } from '../runner/session.ts';
import { prepareAll, type Environment } from '../runner/environment.ts';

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
  prepared: PreparedAgent;
  /** From 1. */
  number: number;
}

/** Fetches the column's programs. A UsageError says why its agent cannot run here. */
export async function prepareColumn({ provider }: Environment, { options }: Column): Promise<PreparedAgent> {
  const [prepared] = await prepareAll([
    await provider.plan({ ...agentFrom(options), ...(options.node && { node: options.node }) }),
  ]);
  return prepared!;
}

/** Runs the specs by their absolute checks, in a folder of the column's own. */
export async function playColumn(
  { provider }: Environment,
  session: Session,
  specs: Spec[],
  { title, options, prepared, number, required = [] }: ReadyColumn,
): Promise<NamedRun> {
  const name = runFolderName(number, title);
  const pair = planRun(specs, { agent: prepared, provider: provider.name, options: { ...options, reference: 'none' } });
  return { name, run: await session.play({ ...pair, required, within: `${RUNS_FOLDER}/${name}` }) };
}

/** Runs the specs on every column, writes their grid, and gives the exit code. */
export function playGrid(
  environment: Environment,
  options: SessionOptions,
  specs: Spec[],
  columns: ReadyColumn[],
): Promise<number> {
  return inSession(environment, options, async (session) => {
    const playing = Promise.all(columns.map((column) => playColumn(environment, session, specs, column)));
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
