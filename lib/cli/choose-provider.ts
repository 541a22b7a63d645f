import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import type { Agent } from '../agent/agent.ts';
import { openPrograms } from '../agent/programs/index.ts';
import type { ProgramOptions } from '../agent/programs/types.ts';
import { UsageError } from '../errors.ts';
import type { Provider } from '../node/provider.ts';
import type { Demand } from '../providers/cluster-pool.ts';
import { existingProvider } from '../providers/existing/provider.ts';
import type { LiveNode } from '../providers/existing/cluster.ts';
import type { KindHost } from '../providers/kind/choose-image.ts';
import { type Engine, openEngine } from '../providers/kind/engine.ts';
import { startPrivateEngine } from '../providers/kind/private-engine.ts';
import { type EngineOwner, kindProvider } from '../providers/kind/provider.ts';
import { machineProvider } from '../providers/machine/provider.ts';
import { nativeProvider } from '../providers/native/provider.ts';
import type { ProviderOptions } from './options.ts';
import type { SessionOptions } from '../runner/session.ts';
import type { Progress } from '../runner/progress.ts';

export interface Terminal {
  progress: Progress;
  signal: AbortSignal;
}

export interface ProviderNeeds extends Pick<Demand, 'rounds'> {
  agents: Agent[];
  /** Under `--provider existing`. */
  liveNode?: LiveNode;
  /** The command goes on without the agents that the provider refuses, as `prove` does. */
  skipsRefused?: boolean;
  /** The command only fills the cache, which takes no privilege. */
  startsNothing?: boolean;
}

export interface Choice {
  provider: Provider;
  /** Why `auto` did not take kind. */
  because?: string;
}

function programOptions({ progress, signal }: Terminal): ProgramOptions {
  return { signal, onProgress: progress.onFetch };
}

/** The engine that answers or, if none does and the user allows it, a private one, which `owner` must stop. */
export async function openKindHost(
  terminal: Terminal,
  options: ProviderOptions,
): Promise<{ host: KindHost; owner?: EngineOwner }> {
  const { progress, signal } = terminal;
  const hostOn = (engine: Engine, buildsImages: boolean): KindHost => ({
    engine,
    signal,
    buildsImages,
    programs: openPrograms({
      ...programOptions(terminal),
      architecture: engine.architecture,
      docker: (args) => engine.docker(args),
    }),
    onStage: (key, stage) => (stage === undefined ? progress.finish(key) : progress.update(key, stage)),
  });
  try {
    return { host: hostOn(await openEngine(), options.buildImages ?? false) };
  } catch (error) {
    if (!options.privateEngine) throw error;
  }
  progress.line('No container engine answers, so a private one is started, with no route out.');
  const owner = await startPrivateEngine(openPrograms(programOptions(terminal)), signal);
  return { host: hostOn(owner.engine, true), owner };
}

/** A provider that this machine can host, and that the caller must close. */
export async function chooseProvider(
  terminal: Terminal,
  options: ProviderOptions & Pick<SessionOptions, 'jobs' | 'keep'>,
  needs: ProviderNeeds,
): Promise<Choice> {
  const demand = { jobs: options.jobs, keep: options.keep, rounds: needs.rounds };
  const openNative = async (): Promise<Provider> => {
    const provider = nativeProvider(openPrograms(programOptions(terminal)), demand);
    if (!needs.startsNothing) await provider.checkMachine();
    return provider;
  };
  const openKind = async (): Promise<Provider> => {
    const { host, owner } = await openKindHost(terminal, options);
    const provider = kindProvider(host, owner, demand);
    await provider.checkMachine().catch((error: unknown) => provider.close().then(() => Promise.reject(error as Error)));
    return provider;
  };
  if (needs.liveNode) {
    const provider = existingProvider(needs.liveNode);
    await provider.checkMachine();
    return { provider };
  }
  if (options.provider === 'machine') {
    const provider = machineProvider({
      disposable: options.disposable === true,
      machines: needs.agents.length,
      programsFor: (architecture) => openPrograms({ ...programOptions(terminal), architecture }),
      signal: terminal.signal,
      say: (line) => terminal.progress.line(line),
    });
    return { provider };
  }
  if (options.provider === 'native') return { provider: await openNative() };
  if (options.provider === 'kind' || needs.agents.some(({ nodeImage }) => nodeImage !== undefined))
    return { provider: await openKind() };

  const kind = await orRefusal(openKind());
  const because = typeof kind === 'string' ? kind : await misfit(kind, needs.agents);
  if (because === undefined) return { provider: kind as Provider };
  const native = await orRefusal(openNative());
  if (typeof kind !== 'string') {
    // kind may yet run a script that needs nothing of this machine, and says so itself when it cannot.
    if (typeof native === 'string' && (needs.skipsRefused || because === SCRIPT)) return { provider: kind };
    await kind.close();
  }
  if (typeof native === 'string')
    throw new UsageError(`Neither provider can run this here.\nkind: ${because}\nnative: ${native}`);
  return { provider: native, because };
}

const SCRIPT = 'A wrapper script may need files of this machine, which a kind node lacks.';

async function misfit(kind: Provider, agents: Agent[]): Promise<string | undefined> {
  for (const agent of agents) {
    const paths = [agent.kubelet, agent.runtime].flatMap((program) => (program && 'path' in program ? [program.path] : []));
    for (const path of paths) if ((await text(createReadStream(path, { end: 1 }))) === '#!') return SCRIPT;
    const plan = await orRefusal(kind.plan(agent));
    if (typeof plan === 'string') return plan;
  }
  return undefined;
}

/** The message of a UsageError in place of the value. */
export function orRefusal<T extends object>(attempt: Promise<T>): Promise<T | string> {
  return attempt.catch((error: unknown) => {
    if (error instanceof UsageError) return error.message;
    throw error;
  });
}
