import semver from 'semver';
import { versionIn } from '../../agent/agent.ts';
import { openPrograms } from '../../agent/programs/index.ts';
import { UsageError } from '../../errors.ts';
import { STANDING_CHECKS } from '../../judge/invariants/invariants.ts';
import { failsCheck } from '../../judge/verdict/policy.ts';
import { type Boundary, findBoundary, gapBetween } from '../../runner/bisection.ts';
import { loadSelection } from '../../spec/catalogue/catalogue.ts';
import type { Spec } from '../../spec/spec.ts';
import type { NamedRun } from '../../report/store/grid.ts';
import { printable } from '../../report/printable.ts';
import { bisectionSentence, summaryOf } from '../../report/wording.ts';
import { writeMatrix } from '../../report/write-matrix.ts';
import { orRefusal } from '../choose-provider.ts';
import { type Column, playColumn, prepareColumn } from './columns.ts';
import { agentFrom, type BisectOptions } from '../options.ts';
import { type Environment, inSession, type Session } from '../../runner/session.ts';
import { withEnvironment } from '../environment.ts';

const RUNTIME = 'containerd@';

interface Line {
  /** Oldest first, from one end to the other. */
  releases: string[];
  columnOf(release: string): Column;
}

interface Conclusion {
  exitCode: 0 | 2 | 3;
  text: string;
  found?: Boundary & { change: 'breaks' | 'fixes'; missing?: string };
}

export async function bisect(name: string, options: BisectOptions): Promise<number> {
  const { specs } = await loadSelection([name]);
  if (![specs[0]!.id, specs[0]!.file].includes(name)) throw new UsageError(`"${name}" is a tag. Give bisect the id of one spec.`);
  const spec = specs[0]!;
  const check = checkToFollow(spec, options.check);
  const line = await lineOf(options);
  const agents = [line.releases[0]!, line.releases.at(-1)!].map((release) => agentFrom(line.columnOf(release).options));

  return withEnvironment(options, { agents }, async (environment) => {
    await Promise.all(agents.map((agent) => environment.provider.plan(agent)));
    return inSession(environment, options, async (session) => {
      const bisection = new Bisection(environment, session, spec, check, line);
      const conclusion = await bisection.run();
      await session.conclude(Promise.resolve(conclusion), ({ text, found }) => {
        console.log(`\n${printable(text)}`);
        return writeMatrix(session.folder, text.split('\n')[0]!, bisection.runs(), {
          bisect: found ? { ...found, check } : null,
        });
      });
      return conclusion.exitCode;
    });
  });
}

function checkToFollow(spec: Spec, id = spec.case ? spec.id : (spec.proof?.fails ?? '')): string {
  // A relative check is judged only against a reference, and bisect plays none.
  const ids = [...Object.keys(spec.checks), ...Object.keys(STANDING_CHECKS)].filter((each) => !spec.relative?.includes(each));
  if (id === '' || (Object.keys(spec.checks).length > 0 && !ids.includes(id)))
    throw new UsageError(`bisect cannot follow "${id}" in ${spec.id}. Give --check one of: ${ids.join(', ')}.`);
  return id;
}

/** The kubelets between two versions, or the runtimes between `containerd@` two. */
async function lineOf(options: BisectOptions): Promise<Line> {
  const ofRuntime = options.from.startsWith(RUNTIME);
  const [name, flag, prefix] = ofRuntime
    ? (['containerd', 'runtime', RUNTIME] as const)
    : (['kubernetes', 'kubelet', ''] as const);
  if (options[flag] !== undefined) throw new UsageError(`--from and --to choose the ${flag}. Leave out --${flag}.`);
  const programs = openPrograms();
  const ends = await Promise.all(
    [options.from, options.to].map(async (text) => {
      const version = text.startsWith(prefix) ? versionIn(text.slice(prefix.length)) : undefined;
      if (!version)
        throw new UsageError(
          `"${text}" does not fit. Give --from and --to two versions such as 1.30.3, or two such as ${RUNTIME}1.7.24.`,
        );
      return (await programs.resolve({ name, version })).version;
    }),
  );
  const [oldest, newest] = semver.sort(ends) as [string, string];
  if (oldest === newest) throw new UsageError(`--from and --to are both ${oldest}. Give two releases.`);
  const between = (await programs.versions(name)).filter((version) => semver.gt(version, oldest) && semver.lt(version, newest));
  return {
    releases: [oldest, ...between, newest],
    columnOf: (release) => ({ title: `${prefix}${release}`, options: { ...options, [flag]: `${prefix}${release}` } }),
  };
}

