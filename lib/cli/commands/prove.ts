import { printVerdicts } from '../../report/formats/terminal.ts';
import type { Run } from '../../judge/results.ts';
import { orRefusal } from '../choose-provider.ts';
import { chooseSpecs, codeWithoutRerun } from '../choose-specs.ts';
import { prepareAll, withEnvironment } from '../environment.ts';
import { commandLine, type ProveOptions } from '../options.ts';
import { caseProofJobs } from '../../runner/case-proofs.ts';
import { inSession } from '../../runner/session.ts';
import { exitCodeOf } from '../../judge/verdict/policy.ts';
import { proofJob, proofSides, skippedJob } from '../../runner/proof-sides.ts';

/** Each side has a cluster of its own, so that a proof rests on nothing but its spec. */
export async function prove(names: string[], options: ProveOptions): Promise<number> {
  const choice = await chooseSpecs('prove', names, options);
  const standing = codeWithoutRerun(choice, options);
  if (standing !== undefined) return standing;
  const { specs, required, owed, shard } = choice;
  const cases = specs.filter((spec) => spec.case);
  const sides = specs.flatMap(proofSides);

  return withEnvironment(options, { agents: sides.map(({ agent }) => agent), skipsRefused: true }, async (environment) => {
    const { provider } = environment;
    const commandFor = (words: string[]): string => commandLine(words, provider.name, options);
    // A release that cannot run here, as kubelet 1.17 on cgroup v2, skips its side of the proof with the reason.
    const plans = await Promise.all(sides.map(({ agent }) => orRefusal(provider.plan(agent))));
    return inSession(environment, options, async (session) => {
      await session.reportUnbegun('prove', specs, commandFor);
      const accepted = plans.filter((plan) => typeof plan !== 'string');
      const preparedAgents = await prepareAll(accepted);
      const jobs = plans.map((plan, index) => {
        const side = sides[index]!;
        const reproduce = commandFor(['prove', side.spec.file ?? side.spec.id]);
        return typeof plan === 'string'
          ? skippedJob(side, reproduce, plan)
          : proofJob(side, reproduce, preparedAgents[accepted.indexOf(plan)]!, provider.name);
      });
      if (cases.length > 0) {
        const [reference] = await prepareAll([await provider.plan({})]);
        jobs.push(...caseProofJobs(cases, reference!, provider, ({ id }) => commandFor(['prove', id])));
      }
      const agents = (): Pick<Run, 'agent' | 'reference'> => ({ agent: null, reference: null });
      const playing = session.play({ command: 'prove', jobs, required, owed, shard, agents });
      return exitCodeOf(await session.conclude(playing, printVerdicts));
    });
  });
}
