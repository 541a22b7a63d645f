import { createRequire } from 'node:module';
import { Command, InvalidArgumentError, Option } from 'commander';
import { FAULT_KINDS } from '../faults/fault.ts';
import type { AgentOptions, ProveOptions, RunOptions } from './options.ts';

const MAX_JOBS = 256;

function jobs(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > MAX_JOBS) throw new InvalidArgumentError(`Give a whole number from 1 to ${MAX_JOBS}.`);
  return Number(text);
}

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function withProvider(command: Command): Command {
  return command.addOption(new Option('--provider <name>', 'what makes the clusters').choices(['auto', 'native']).default('auto'));
}

function withAgent(command: Command): Command {
  return withProvider(command)
    .option('--kubelet <version|path>', 'a release, or any executable, a wrapper script too')
    .option('--runtime <runtime>', 'containerd@VERSION, docker, or the path of a containerd')
    .option('--agent <name|file>', 'a profile in clusters/agents, or your own YAML; flags override it')
    .option('--reference <name|file|version|none>', 'the agent to compare with (default: the profile "reference")');
}

function withRunning(command: Command, out: string): Command {
  return command
    .argument('[spec|tag...]', 'default: every spec')
    .option('--out <dir>', 'where the reports go', out)
    .option('--skip <spec|tag>', 'leave these out; may be repeated', repeated)
    .option('--allow-skips', 'accept that a spec asked for by id or through core is skipped')
    .option('--jobs <n>', 'clusters at once (default: by the cores and the memory)', jobs)
    .addOption(
      new Option('--without-fault <kind>', 'a control: switch a kind of fault off, which must give inconclusive').choices(['all', ...FAULT_KINDS]),
    );
}

/** Each command's code is loaded only when it runs, so that help and usage errors come at once. */
export function buildProgram(): Command {
  const { version, description } = createRequire(import.meta.url)('../../package.json') as { version: string; description: string };
  const program = new Command('podproof').description(description).version(version).exitOverride().showHelpAfterError('Add --help to see the usage.');

  withRunning(withAgent(program.command('run').description('replay bugs against an agent, and judge it')), 'reports/latest').action(
    async (names: string[], options: RunOptions) => void (process.exitCode = await (await import('./run.ts')).run(names, options)),
  );

  withRunning(withProvider(program.command('prove').description('show that each spec fails with its bug, and passes with the fix')), 'reports/prove').action(
    async (names: string[], options: ProveOptions) => void (process.exitCode = await (await import('./prove.ts')).prove(names, options)),
  );

  program
    .command('list')
    .description('list the specs and their proofs')
    .option('--json', 'as JSON')
    .action(async (options: { json?: boolean }) => (await import('./list.ts')).list(options));

  withAgent(program.command('fetch').description('fill the cache, so that later runs need no network'))
    .argument('[spec|tag...]', 'also fetch the releases that prove these')
    .action(async (names: string[], options: AgentOptions) => (await import('./fetch.ts')).fetchPrograms(names, options));

  program
    .command('clean')
    .description('remove what killed runs left, and nothing else')
    .action(async () => (await import('./clean.ts')).clean());

  return program;
}
