import { existsSync } from 'node:fs';
import { type Agent, versionIn } from '../../agent/agent.ts';
import { shippedProfiles } from '../../agent/profile.ts';
import { UsageError } from '../../errors.ts';
import { upgradeScreen } from '../../report/formats/upgrade.ts';
import { chooseSpecs } from '../choose-specs.ts';
import { preparePair, withEnvironment } from '../environment.ts';
import { agentFrom, type AgentOptions, commandLine, type UpgradeOptions } from '../options.ts';
import { planRun } from '../../runner/run-plan.ts';
import { inSession } from '../../runner/session.ts';
import { skipReason } from '../../spec/needs.ts';
import { exitCodeOfAll } from '../../judge/verdict/policy.ts';
import { machineNamed } from '../provider-options.ts';
import { readBaseline } from '../../report/store/baseline-file.ts';
import { orRefusal } from '../choose-provider.ts';
import { concealing, concealingBoth, manifestsFrom } from '../workloads.ts';
import { IN_PLACE, inPlaceSpecs, workloadSpecs } from '../../spec/manifests/workload-specs.ts';
import { inPlaceJobs } from '../../runner/in-place.ts';
import type { Spec } from '../../spec/spec.ts';

type Side = Pick<AgentOptions, 'agent' | 'kubelet' | 'runtime' | 'nodeImage'>;

/** A run of the new side with the old one as its reference, in which only what the upgrade breaks counts. */
export async function upgrade(names: string[], given: UpgradeOptions): Promise<number> {
  const [to, from] = (['to', 'from'] as const).map((flag): AgentOptions => ({
    ...given,
    ...(given.provider === 'machine' ? machineNamed(given[flag]) : sideFrom(given[flag], given.agent)),
    reference: 'none',
  }));
  const accepting = given.baseline === undefined ? undefined : readBaseline(given.baseline);
  const options = { ...given, ...to!, failOn: given.failOn ?? ('regression' as const), accepting };
  const manifests = await manifestsFrom(given);
  const added = [...(manifests ? workloadSpecs(manifests, given.realImages) : []), ...inPlaceSpecs(manifests, given.realImages)];
  const chosen = await chooseSpecs('run', names, options, { specs: added, alone: manifests !== undefined });
  const [inPlace, specs] = [true, false].map((is) => chosen.specs.filter(({ tags }) => tags.includes(IN_PLACE) === is)) as [
    Spec[],
    Spec[],
  ];
  const agents = [to!, from!].map(agentFrom) as [Agent, Agent];

  return withEnvironment(options, { agents, rounds: chosen.specs.length }, async (environment) => {
    const { provider, progress } = environment;
    const sides = ['--from', given.from, '--to', given.to].map((word) => word.replace(/^exec:.*/s, 'exec:COMMAND'));
    const commandFor = ([, ...words]: string[]): string => commandLine(['upgrade', ...words, ...sides], provider.name, given);
    const plans = await Promise.all(agents.map((agent) => provider.plan(agent)));
    progress.line(`From: ${plans[1]!.label}\nTo: ${plans[0]!.label}`);
    return inSession(environment, options, async (session) => {
      await session.reportUnbegun('run', specs, commandFor);
      const pair = concealingBoth({ ...(await preparePair(provider, plans, options)), commandFor }, manifests, given);
      const [agent, reference] = [pair.agent, pair.reference!];
      if (agent.identity === reference.identity) throw new UsageError(`--from and --to are both ${agent.agent.label}.`);
      // A spec that the old side can run may not drop out unseen.
      const required = specs.filter((spec) => skipReason(spec, reference, provider.name) === undefined).map(({ id }) => id);
      const upgradable =
        inPlace.length > 0 && provider.prepareInPlace
          ? await orRefusal(provider.prepareInPlace(plans[1]!, plans[0]!))
          : undefined;
      const node =
        typeof upgradable === 'object'
          ? concealing(upgradable, manifests, given)
          : (upgradable ?? 'Only the native provider can upgrade a node in place.');
      const plan = planRun(specs, pair, options.failOn);
      const playing = session.play({
        ...plan,
        jobs: [...plan.jobs, ...inPlaceJobs(inPlace, node, pair)],
        required,
        upgrade: true,
      });
      return exitCodeOfAll([await session.conclude(playing, (run) => console.log(`\n${upgradeScreen(run)}`))]);
    });
  });
}

/** `configuration` is the profile of `--agent`. */
export function sideFrom(text: string, configuration: string | undefined): Side {
  if (text.startsWith('containerd@') && !text.includes('sha256:')) return { runtime: text };
  if (/\.(ya?ml|json)$/.test(text) || shippedProfiles().includes(text)) {
    if (configuration !== undefined) throw new UsageError(`${text} is a profile, and so is --agent. Leave one out.`);
    return { agent: text };
  }
  if (versionIn(text) !== undefined || existsSync(text) || /^[./]/.test(text)) return { kubelet: text };
  if (/[:/]/.test(text)) return { nodeImage: text };
  throw new UsageError(
    `"${text}" is no version, profile or node image. Give one such as 1.34.3, node.yaml or kindest/node:v1.34.3.`,
  );
}
