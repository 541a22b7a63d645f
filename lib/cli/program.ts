import { createRequire } from 'node:module';
import { Command, InvalidArgumentError, Option } from 'commander';
import { FAULT_KINDS } from '../faults/fault.ts';
import type { BuildImageOptions } from './build-image.ts';
import type { AgentOptions, ProveOptions, RunOptions } from './options.ts';

const MAX_JOBS = 256;
const PRIVATE_ENGINE = 'where no container engine answers, start one with no route out';

function jobs(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > MAX_JOBS)
    throw new InvalidArgumentError(`Give a whole number from 1 to ${MAX_JOBS}.`);
  return Number(text);
}

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function withProvider(command: Command): Command {
  return command
    .addOption(new Option('--provider <name>', 'what makes the clusters').choices(['auto', 'kind', 'native']).default('auto'))
    .option('--private-engine', `${PRIVATE_ENGINE}, and build the node images`)
    .option('--build-images', 'build a missing node image from packages, in place of pulling it');
}

function withAgent(command: Command): Command {
  return withProvider(command)
    .option('--kubelet <version|path>', 'a release, or any executable, a wrapper script too')
    .option('--runtime <runtime>', 'containerd@VERSION, docker, or the path of a containerd')
    .option('--agent <name|file>', 'a profile in clusters/agents, or your own YAML; flags override it')
    .option('--node-image <image>', 'a kind node image, in place of the stock one')
    .option('--reference <name|file|version|none>', 'the agent to compare with (default: the profile "reference")');
}

function withRunning(command: Command, out: string): Command {
  return command
    .argument('[spec|tag...]', 'default: every spec')
    .option('--out <dir>', 'where the reports go', out)
    .option('--skip <spec|tag>', 'leave these out; may be repeated', repeated)
    .option('--allow-skips', 'accept that a spec asked for by id or through core is skipped')
    .option('--jobs <n>', 'clusters at once (default: by the cores and the memory)', jobs)
    .option('--keep', 'leave the cluster of a spec that does not pass up, for podproof shell')
    .option('--summary <file>', 'append a summary in Markdown, as for $GITHUB_STEP_SUMMARY')
    .addOption(
      new Option('--without-fault <kind>', 'a control: switch a kind of fault off, which must give inconclusive').choices([
        'all',
        ...FAULT_KINDS,
      ]),
    );
}

/** Each command's code is loaded only when it runs, so that help and usage errors come at once. */
export function buildProgram(): Command {
  const { version, description } = createRequire(import.meta.url)('../../package.json') as {
    version: string;
    description: string;
  };
  const program = new Command('podproof')
    .description(description)
    .version(version)
    .exitOverride()
    .showHelpAfterError('Add --help to see the usage.');

  withRunning(
    withAgent(program.command('run').description('replay bugs against an agent, and judge it')),
    'reports/latest',
  ).action(
    async (names: string[], options: RunOptions) =>
      void (process.exitCode = await (await import('./run.ts')).run(names, options)),
  );

  withRunning(
    withProvider(program.command('prove').description('show that each spec fails with its bug, and passes with the fix')),
    'reports/prove',
  ).action(
    async (names: string[], options: ProveOptions) =>
      void (process.exitCode = await (await import('./prove.ts')).prove(names, options)),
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
    .command('report')
    .description('render saved runs again, and merge several into one report')
    .argument('<dir...>', 'folders that runs wrote')
    .option('--out <dir>', 'where the report goes (default: reports/merged)')
    .option('--summary <file>', 'append a summary in Markdown')
    .action(async (dirs: string[], options: { out?: string; summary?: string }) => {
      process.exitCode = await (await import('./report.ts')).report(dirs, options);
    });

  program
    .command('build-image')
    .description('build a kind node image from packages, with no image pull')
    .option('--kubelet <version>', "its Kubernetes (default: the reference's)")
    .option('--runtime <containerd@version>', "its runtime (default: the reference's)")
    .addOption(new Option('--containerd-config <version>', "the version of its containerd's config.toml").choices(['2', '3']))
    .option('--tag <name>', 'default: podproof/node:vVERSION, which run finds by itself; with a runtime, its version is added')
    .option('--save <file>', 'also write it as an archive, for docker load')
    .option('--private-engine', PRIVATE_ENGINE)
    .action(async (options: BuildImageOptions) => (await import('./build-image.ts')).buildImage(options));

  program
    .command('shell')
    .description('open a shell on the node of a cluster that --keep left up')
    .argument('[name]', 'default: the one kept last')
    .argument('[command...]', 'run this in place of a shell; put -- before it')
    .action(
      async (name: string | undefined, command: string[]) =>
        void (process.exitCode = await (await import('./shell.ts')).shell(name, command)),
    );

  program
    .command('doctor')
    .description('say what each provider lacks on this machine, and how to get it')
    .action(async () => void (process.exitCode = await (await import('./doctor.ts')).doctor()));

  program
    .command('clean')
    .description('remove kept clusters and what killed runs left, and nothing else')
    .action(async () => (await import('./clean.ts')).clean());

  return program;
}
