import { kubeletText, runtimeText } from '../agent/agent.ts';
import { skipReason } from '../spec/needs.ts';
import { type ProofSide, proofSides } from './proof-sides.ts';
import { emptyResult } from '../verdict/account.ts';
import { judgeSide, withProof } from '../verdict/proof.ts';
import { expectedSeconds } from '../runner/shards.ts';
import type { Spec } from '../spec/spec.ts';
import type { Provider, PreparedAgent } from '../node/provider.ts';
import { printVerdicts } from '../report/formats/terminal.ts';
import { exitCodeOfAll } from '../verdict/policy.ts';
import type { AgentReport, Run } from '../results/schema.ts';
import { orRefusal } from '../runner/choose-provider.ts';
import { chooseSpecs, codeWithoutRerun } from '../runner/choose-specs.ts';
import { type ProveOptions, reproduceCommand } from '../runner/options.ts';
import { inSession, type Job, settledJob, UNFINISHED } from '../runner/session.ts';
import { withEnvironment, prepareAll } from '../runner/environment.ts';

/** About how long a side with the bug waits for a deadline to pass. */
const DEADLINE_SECONDS = 25;

/** Each side has a cluster of its own, so that a proof rests on nothing but its spec. */
export async function prove(names: string[], options: ProveOptions): Promise<number> {
  const choice = await chooseSpecs('prove', names, options);
  const standing = codeWithoutRerun(choice, options);
  if (standing !== undefined) return standing;
  const { specs, required, owed, shard } = choice;
  const sides = specs.flatMap(proofSides);

  return withEnvironment(options, { agents: sides.map(({ agent }) => agent), skipsRefused: true }, async (environment) => {
    const { provider, progress } = environment;
    const reproduce = (spec: Spec): string => reproduceCommand('prove', spec, provider.name, options);
    // A release that cannot run here, as kubelet 1.17 on cgroup v2, skips its side of the proof with the reason.
    const plans = await Promise.all(sides.map(({ agent }) => orRefusal(provider.plan(agent))));
    return inSession(environment, options, async (session) => {
      progress.line(environment.choice);
      await session.reportUnbegun('prove', specs, reproduce);
      const accepted = plans.filter((plan) => typeof plan !== 'string');
      const preparedAgents = await prepareAll(accepted);
      const jobs = plans.map((plan, index) => {
        const side = sides[index]!;
        return typeof plan === 'string'
          ? skippedJob(side, reproduce(side.spec), plan)
          : jobFor(side, reproduce(side.spec), preparedAgents[accepted.indexOf(plan)]!, provider);
      });
      const agents = (): Pick<Run, 'agent' | 'reference'> => ({ agent: null, reference: null });
      const playing = session.play({ command: 'prove', jobs, required, owed, shard, agents });
      return exitCodeOfAll([await session.conclude(playing, printVerdicts)]);
    });
  });
}

function jobFor(side: ProofSide, reproduce: string, prepared: PreparedAgent, provider: Provider): Job {
  const { spec, role, defect, control } = side;
  const skip = skipReason(defect ? { ...spec, needs: [...spec.needs, 'cri-faults'] } : spec, prepared, provider.name);
  if (skip !== undefined) return skippedJob(side, reproduce, skip, prepared.agent);
  return {
    placeholder: withProof(emptyResult(spec, reproduce, 'inconclusive', UNFINISHED), side, prepared.agent),
    seconds: expectedSeconds(spec.id) + (role === 'affected' || role === 'injected' ? DEADLINE_SECONDS : 0),
    async run(play) {
      const outcome = await play({ spec, prepared, defect, control, side: 'agent', path: role });
      return judgeSide(side, reproduce, outcome);
    },
  };
}

function skippedJob(side: ProofSide, reproduce: string, reason: string, agent = agentAsAsked(side)): Job {
  return settledJob(withProof(emptyResult(side.spec, reproduce, 'skipped', reason), side, agent));
}

function agentAsAsked({ agent: { kubelet, runtime } }: ProofSide): AgentReport {
  if (!kubelet || !runtime) {
    return {
      label: 'the reference agent',
      kubelet: { name: 'kubelet', asked: 'reference' },
      runtime: { name: 'containerd', asked: 'reference' },
    };
  }
  return {
    label: `kubelet ${kubeletText(kubelet)} on ${runtimeText(runtime).replace('@', ' ')}`,
    kubelet: { name: 'kubelet', asked: kubeletText(kubelet) },
    runtime: { name: runtime.name, asked: runtimeText(runtime) },
  };
}
