import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import {
  commaList,
  DISPOSABLE,
  PRIVATE_ENGINE,
  PROFILE,
  repeated,
  withAgent,
  withAgentOrLiveNode,
  withAgentOrMachine,
  withJudging,
  withLatency,
  withMachine,
  withProvider,
  withRunning,
  withSearch,
  withSession,
  withSpecs,
  withWorkloads,
  WORKLOAD,
} from './flags.ts';

const BASELINE = ['--baseline <file>', 'accept the failures that this file lists; podproof baseline writes it'] as const;

function failOn(): Option {
  return new Option(
    '--fail-on <what>',
    'regression: only a check that holds on the reference; change: also any change from it',
  ).choices(['any', 'regression', 'change']);
}

/** A command's code is loaded only when it runs, so that help and usage errors come at once. It gives the exit code. */
function calling<Name extends string>(
  name: Name,
  load: () => Promise<Record<NoInfer<Name>, (...args: never[]) => Promise<number | void>>>,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => void (process.exitCode = (await (await load())[name](...(args as never[]))) ?? 0);
}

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

  withJudging(
    withRunning(
      withWorkloads(withAgentOrLiveNode(program.command('run').description('replay bugs against an agent, and judge it'))),
      'reports/latest',
    ),
  )
    .addOption(failOn())
    .option(...BASELINE)
    .option('--git-bisect', 'exit as git bisect run expects; implies --strict and --reference none')
    .action(calling('run', () => import('./commands/run.ts')));

  withRunning(
    withProvider(program.command('prove').description('show that each spec fails with its bug, and passes with the fix')),
    'reports/prove',
  ).action(calling('prove', () => import('./commands/prove.ts')));

  withJudging(
    withSession(
      withSpecs(withProvider(program.command('matrix').description('run specs on several agents, as a grid'))),
      'reports/matrix',
    ),
  )
    .requiredOption('--kubelet <version|path,...>', 'or all, for every available release', commaList)
    .option('--runtime <runtime,...>', 'each kubelet runs on each of these', commaList)
    .option(...PROFILE)
    .action(calling('matrix', () => import('./commands/matrix.ts')));

  withSession(
    withProvider(program.command('bisect').description('find the first release that breaks a spec, or fixes it')),
    'reports/bisect',
  )
    .argument('<spec>')
    .requiredOption('--from <version>', 'a kubelet, or containerd@VERSION')
    .requiredOption('--to <version>', 'another, on which the spec gives the other verdict')
    .option('--check <id>', 'the check to follow (default: the one that the bug of the spec fails)')
    .option('--runtime <runtime>', 'the runtime under each kubelet')
    .option('--kubelet <version|path>', 'the kubelet on each containerd')
    .option(...PROFILE)
    .action(calling('bisect', () => import('./commands/bisect.ts')));

  withSession(
    withSpecs(
      withWorkloads(
        withProvider(program.command('upgrade').description('say what an upgrade breaks, changes, slows and fixes'), ['machine']),
      ),
    ),
    'reports/upgrade',
  )
    .requiredOption('--from <version|profile|image>', 'the node of today; a machine is ssh:DESTINATION, exec:COMMAND or local')
    .requiredOption('--to <version|profile|image>', 'the node after the upgrade')
    .option(...DISPOSABLE)
    .option('--agent <name|file>', 'a profile that gives both sides their configuration')
    .option('--no-share', 'give every spec a cluster of its own')
    .addOption(
      new Option('--fail-on <what>', 'change: also for any change of behaviour')
        .choices(['regression', 'change'])
        .default('regression'),
    )
    .option(...BASELINE)
    .action(calling('upgrade', () => import('./commands/upgrade.ts')));

  program
    .command('baseline')
    .description("write a run's failed checks, or a search's findings, into a file that --baseline accepts, or update one")
    .argument('<dir...>', "a run's folder, or those of its shards")
    .requiredOption('--out <file>', 'the baseline')
    .action(calling('baseline', () => import('./commands/baseline.ts')));

  program
    .command('judge')
    .description('judge a saved run again, with no cluster')
    .argument('<dir...>', "a run's folder, or those of its shards")
    .option(...BASELINE)
    .option('--strict', 'count a known failure as a failure')
    .option('--reference <dir>', 'another saved run, to compare the verdicts with')
    .addOption(failOn())
    .option('--out <dir>', 'where the reports go', 'reports/judged')
    .option('--summary <file>', 'append a summary in Markdown')
    .action(calling('judge', () => import('./commands/judge.ts')));

  withLatency(
    withAgentOrMachine(
      program.command('latency').description('time the start and deletion of pods, against the reference and budgets'),
    ),
  ).action(calling('latency', () => import('./commands/latency.ts')));

  withSearch(
    withAgentOrMachine(program.command('explore').description('search for bugs, by placing faults at each step of many pods')),
  )
    .option(...BASELINE)
    .addOption(new Option('--fail-on <what>', 'change: also any change from the reference').choices(['any', 'change']))
    .option(...WORKLOAD)
    .action(calling('explore', () => import('./commands/explore.ts')));

  program
    .command('capture')
    .description('write a profile of a real node: its programs, their flags, and the files that those lead to')
    .option('--ssh <host>', 'read the node as root, through your own ssh')
    .option('--exec <command>', "or through a command that runs what follows it there, as in 'docker exec -i NODE'")
    .option('--root <dir>', 'or read an image that is mounted here')
    .option('--out <dir>', 'where the profile goes', 'captured')
    .option('--no-binaries', 'name the versions of the programs, and leave their files behind')
    .option('--take <setting|file>', 'take as it is what a capture withheld, once you have read it; may be repeated', repeated)
    .action(calling('capture', () => import('./commands/capture.ts')));

  program
    .command('diagnose')
    .description("say which of the catalogue's bugs fit some lines of a log, Events or a pod; it needs no cluster")
    .argument('[file...]', 'default: standard input')
    .option('--kubelet <version>', "the node's, if the text does not say")
    .option('--runtime <runtime>', 'the same, as in containerd@1.7.24')
    .option('--json', 'as JSON')
    .action(calling('diagnose', () => import('./commands/diagnose.ts')));

  program
    .command('nodes')
    .description("list the bugs that a cluster's nodes have, going by their versions")
    .argument(
      '[file...]',
      'what kubectl get nodes -o wide, or kubectl get nodes,pods -A -o json, prints (default: standard input)',
    )
    .option('--kubeconfig <file>', 'or list the nodes of this cluster; it changes nothing')
    .option('--context <name>', "default: the kubeconfig's current one")
    .option('--pods', "with --kubeconfig: also say which workloads have a bug's trigger")
    .option('--json', 'as JSON')
    .action(calling('nodes', () => import('./commands/nodes.ts')));

  program
    .command('explain')
    .description("tell what a spec's bug costs, prints and needs, who has it, and what to do")
    .argument('<spec>')
    .option('--json', 'as JSON')
    .action(calling('explain', () => import('./commands/explain.ts')));

  program
    .command('catalogue')
    .description('write the catalogue as one page, to search by error text, version and impact')
    .option('--out <dir>', 'where its index.html goes', 'reports/catalogue')
    .action(calling('catalogue', () => import('./commands/catalogue.ts')));

  program
    .command('list')
    .description('list the specs and their proofs')
    .option('--json', 'as JSON')
    .action(calling('list', () => import('./commands/list.ts')));

  withAgent(program.command('fetch').description('fill the cache, so that later runs need no network'))
    .argument('[spec|tag...]', 'also fetch the releases that prove these')
    .action(calling('fetchPrograms', () => import('./commands/fetch.ts')));

  program
    .command('report')
    .description('render saved runs again, and merge several into one report')
    .argument('<dir...>', 'folders that runs wrote')
    .option('--out <dir>', 'where the report goes (default: reports/merged)')
    .option('--summary <file>', 'append a summary in Markdown')
    .action(calling('report', () => import('./commands/report.ts')));

  program
    .command('build-image')
    .description('build a kind node image from packages, with no image pull')
    .option('--kubelet <version>', "its Kubernetes (default: the reference's)")
    .option('--runtime <containerd@version>', "its runtime (default: the reference's)")
    .addOption(new Option('--containerd-config <version>', "the version of its containerd's config.toml").choices(['2', '3']))
    .option('--tag <name>', 'default: podproof/node:vVERSION, which run finds by itself; with a runtime, its version is added')
    .option('--save <file>', 'also write it as an archive, for docker load or podman load')
    .option('--private-engine', PRIVATE_ENGINE)
    .action(calling('buildImage', () => import('./commands/build-image.ts')));

  program
    .command('shell')
    .description('open a shell on the node of a cluster that --keep left up')
    .argument('[name]', 'default: the one kept last')
    .argument('[command...]', 'run this in place of a shell; put -- before it')
    .action(async (name: string | undefined, rest: string[]) => {
      // commander takes the first word for the name, even after the --.
      const unnamed = name !== undefined && process.argv.at(-rest.length - 2) === '--';
      const { shell } = await import('./commands/shell.ts');
      process.exitCode = await (unnamed ? shell(undefined, [name, ...rest]) : shell(name, rest));
    });

  program
    .command('doctor')
    .description('say what each provider lacks on this machine, and how to get it')
    .action(calling('doctor', () => import('./commands/doctor.ts')));

  withMachine(program.command('clean'))
    .description('remove kept clusters and what killed runs left, and nothing else')
    .action(calling('clean', () => import('./commands/clean.ts')));

  return program;
}
