import type { Agent } from '../agent/agent.ts';
import { checkRoom, openPrograms } from '../agent/programs/index.ts';
import type { Plan, Provider, PreparedAgent } from '../node/provider.ts';
import { chooseProvider, orRefusal, type ProviderNeeds, type Terminal } from './choose-provider.ts';
import { interruptionSignal } from './interruption.ts';
import { commandLine, type ProviderOptions, type RunOptions } from './options.ts';
import type { AgentPair } from '../runner/agent-pair.ts';
import type { Environment } from '../runner/session.ts';
import { openProgress } from '../runner/progress.ts';
import { isPatchUpgrade, upgradableFrom } from '../runner/in-place.ts';

export async function withTerminal<T>(work: (terminal: Terminal) => Promise<T>): Promise<T> {
  const progress = openProgress(process.stderr);
  const signal = interruptionSignal(() =>
    progress.line('Interrupted: saving the results so far, and removing what was started.'),
  );
  try {
    return await work({ progress, signal });
  } catch (error) {
    // Whatever failed after an interruption failed because of it.
    signal.throwIfAborted();
    throw error;
  } finally {
    progress.close();
  }
}

export function withEnvironment<T>(
  options: ProviderOptions,
  needs: ProviderNeeds,
  work: (environment: Environment) => Promise<T>,
): Promise<T> {
  return withTerminal(async (terminal) => {
    const { provider, because } = await chooseProvider(terminal, options, needs);
    // The first sentence is the reason, and the rest is advice for one who asked for kind.
    const reason = because === undefined ? '' : ` (not kind: ${because.split(/\.\s|\.$/)[0]})`;
    terminal.progress.line(`Provider: ${provider.name}${reason}`);
    try {
      return await work({ ...terminal, provider });
    } finally {
      await provider.close();
    }
  });
}

/** Fetches what the plans need, all before any cluster starts, so that unpacking does not disturb what is timed. */
export async function prepareAll(plans: Plan[]): Promise<PreparedAgent[]> {
  await checkRoom(
    openPrograms(),
    plans.flatMap(({ releases }) => releases),
  );
  return Promise.all(plans.map((plan) => plan.prepare()));
}

/** Plans the agent, and the reference if there is one. A reference that names nothing is the provider's to choose. */
export function planPair(provider: Provider, [agent = {}, reference]: Agent[]): Promise<Plan[]> {
  if (!reference) return Promise.all([provider.plan(agent)]);
  const isOpen = Object.keys(reference).length === 0;
  return Promise.all([provider.plan(agent), (isOpen ? provider.planReference?.(agent) : undefined) ?? provider.plan(reference)]);
}

/** Plans the agent and any reference, and says what they are. */
export async function planAgents({ provider, progress }: Environment, agents: Agent[]): Promise<Plan[]> {
  const plans = await planPair(provider, agents);
  progress.line(`Agent: ${plans[0]!.label}\nReference: ${plans[1]?.label ?? 'none'}`);
  return plans;
}

/** Fetches the agent and any reference. `options` are the flags that chose them. */
export async function preparePair({ name }: Provider, plans: Plan[], options: Partial<RunOptions>): Promise<AgentPair> {
  const [agent, reference] = (await prepareAll(plans)) as [PreparedAgent, PreparedAgent?];
  const trusted = options.reference === undefined || options.reference === 'reference';
  return { agent, reference, trusted, provider: name, commandFor: (words) => commandLine(words, name, options) };
}

/** The same pair, whose agent has the ability `upgrade` if Kubernetes promises that pods live through that upgrade. */
export async function withUpgrade(provider: Provider, [plan, ofReference]: Plan[], pair: AgentPair): Promise<AgentPair> {
  if (!provider.prepareInPlace || !isPatchUpgrade(pair)) return pair;
  const old = await orRefusal(provider.prepareInPlace(ofReference!, plan!));
  return typeof old === 'string' ? pair : { ...pair, agent: upgradableFrom(old, pair.agent) };
}
