import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Budget, MEASURES, PERCENTILES } from '../judge/checks/latency.ts';
import { UsageError } from '../errors.ts';
import { FAULT_KINDS } from '../faults/fault.ts';
import { WORKLOADS } from '../runner/latency/workloads.ts';
import { setTimeScale } from '../time-scale.ts';

const MAX_JOBS = 256;
const MAX_REPEATS = 100;
const MAX_TIME_SCALE = 100;
/** The kubelet's default `maxPods`. */
const FULL_NODE = 110;
const MAX_ASKED_ROUNDS = 100;
const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const SEARCH_MS = { least: 2 * UNIT_MS.m, usual: 10 * UNIT_MS.m, most: 7 * 24 * UNIT_MS.h };

export const LATENCY_DEFAULTS = { pods: 10, rounds: 3, workload: 'polite' } as const;

/** Where specs that run under mocha find these flags. */
export const CONFIG_FILE = 'podproof.config.yaml';

export const PRIVATE_ENGINE = 'where no container engine answers, start one with no route out';
export const PROFILE = ['--agent <name|file>', 'a profile in clusters/agents, or your own YAML; flags override it'] as const;

export const upTo =
  (most: number) =>
  (text: string): number => {
    if (!/^[1-9]\d*$/.test(text) || Number(text) > most) throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
    return Number(text);
  };

export function shard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^(\d{1,4})\/(\d{1,4})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw new InvalidArgumentError('Give I/N, with I from 1 to N, as in 2/3.');
  return { index, count };
}

export function commaList(text: string, earlier: string[] = []): string[] {
  const items = text.split(',').flatMap((item) => item.trim() || []);
  if (items.length === 0) throw new InvalidArgumentError('Give one or more, with commas between them.');
  return [...new Set([...earlier, ...items])];
}

export function budget(text: string, earlier: Budget[] = []): Budget[] {
  const [, measure, percentile, amount, unit] = /^(\w+)\.(\w+)=(\d{1,7}(?:\.\d{1,3})?)(ms|s|m)$/.exec(text) ?? [];
  const parsed = { measure, percentile, ms: Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]) } as Budget;
  if (!MEASURES.includes(parsed.measure) || !PERCENTILES.includes(parsed.percentile) || parsed.ms === 0)
    throw new InvalidArgumentError(
      'Give start or deletion; p50, p90, p99 or max; and a time in ms, s or m, as in deletion.p99=10s.',
    );
  if (earlier.some((each) => each.measure === measure && each.percentile === percentile))
    throw new InvalidArgumentError(`${measure}.${percentile} has a budget already.`);
  return [...earlier, parsed];
}

export function searchTime(text: string): number {
  const [, amount, unit] = /^(\d{1,6}(?:\.\d{1,3})?)([smh])$/.exec(text) ?? [];
  const ms = Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
  if (!(ms >= SEARCH_MS.least && ms <= SEARCH_MS.most))
    throw new InvalidArgumentError('Give a time from 2m to 168h, as in 10m or 1.5h.');
  return ms;
}