class Bisection {
  private readonly tried = new Map<string, NamedRun>();
  private readonly accounts = new Map<string, string>();
  private count = 0;

  constructor(
    private readonly environment: Environment,
    private readonly session: Session,
    private readonly spec: Spec,
    private readonly check: string,
    private readonly line: Line,
  ) {}

  /** Oldest first. */
  runs(): NamedRun[] {
    return this.line.releases.flatMap((release) => this.tried.get(release) ?? []);
  }

  async run(): Promise<Conclusion> {
    const { releases } = this.line;
    const { id } = this.spec;
    const [oldest, newest] = [releases[0]!, releases.at(-1)!];
    const [first, last] = [await this.probe(oldest), await this.probe(newest)];
    if (first === undefined || last === undefined)
      return this.conclusion(
        3,
        `${id} gave no judgement on ${first === undefined ? oldest : newest}, so there is no end to start from.`,
      );
    if (first === last)
      return this.conclusion(
        2,
        `${id} ${first ? 'fails' : 'passes'} on both ${oldest} and ${newest}. Give --from and --to ends that differ.`,
      );

    const boundary = await findBoundary(releases, first, (release) => this.probe(release));
    const { before, after, unjudged } = boundary;
    if (this.environment.signal.aborted)
      return this.conclusion(3, `Interrupted. ${id} changes after ${before}, and by ${after}.`);
    const stops = [before, ...unjudged, after];
    const missing =
      stops
        .slice(1)
        .flatMap((release, index) => gapBetween(stops[index]!, release) ?? [])
        .join(', ') || undefined;
    const change = first ? 'fixes' : 'breaks';
    const sentences = [
      bisectionSentence(id, { before, after, change }),
      unjudged.length > 0 && `The change may be in ${unjudged.join(' or ')}, which gave no judgement.`,
      missing && `The change may be in a release that is not available here: ${missing}.`,
    ];
    return { ...this.conclusion(0, sentences.filter(Boolean).join('\n')), found: { ...boundary, change, missing } };
  }

  private conclusion(exitCode: Conclusion['exitCode'], summary: string): Conclusion {
    const steps = this.line.releases.flatMap((release) =>
      this.accounts.has(release) ? [`  ${release}  ${this.accounts.get(release)}`] : [],
    );
    return { exitCode, text: [summary, `The check that was followed: ${this.check}.`, '', ...steps].join('\n') };
  }

  private async probe(release: string): Promise<boolean | undefined> {
    const { environment, session, spec } = this;
    if (environment.signal.aborted) return undefined;
    const column = this.line.columnOf(release);
    const pair = await orRefusal(prepareColumn(environment, column));
    if (typeof pair === 'string') return void this.accounts.set(release, `cannot run: ${pair.split('\n')[0]}`);
    const named = await playColumn(session, [spec], { ...column, pair, number: ++this.count });
    const result = named.run.results[0]!;
    this.tried.set(release, named);
    const fails = failsCheck(spec, this.check, result);
    const aside = fails === false ? `passes ${this.check}, but gives ` : '';
    this.accounts.set(release, result.verdict === 'pass' ? 'pass' : `${aside}${result.verdict}: ${summaryOf(result)}`);
    return fails;
  }
}
