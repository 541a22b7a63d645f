import semver from 'semver';
import { z } from 'zod';
import { UsageError } from '../../errors.ts';
import type { Architecture } from '../../agent/programs/types.ts';

export const ENGINE_TITLES = { docker: 'Docker', podman: 'Podman' } as const;

/** The name of an engine's client, which is also kind's name for the engine. */
export type EngineName = keyof typeof ENGINE_TITLES;

/** What an engine says about itself. */
export interface EngineInfo {
  readonly name: EngineName;
  readonly version: string;
  readonly architecture: Architecture;
  readonly cgroupVersion: 1 | 2;
  readonly cpus: number;
  readonly memoryBytes: number;
  /** Where it stores images and volumes, on the machine that runs it. */
  readonly dataRoot: string;
  readonly rootless: boolean;
  /** Why kind can make no cluster on it. It can still build and remove things. */
  readonly obstacle?: string;
}

const ARCHITECTURES: Record<string, Architecture> = { x86_64: 'amd64', amd64: 'amd64', aarch64: 'arm64', arm64: 'arm64' };
/** kind refuses a rootless engine that lacks one of these. */
const ROOTLESS_CONTROLLERS = ['cpu', 'memory', 'pids'];
/** The first with netavark, and with a `rm` that need not wait for a container to stop. */
const OLDEST_PODMAN = 4;

const dockerSchema = z.object({
  ServerVersion: z.string().default(''),
  Architecture: z.string(),
  OSType: z.string(),
  CgroupVersion: z.string().optional(),
  NCPU: z.number(),
  MemTotal: z.number(),
  DockerRootDir: z.string().default(''),
  SecurityOptions: z.array(z.string()).nullish(),
  CPUShares: z.boolean().optional(),
  MemoryLimit: z.boolean().optional(),
  PidsLimit: z.boolean().optional(),
});

const podmanSchema = z.object({
  host: z.object({
    arch: z.string(),
    os: z.string(),
    cgroupVersion: z.string(),
    cgroupControllers: z.array(z.string()).nullish(),
    cpus: z.number(),
    memTotal: z.number(),
    security: z.object({ rootless: z.boolean() }),
    /** Absent before Podman 4.6. */
    networkBackendInfo: z.object({ backend: z.string(), dns: z.object({ path: z.string().optional() }).optional() }).optional(),
  }),
  store: z.object({ graphRoot: z.string() }),
  version: z.object({ Version: z.string() }),
});

/** From the output of `info --format '{{json .}}'`. Throws a UsageError unless it is that of an engine that podproof can drive. */
export function parseInfo(name: EngineName, text: string): EngineInfo {
  const json = parseJson(text);
  // Some Docker clients exit 0 when the daemon is down.
  const down = z.object({ ServerErrors: z.array(z.string()) }).safeParse(json);
  if (down.success) throw noAnswer(name, down.data.ServerErrors.join('\n'));
  const info = name === 'docker' ? dockerInfo(json) : podmanInfo(json);
  if (info) return info;
  const title = ENGINE_TITLES[name];
  throw new UsageError(
    `The ${name} on the PATH is not ${title}: "${name} info" gave another answer than ${title}'s. Install ${title}.\n${text.slice(0, 200)}`,
  );
}

export function noAnswer(name: EngineName, output: string): UsageError {
  const advice = name === 'docker' ? 'Start Docker, and see that this user may use it.' : 'On a Mac, run podman machine start.';
  return new UsageError(`No container engine answers "${name} info". ${advice}\n${output}`.trim());
}

/** How to get an engine that runs as root in place of a rootless one. */
export function rootfulAdvice(name: EngineName): string {
  return name === 'docker'
    ? 'Use a Docker that runs as root.'
    : 'Put sudo env "PATH=$PATH" before the command or, on a Mac, run podman machine set --rootful.';
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function dockerInfo(json: unknown): EngineInfo | undefined {
  const { data } = dockerSchema.safeParse(json);
  if (!data) return undefined;
  const cgroupVersion = data.CgroupVersion === '2' ? 2 : 1;
  const rootless = data.SecurityOptions?.includes('name=rootless') ?? false;
  const limits = { cpu: data.CPUShares, memory: data.MemoryLimit, pids: data.PidsLimit };
  const controllers = Object.entries(limits).flatMap(([controller, works]) => (works ? [controller] : []));
  return {
    name: 'docker',
    version: data.ServerVersion,
    architecture: architectureOf(data.OSType, data.Architecture),
    cgroupVersion,
    cpus: data.NCPU,
    memoryBytes: data.MemTotal,
    dataRoot: data.DockerRootDir,
    rootless,
    obstacle: rootless ? rootlessObstacle('docker', cgroupVersion, controllers) : undefined,
  };
}

function podmanInfo(json: unknown): EngineInfo | undefined {
  const { data } = podmanSchema.safeParse(json);
  if (!data) return undefined;
  const { host, store } = data;
  const version = data.version.Version;
  if ((semver.coerce(version)?.major ?? OLDEST_PODMAN) < OLDEST_PODMAN)
    throw new UsageError(`Podman ${version} is too old. Install Podman ${OLDEST_PODMAN} or later, or Docker.`);
  const cgroupVersion = host.cgroupVersion === 'v2' ? 2 : 1;
  const { rootless } = host.security;
  const network = host.networkBackendInfo;
  const noDns =
    network?.backend === 'netavark' && !network.dns?.path
      ? "Podman has no DNS server, so kind's worker could not find its control plane by name. Install aardvark-dns."
      : undefined;
  return {
    name: 'podman',
    version,
    architecture: architectureOf(host.os, host.arch),
    cgroupVersion,
    cpus: host.cpus,
    memoryBytes: host.memTotal,
    dataRoot: store.graphRoot,
    rootless,
    obstacle: (rootless ? rootlessObstacle('podman', cgroupVersion, host.cgroupControllers ?? []) : undefined) ?? noDns,
  };
}

function architectureOf(system: string, machine: string): Architecture {
  const architecture = ARCHITECTURES[machine];
  if (system !== 'linux' || !architecture)
    throw new UsageError(`The container engine runs ${system} on ${machine}. kind needs Linux on amd64 or arm64.`);
  return architecture;
}

function rootlessObstacle(name: EngineName, cgroupVersion: 1 | 2, controllers: string[]): string | undefined {
  const engine = `rootless ${ENGINE_TITLES[name]}`;
  if (cgroupVersion === 1) return `kind runs on ${engine} only with cgroup v2, and this machine has v1. ${rootfulAdvice(name)}`;
  const lacking = ROOTLESS_CONTROLLERS.filter((controller) => !controllers.includes(controller));
  if (lacking.length === 0) return undefined;
  return (
    `kind needs cgroup controllers that this ${engine} lacks: ${lacking.join(', ')}. ${rootfulAdvice(name)} ` +
    'Or have systemd delegate them: https://kind.sigs.k8s.io/docs/user/rootless/'
  );
}