function seed(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Give a whole number of up to 15 digits.');
  return Number(text);
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function withProvider(command: Command, more: string[] = []): Command {
  return command
    .addOption(
      new Option('--provider <name>', 'what makes the clusters').choices(['auto', 'kind', 'native', ...more]).default('auto'),
    )
    .option('--private-engine', `${PRIVATE_ENGINE}, and build the node images`)
    .option('--build-images', 'build a missing node image from packages, in place of pulling it');
}

export function withAgent(command: Command, moreProviders?: string[]): Command {
  return withProvider(command, moreProviders)
    .option('--kubelet <version|path>', 'a release, or any executable, a wrapper script too')
    .option('--runtime <runtime>', 'containerd@VERSION, docker, or the path of a containerd or a crio')
    .option(...PROFILE)
    .option('--node-image <image>', 'a kind node image, in place of the stock one')
    .option(
      '--reference <name|file|version|none>',
      'what to compare with: a profile, a release, or another build of the same program (default: for your own build, the stock release of its minor)',
    );
}

export const DISPOSABLE = [
  '--disposable',
  'for --provider machine: let podproof change it; without this it only says what it would do',
] as const;

export function withMachine(command: Command): Command {
  return command
    .option('--ssh <destination>', 'a machine, reached as root through your own ssh')
    .option('--exec <command>', "or through a command that gives a root shell there, as in 'docker exec -i NODE'")
    .option('--local', 'or this very machine');
}

export function withAgentOrMachine(command: Command, moreProviders: string[] = []): Command {
  return withMachine(withAgent(command, [...moreProviders, 'machine'])).option(...DISPOSABLE);
}

export function withAgentOrLiveNode(command: Command): Command {
  return withAgentOrMachine(command, ['existing'])
    .option('--kubeconfig <file>', 'for --provider existing: the cluster')
    .option('--context <name>', "for --provider existing: default: the kubeconfig's current one")
    .option('--node <name>', 'for --provider existing: the node to judge, or a label selector')
    .option('--image <image>', 'for --provider existing: a busybox that the node can pull')
    .hook('preAction', refuseUnreadSettings);
}

/** One who has named an agent for mocha may take a pass of the reference for a pass of theirs. */
function refuseUnreadSettings(command: Command): void {
  if (
    ['kubelet', 'runtime', 'agent', 'nodeImage', 'node', 'ssh', 'exec', 'local'].some(
      (flag) => command.getOptionValue(flag) !== undefined,
    )
  )
    return;
  const variables = Object.keys(process.env).filter((name) =>
    /^PODPROOF_(KUBELET|RUNTIME|AGENT|NODE|NODE_IMAGE|CONFIG)$/.test(name),
  );
  const unread = [...variables, ...(existsSync(CONFIG_FILE) ? [CONFIG_FILE] : [])];
  if (unread.length > 0)
    throw new UsageError(
      `Only mocha reads ${unread.join(' and ')}, and no flag names an agent. Name yours, or give --agent reference to test that.`,
    );
}

export function withSpecs(command: Command): Command {
  return command
    .argument('[spec|tag...]', 'also the file of a spec of your own (default: every spec)')
    .option('--skip <spec|tag>', 'leave these out; may be repeated', repeated);
}

function withReports(command: Command, out: string): Command {
  return command
    .option('--out <dir>', 'where the reports go', out)
    .option('--summary <file>', 'append a summary in Markdown, as for $GITHUB_STEP_SUMMARY')
    .option('--time-scale <n>', 'for a slow machine: allow n times as long for work', upTo(MAX_TIME_SCALE))
    .hook('preAction', (chosen) => setTimeScale(chosen.opts<{ timeScale?: number }>().timeScale));
}

export function withLatency(command: Command): Command {
  const { pods, rounds, workload } = LATENCY_DEFAULTS;
  return withReports(command, 'reports/latency')
    .option('--pods <n>', `pods in each round, up to a full node of ${FULL_NODE}`, upTo(FULL_NODE), pods)
    .option(
      '--rounds <n>',
      'rounds on each side; more are added while the comparison is in doubt',
      upTo(MAX_ASKED_ROUNDS),
      rounds,
    )
    .addOption(new Option('--workload <name>', 'what the pods are').choices(Object.keys(WORKLOADS)).default(workload))
    .option('--concurrency <n>', 'pods that are starting, or being deleted, at once (default: all)', upTo(FULL_NODE))
    .option('--budget <measure.percentile=time>', 'fail above this, as in deletion.p99=10s; may be repeated', budget);
}

export function withSearch(command: Command): Command {
  return withReports(command, 'reports/explore')
    .addOption(
      new Option('--budget <time>', 'about how long it takes, as in 10m or 2h')
        .argParser(searchTime)
        .default(SEARCH_MS.usual, '10m'),
    )
    .option('--seed <n>', 'decides which scenarios are tried (default: a new one)', seed)
    .option('--shard <i/n>', 'play one of n parts of the scenarios, where n machines have the same seed', shard)
    .option('--resume', 'go on with the search in --out, for another budget')
    .option('--jobs <n>', 'nodes at once (default: by the cores and the memory)', upTo(MAX_JOBS));
}

export function withSession(command: Command, out: string): Command {
  return withReports(command, out)
    .option('--jobs <n>', 'clusters at once (default: by the cores and the memory)', upTo(MAX_JOBS))
    .option('--repeat <n>', 'run each spec this often, and give its flake rate; the worst run counts', upTo(MAX_REPEATS));
}

export function withJudging(command: Command): Command {
  return command
    .option('--strict', 'count a known failure as a failure')
    .option('--no-share', 'give every spec a cluster of its own');
}

/** What `run` and `prove` have in common. */
export function withRunning(command: Command, out: string): Command {
  return withSession(withSpecs(command), out)
    .option('--shard <i/n>', 'run one of n parts of about equal length; podproof report joins them', shard)
    .option('--rerun-failed <dir>', 'run only the specs that kept that run from exiting 0')
    .option('--allow-skips', 'accept that a spec asked for by id or through core is skipped')
    .option('--keep', 'leave the cluster of a spec that does not pass up, for podproof shell')
    .addOption(
      new Option('--without-fault <kind>', 'a control: switch a kind of fault off, which must give inconclusive').choices([
        'all',
        ...FAULT_KINDS,
      ]),
    );
}

export const WORKLOAD = ['--workload <file|dir|->', 'play the pods of these manifests; may be repeated', repeated] as const;

export function withWorkloads(command: Command): Command {
  return command.option(...WORKLOAD).option('--real-images', "give those pods their own images, in place of podproof's programs");
}
