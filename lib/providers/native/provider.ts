import { availableParallelism } from 'node:os';
import { type Agent, identityOf } from '../../agent/agent.ts';
import { sha256Of } from '../../agent/programs/index.ts';
import { HOST_ARCHITECTURE } from '../../agent/programs/catalogue.ts';
import type { Programs } from '../../agent/programs/types.ts';
import { CGROUP_V1_NOTE } from '../../agent/notes.ts';
import { resolveAgent, type ResolvedAgent } from '../../agent/resolve.ts';
import { minorOf, requireSupportedSkew } from '../../agent/versions.ts';
import { UsageError } from '../../errors.ts';
import type { Plan, Provider, PreparedAgent } from '../../node/provider.ts';
import { mayUseSystemd } from '../config/cgroup-driver.ts';
import { requireUsable } from '../config/containerd-limits.ts';
import { gatesOff } from '../config/kubelet-config.ts';
import { ClusterPool, type Demand } from '../cluster-pool.ts';
import { imageMaker } from '../../node/images/node-images.ts';
import { MAX_NODES } from '../own-control-plane.ts';
import { cgroupVersion } from './cgroups.ts';
import { NativeCluster } from './cluster.ts';
import type { ControlPlane } from './control-plane.ts';
import { CLUSTER_MEMORY_BYTES, requireCgroups, requireLinux, requireNamespaces, requireRoom, requireRoot } from './machine.ts';
import { installAgent, type NativeAgent, releasesFor } from './native-agent.ts';
import { requireSystemd } from './systemd.ts';
import { abilitiesOf, requireCompanions } from './runtime-service.ts';

/** A cluster that is up mostly waits. */
const CLUSTERS_PER_CORE = 2.5;
/** Where they are all of one agent, and so need no control plane each. */
const NODES_PER_CORE = 3.5;
const WHILE_IDLE = 2.3;
/** Of other versions than a round needs: the reference's, and the last agent's. */
const SPARE_CONTROL_PLANES = 2;

function jobsAt(perCore: number): number {
  return Math.max(1, Math.floor(Math.min(availableParallelism() * perCore, process.availableMemory() / CLUSTER_MEMORY_BYTES)));
}

export function nativeProvider(programs: Programs, { keep, rounds }: Demand = {}): Provider {
  const perCore = keep || rounds === undefined ? CLUSTERS_PER_CORE : NODES_PER_CORE;
  const controlPlanes = new ClusterPool<ControlPlane>(keep ? 1 : MAX_NODES, SPARE_CONTROL_PLANES);
  const planned = new WeakMap<Plan, ResolvedAgent>();
  const planFor = async (asked: Agent, marks?: Partial<PreparedAgent>): Promise<Plan> => {
    const agent = await resolveNative(asked, programs);
    const releases = await releasesFor(agent, programs);
    const prepare = async (): Promise<PreparedAgent> => ({
      ...(await prepareColumn(agent, await installAgent(agent, releases, programs), controlPlanes)),
      ...marks,
    });
    const plan = { label: agent.label, releases, prepare };
    planned.set(plan, agent);
    return plan;
  };
  return {
    name: 'native',
    defaultJobs: jobsAt(perCore),
    mostJobs: jobsAt(WHILE_IDLE * perCore),

    async checkMachine() {
      requireLinux();
      requireRoot();
      await requireNamespaces();
      await requireCgroups();
      await requireRoom();
    },

    plan: (asked) => planFor(asked),

    async planReference(asked) {
      const stock = await stockFor(asked, programs);
      return planFor(stock ?? {}, stock && { matchesAgent: true });
    },

    async prepareInPlace(from, to) {
      const [old, next] = [planned.get(from)!, planned.get(to)!];
      if (old.runtime.name !== next.runtime.name)
        throw new UsageError(`${old.runtime.name} cannot hand its pods to ${next.runtime.name}.`);
      // The control plane is upgraded first.
      const { controlPlane } = minorOf(old.kubelet.version) > minorOf(next.kubelet.version) ? old : next;
      for (const { kubelet } of [old, next]) requireSupportedSkew(kubelet.version, controlPlane.version);
      const [before, after] = (await Promise.all(
        [old, next].map(async (each) =>
          installAgent({ ...each, controlPlane }, await releasesFor({ ...each, controlPlane }, programs), programs),
        ),
      )) as [NativeAgent, NativeAgent];
      return prepareColumn(
        old,
        { ...before, allowsCgroupV1: before.allowsCgroupV1 || after.allowsCgroupV1, next: after },
        controlPlanes,
      );
    },

    close: () => controlPlanes.close(),
  };
}

async function resolveNative(asked: Agent, programs: Programs): Promise<ResolvedAgent> {
  if (asked.nodeImage !== undefined)
    throw new UsageError('A node image is for the kind provider. Leave out --node-image, or use --provider kind.');
  const agent = await resolveAgent(asked, programs);
  if (cgroupVersion() === 2 && minorOf(agent.kubelet.version) < 19)
    throw new UsageError(
      `Kubelet ${agent.kubelet.version} cannot run on cgroup v2, which this machine has. Choose 1.19 or later.`,
    );
  if (mayUseSystemd(agent.config)) await requireSystemd(agent.runtime.name);
  if (agent.config?.containerd) requireUsable(agent.config.containerd, agent.runtime, agent.config);
  await requireCompanions(agent);
  return agent;
}

/** For a kubelet of the user's own, the release that it was built from, or the nearest of its minor. Undefined if the default will do. */
async function stockFor(asked: Agent, programs: Programs): Promise<Agent | undefined> {
  if (!asked.kubelet || !('path' in asked.kubelet)) return undefined;
  const [{ kubelet, runtime }, usual] = await Promise.all([resolveAgent(asked, programs), resolveAgent({}, programs)]);
  const isOfItsMinor = minorOf(kubelet.release.version) === minorOf(kubelet.version);
  const ofRuntime = asked.runtime && !('path' in asked.runtime) ? asked.runtime : undefined;
  const isUsual = kubelet.release.version === usual.kubelet.version && (!ofRuntime || runtime.version === usual.runtime.version);
  return isUsual || !isOfItsMinor ? undefined : { kubelet: { version: kubelet.release.version }, runtime: ofRuntime };
}

async function prepareColumn(
  { label, kubelet, runtime, notes: ofPrograms }: ResolvedAgent,
  agent: NativeAgent,
  controlPlanes: ClusterPool<ControlPlane>,
): Promise<PreparedAgent> {
  const abilities = new Set([...(await abilitiesOf(agent)), ...(['kubelet-api', 'host-ports'] as const)]);
  const images = imageMaker(agent.busybox, HOST_ARCHITECTURE);
  const [kubeletSum, runtimeSum] = await Promise.all([sha256Of(agent.kubelet.path), sha256Of(agent.runtime.path)]);
  const notes = agent.allowsCgroupV1 ? [...ofPrograms, CGROUP_V1_NOTE] : ofPrograms;
  return {
    agent: {
      label,
      kubelet: { name: 'kubelet', asked: kubelet.path ?? kubelet.version, sha256: kubeletSum },
      runtime: { name: runtime.name, asked: runtime.path ?? runtime.version, sha256: runtimeSum },
      controlPlane: agent.controlPlane.version,
      ...(notes.length > 0 && { notes }),
    },
    identity: identityOf(agent),
    abilities,
    secrets: agent.config?.secrets,
    kubelet: { version: kubelet.release.version, gatesOff: gatesOff(agent.config) },
    cluster: (setup, recording) => new NativeCluster({ agent, abilities, images, controlPlanes }, setup, recording),
  };
}
