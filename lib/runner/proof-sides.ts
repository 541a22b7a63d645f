import { type Agent, kubeletText, parseKubelet, parseRuntime, runtimeText } from '../agent/agent.ts';
import { UsageError } from '../errors.ts';
import type { Defect } from '../faults/defects.ts';
import type { ProofAgent, Spec } from '../spec/spec.ts';
import type { PreparedAgent } from '../node/provider.ts';
import type { AgentReport } from '../judge/results.ts';
import { type Job, settledJob, UNFINISHED } from './session.ts';
import { expectedSeconds } from './shards.ts';
import { skipReason } from '../spec/needs.ts';
import { emptyResult } from '../judge/verdict/account.ts';
import { judgeSide, type Role, withProof } from '../judge/verdict/proof.ts';

/** About how long a side with the bug waits for a deadline to pass. */
const DEADLINE_SECONDS = 25;

export interface ProofSide {
  spec: Spec;
  role: Role;
  /** Empty for the reference agent. */
  agent: Agent;
  defect?: Defect;
  /** The spec leaves out its trigger. */
  control?: boolean;
}

/**
 * The real pair, or for an open bug the affected release with the trigger and without. An injected proof adds the reference
 * agent with the defect and without, and a workaround adds the affected release with that.
 */
export function proofSides(spec: Spec): ProofSide[] {
  if (spec.case) return [];
  if (!spec.proof)
    throw new UsageError(`${spec.file} has no proof. Give it one, which names a release with its bug and one without.`);
  const { affected, fixed, injected, controlSetup: setup = spec.setup } = spec.proof;
  const agentOf = ({ kubelet, runtime }: ProofAgent): Agent => ({
    kubelet: parseKubelet(kubelet),
    runtime: parseRuntime(runtime),
  });
  const on = (release: ProofAgent, role: Role, played = spec): ProofSide => {
    const { featureGates } = release;
    return {
      spec: featureGates ? { ...played, setup: { ...played.setup, featureGates } } : played,
      role,
      agent: agentOf(release),
    };
  };
  const pair: ProofSide[] = [
    on(affected, 'affected'),
    fixed ? on(fixed, 'fixed') : { ...on(affected, 'control', { ...spec, setup }), control: true },
  ];
  const ofDefect: ProofSide[] = [
    { spec, role: 'injected', agent: {}, defect: injected },
    { spec, role: 'control', agent: {} },
  ];
  return [...pair, ...(injected ? ofDefect : []), ...(spec.workaround ? [on(affected, 'workaround', workedAround(spec))] : [])];
}

function workedAround(spec: Spec): Spec {
  const { setup = spec.setup, prepare } = spec.workaround ?? {};
  const body: Spec['body'] = async (context) => {
    await prepare?.(context);
    await spec.body(context);
  };
  return { ...spec, setup, body };
}

export function proofJob(side: ProofSide, reproduce: string, prepared: PreparedAgent, provider: string): Job {
  const { spec, role, defect, control } = side;
  const skip = skipReason(defect ? { ...spec, needs: [...spec.needs, 'cri-faults'] } : spec, prepared, provider);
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

export function skippedJob(side: ProofSide, reproduce: string, reason: string, agent = agentAsAsked(side)): Job {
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
