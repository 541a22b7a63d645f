import { join } from 'node:path';
import pLimit from 'p-limit';
import prettyBytes from 'pretty-bytes';
import { type Agent, identityOf } from '../../agent/agent.ts';
import type { Release } from '../../agent/programs/types.ts';
import { UsageError } from '../../errors.ts';
import { ABILITIES, type Ability } from '../../node/node.ts';
import type { Plan, Provider, PreparedAgent } from '../../node/provider.ts';
import { ClusterPool, type Demand } from '../cluster-pool.ts';
import { gatesOff } from '../config/kubelet-config.ts';
import { imageMaker } from '../../node/images/node-images.ts';
import { type KindHost, obtainImage } from './choose-image.ts';
import type { Engine } from './engine.ts';
import { type KindPlan, labelOf, planAgent, probeAgent } from './kind-agent.ts';
import type { KindCluster } from './kind-cluster.ts';
import { MAX_WORKERS } from './labels.ts';
import { KindRoundCluster } from './round-cluster.ts';
import { kindFor } from './stock-images.ts';
import { planStockReference } from './stock-reference.ts';

/** A worker that is up mostly waits. */
const WORKERS_PER_CORE = 2;
/** A control plane, and a worker with its image store full. */
const KIND_MEMORY_BYTES = 1.5 * 1024 ** 3;
const WORKER_MEMORY_BYTES = 0.75 * 1024 ** 3;
/** The agent and the reference take turns. */
const SPARE_CLUSTERS = 1;

/** An engine that was started for this run. */
export interface EngineOwner {
  keep(): Promise<void>;
  stop(): Promise<void>;
}

export function requireEngineMemory({ memoryBytes }: Engine): void {
  const [has, needs] = [memoryBytes, KIND_MEMORY_BYTES].map((bytes) => prettyBytes(bytes, { binary: true }));
  if (memoryBytes < KIND_MEMORY_BYTES)
    throw new UsageError(`The container engine has ${has} of memory. Give it ${needs} or more.`);
}

function requireUsableEngine(engine: Engine): void {
  if (engine.obstacle) throw new UsageError(engine.obstacle);
  requireEngineMemory(engine);
}

export function kindProvider(host: KindHost, owner?: EngineOwner, demand: Demand = {}): Provider {
  const { engine, programs } = host;
  const { rounds = 1, keep } = demand;
  const alone = keep || demand.rounds === undefined;
  const fitting = (engine.memoryBytes - 2 * KIND_MEMORY_BYTES) / WORKER_MEMORY_BYTES + 1;
  // Alone, each worker brings a control plane. The usual limit of 128 inotify instances is used up by about eight nodes.
  const defaultJobs = Math.max(
    1,
    Math.floor(Math.min(fitting, ...(alone ? [2, engine.cpus / 2] : [MAX_WORKERS, engine.cpus * WORKERS_PER_CORE]))),
  );
  const clusters = new ClusterPool<KindCluster>(
    keep ? 1 : Math.min(demand.jobs ?? defaultJobs, rounds, MAX_WORKERS),
    SPARE_CLUSTERS,
  );
  const failures = new Map<string, Error | null>();
  const abilities = new Set((Object.keys(ABILITIES) as Ability[]).filter((ability) => ability !== 'upgrade'));
  const obtained = new Set<string>();
  const preparedAgents = new Map<string, Promise<PreparedAgent>>();
  // Pulling, building and copying all wait on the same disk.
  const inTurn = pLimit(1);
  let kept = false;

  async function onKeep(): Promise<void> {
    if (!kept) await owner?.keep();
    kept = true;
  }

  const pathOf = async (release: Release): Promise<string> => join((await programs.install(release)).binDir, release.name);
  const kindOf = (image: string, kubernetes: string): Promise<Release> =>
    programs.resolve({ name: 'kind', version: kindFor(image, kubernetes) });

  async function prepare(plan: KindPlan): Promise<PreparedAgent> {
    host.signal.throwIfAborted();
    const busybox = await pathOf(await programs.resolve({ name: 'busybox' }));
    if (!obtained.has(plan.image.name)) await obtainImage(host, plan.image);
    obtained.add(plan.image.name);
    const agent = await probeAgent(host, plan);
    const prepared = {
      engine,
      kind: await pathOf(await kindOf(agent.image, agent.report.controlPlane!)),
      clusters,
      failures,
      agent,
      abilities,
      images: imageMaker(busybox, engine.architecture),
      onKeep,
    };
    const { imageId, report, sandboxImageLoad, config } = agent;
    return {
      agent: report,
      identity: identityOf([imageId, report.kubelet.sha256, report.runtime.sha256, sandboxImageLoad, config]),
      abilities,
      secrets: config?.secrets,
      kubelet: { gatesOff: gatesOff(config) },
      cluster: (setup, recording) => new KindRoundCluster(prepared, setup, recording),
    };
  }

  async function planOf(asked: Agent): Promise<Plan> {
    const plan = await planAgent(host, asked);
    const tools = await Promise.all([
      // A named image tells its version only once it is at hand.
      ...(plan.image.version ? [kindOf(plan.image.name, plan.image.version)] : []),
      programs.resolve({ name: 'busybox' }),
    ]);
    const replacements = [plan.kubelet, plan.runtime].flatMap((program) =>
      program && 'release' in program ? [program.release] : [],
    );
    const key = identityOf(plan);
    return {
      label: labelOf(plan),
      releases: [...tools, ...replacements],
      prepare: () =>
        preparedAgents.get(key) ??
        preparedAgents
          .set(
            key,
            inTurn(() => prepare(plan)),
          )
          .get(key)!,
    };
  }

  return {
    name: 'kind',
    defaultJobs,

    checkMachine: () => Promise.resolve(engine).then(requireUsableEngine),

    plan: planOf,
    planReference: (agent) => planStockReference(host, planOf, agent),

    async close() {
      try {
        await inTurn(() => clusters.close());
      } finally {
        if (!kept) await owner?.stop();
      }
    },
  };
}
