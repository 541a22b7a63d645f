import { readBaseline } from '../../report/store/baseline-file.ts';
import { UsageError } from '../../errors.ts';
import type { Plan, PreparedAgent } from '../../node/provider.ts';
import { isSelector } from '../../providers/existing/nodes.ts';
import { printVerdicts } from '../../report/formats/terminal.ts';
import { exitCodeOf, isRelative, restsOnReference } from '../../judge/verdict/policy.ts';
import type { Run } from '../../judge/results.ts';
import { chooseSpecs, codeWithoutRerun } from '../choose-specs.ts';
import { planRun } from '../../runner/run-plan.ts';
import { liveNodeFrom } from '../provider-options.ts';
import { agentsFrom, commandLine, type RunOptions } from '../options.ts';
import { inSession } from '../../runner/session.ts';
import { planAgents, prepareAll, preparePair, withEnvironment, withUpgrade } from '../environment.ts';
import { runOnNodes } from './columns.ts';
import { concealingBoth, manifestsFrom } from '../workloads.ts';
import { workloadSpecs } from '../../spec/manifests/workload-specs.ts';

export async function run(names: string[], given: RunOptions): Promise<number> {
  const liveNode = liveNodeFrom(given);
  const options = {
    ...((given.gitBisect || liveNode || given.provider === 'machine') && { reference: 'none' }),
    ...(given.gitBisect && { strict: true }),
    ...given,
    accepting: given.baseline === undefined ? undefined : readBaseline(given.baseline),
    // So that a baseline may accept its failures, now or later. A cluster that is kept stays as the failure left it.
    thorough: given.baseline !== undefined || !(given.keep ?? given.gitBisect),
  };
  if (isRelative(options.failOn) && options.reference === 'none')
    throw new UsageError(
      `--fail-on ${options.failOn} compares with a reference. ${liveNode ? 'An existing cluster has none' : 'Name one with --reference'}.`,
    );
  const manifests = await manifestsFrom(options);
  const choice = await chooseSpecs(
    'run',
    names,
    options,
    manifests && { specs: workloadSpecs(manifests, options.realImages), alone: true },
  );
  const { specs, required, owed, shard, earlier } = choice;
  if (choice.strict) options.strict = true;
  const asked = agentsFrom(options);
  const standing = codeWithoutRerun(choice, options);
  if (standing !== undefined) return standing;

  return withEnvironment(
    options,
    { agents: asked, liveNode, rounds: specs.length * (options.repeat ?? 1) },
    async (environment) => {
      if (liveNode && isSelector(liveNode.node)) return runOnNodes(environment, options, liveNode, choice);
      const { provider } = environment;
      const plans = await planAgents(environment, asked);
      if (earlier && Object.keys(asked[0]!).length === 0) requireSameAgent(earlier, (await prepareAll(plans))[0]!);
      if (earlier && restsOnReference(earlier)) requireReference(earlier, plans[1], given.reference);
      return inSession(environment, options, async (session) => {
        await session.reportUnbegun('run', specs, (words) => commandLine(words, provider.name, options));
        const prepared = await preparePair(provider, plans, options);
        const pair = specs.some(({ needs }) => needs.includes('upgrade'))
          ? await withUpgrade(provider, plans, prepared)
          : prepared;
        const plan = planRun(specs, concealingBoth(pair, manifests, options), options.failOn);
        return exitCodeOf(await session.conclude(session.play({ ...plan, required, owed, shard }), printVerdicts));
      });
    },
  );
}

/** With no flag that names an agent, the reference would pass the failed specs in its place. */
function requireSameAgent({ agent }: Run, { agent: { label } }: PreparedAgent): void {
  if (agent && agent.label !== label) {
    throw new UsageError(
      `Those results are of ${agent.label}, and with no flag the agent is ${label}. ` +
        'Name the agent to run them on, with --agent, --kubelet, --runtime or --node-image.',
    );
  }
}

function requireReference({ reference }: Run, plan: Plan | undefined, named: string | undefined): void {
  if (!reference || (plan && (named !== undefined || plan.label === reference.label))) return;
  throw new UsageError(
    `Those results have regressions against ${reference.label}, which this run would not compare with. Name it with --reference.`,
  );
}
