import { type Agent, parseKubelet, parseRuntime } from '../agent/agent.ts';
import { UsageError } from '../errors.ts';
import type { Defect } from '../faults/defects.ts';
import type { ProofAgent, Spec } from '../spec/spec.ts';
import type { Role } from '../verdict/proof.ts';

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
