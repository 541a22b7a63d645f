import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Agent, labelWith, type NodeConfig, type SandboxImageLoad } from '../../agent/agent.ts';
import { CGROUP_V1_NOTE, shimNotes, vendorNotes, versionNotes } from '../../agent/notes.ts';
import { referenceAgent } from '../../agent/profile.ts';
import { containerdFor, releaseToRun, versionToRun } from '../../agent/releases.ts';
import { isNewerThanKnown, refusesCgroupV1 } from '../../agent/programs/known.ts';
import type { Programs, Release } from '../../agent/programs/types.ts';
import { covers } from '../../agent/programs/versions.ts';
import { incompatibility, minorOf, versionOfExecutable, versionAnswered } from '../../agent/versions.ts';
import { messageOf, UsageError } from '../../errors.ts';
import type { AgentReport, ProgramReport } from '../../judge/results.ts';
import { requireUsable } from '../config/containerd-limits.ts';
import { type ImageChoice, imageFor, type KindHost, namedImage, requireKindCanRun } from './choose-image.ts';
import { type Probe, withProbe } from './probe.ts';
import { needsCgroupV2, stockImages } from './stock-images.ts';

export const NODE_JS = '/opt/podproof/node';

const CONTAINERD_COMPANIONS = ['ctr', 'containerd-shim', 'containerd-shim-runc-v1', 'containerd-shim-runc-v2'];

/** A program to put in the worker in place of the image's own. */
type Replacement = { path: string } | { release: Release };

export interface KindPlan {
  image: ImageChoice;
  asked: Agent;
  /** The release or the line that the kubelet must be of, if a version was named. */
  kubeletRelease?: string;
  kubelet?: Replacement;
  runtime?: Replacement;
}

/** An agent that has been seen to run in its node image. Its paths are the worker's. */
export interface KindAgent {
  image: string;
  imageId: string;
  kubelet: string;
  runtime: { path: string; version: string };
  sandboxImageLoad: SandboxImageLoad;
  config?: NodeConfig;
  /** The image's kubelets would refuse the engine's cgroup v1, so kubeadm gives them `failCgroupV1: false`. */
  allowsCgroupV1: boolean;
  /** What to copy into the worker, from a path on this machine. */
  files: Record<string, string>;
  report: AgentReport;
}

/** Chooses the node image, and what must be installed in its worker. Fetches nothing large. */
export async function planAgent(host: KindHost, asked: Agent): Promise<KindPlan> {
  const { programs, engine } = host;
  const { kubelet, runtime, nodeImage, controlPlane } = asked;
  if (runtime?.name === 'docker')
    throw new UsageError('kind nodes run containerd, and cannot run Docker. Use --provider native.');

  if (runtime?.name === 'cri-o' || asked.config?.oci)
    throw new UsageError("kind nodes run containerd with the image's own OCI runtime. Use --provider native.");
  const ownVersion = kubelet && 'path' in kubelet ? await versionOfExecutable(kubelet.path) : undefined;
  const inStock = host.buildsImages || nodeImage !== undefined ? [] : stockImages().map(({ version }) => version);
  const release = kubelet && 'version' in kubelet ? await versionToRun(programs, 'kubernetes', kubelet, inStock) : undefined;
  const wanted = release ?? (ownVersion && `1.${minorOf(ownVersion)}`);
  if (wanted) requireKindCanRun(wanted);
  const fallback = referenceAgent().kubelet as { version: string };
  if (controlPlane && minorOf(controlPlane) !== minorOf(wanted ?? fallback.version))
    throw new UsageError(
      "On kind, a kubelet's flags come from a control plane of its own minor. For another, use --provider native.",
    );
  if (controlPlane && nodeImage !== undefined)
    throw new UsageError("A node image has its own control plane. Leave out --node-image, or the profile's controlPlane.");
  const image = await (nodeImage === undefined
    ? imageFor(host, controlPlane ?? wanted ?? fallback.version)
    : namedImage(host, nodeImage));
  if (engine.cgroupVersion === 1 && needsCgroupV2(image.name)) {
    throw new UsageError(
      `kind runs the stock image of ${image.version} only on cgroup v2, and this engine has v1. Add --build-images.`,
    );
  }

  const plan: KindPlan = { image, asked, kubeletRelease: release };
  if (kubelet && 'path' in kubelet) plan.kubelet = kubelet;
  else if (release && image.version && !covers(release, image.version))
    plan.kubelet = { release: await programs.resolve({ name: 'kubernetes', version: release }) };
  if (runtime && 'path' in runtime) plan.runtime = runtime;
  else if (runtime?.version) plan.runtime = { release: await releaseToRun(programs, 'containerd', runtime) };
  else if (runtime) plan.runtime = { release: await containerdFor(programs, wanted ?? fallback.version) };
  const obstacle = wanted && plan.runtime && 'release' in plan.runtime && incompatibility(wanted, plan.runtime.release);
  if (obstacle) throw new UsageError(obstacle);
  return plan;
}

export function labelOf({ image, kubelet, runtime, asked }: KindPlan): string {
  const words = (name: string, program: Replacement): string =>
    'path' in program ? program.path : `${name} ${program.release.version}`;
  const installed = [kubelet && words('kubelet', kubelet), runtime && words('containerd', runtime)].filter(Boolean);
  return labelWith([image.name.replace(/@sha256:.*/, ''), installed.join(' and ')].filter(Boolean).join(' with '), asked.config);
}

/** Looks into the image, which must be at hand, and tries there each program that is to be installed. */
export async function probeAgent({ engine, programs }: KindHost, plan: KindPlan): Promise<KindAgent> {
  const image = plan.image.name;
  return withProbe(engine, image, async (probe) => {
    const controlPlane = (await probe.run(['cat', '/kind/version'])).trim().replace(/^v/, '');
    const { kubeletRelease: version } = plan;
    const differs = version !== undefined && !covers(version, controlPlane);
    const kubeletChoice =
      plan.kubelet ?? (differs ? { release: await programs.resolve({ name: 'kubernetes', version }) } : undefined);

    const kubelet = await tryProgram(probe, programs, 'kubelet', kubeletChoice);
    const runtime = await tryProgram(probe, programs, 'containerd', plan.runtime);
    // Its flags and configuration come from the image's kubeadm. An unstamped build says 0.0.0, and is taken on trust.
    const isStamped = kubelet.version.startsWith('1.');
    // A minor that podproof does not know may have no image yet.
    if (isStamped && minorOf(kubelet.version) !== minorOf(controlPlane) && !isNewerThanKnown('kubernetes', kubelet.version)) {
      throw new UsageError(
        `Kubelet ${kubelet.version} does not fit ${image}, which has Kubernetes ${controlPlane}. Give a node image of its minor.`,
      );
    }
    const obstacle = incompatibility(controlPlane, { name: 'containerd', version: runtime.version });
    if (obstacle) throw new UsageError(obstacle);
    const { config } = plan.asked;
    if (config?.containerd) requireUsable(config.containerd, { name: 'containerd', version: runtime.version }, config);

    const kubeletVersion = isStamped ? kubelet.version : controlPlane;
    const allowsCgroupV1 = engine.cgroupVersion === 1 && (refusesCgroupV1(controlPlane) || refusesCgroupV1(kubeletVersion));
    const notes = [
      ...vendorNotes('kubelet', plan.asked.kubelet, kubelet.version),
      ...vendorNotes('containerd', plan.asked.runtime, runtime.version),
      ...shimNotes(plan.asked.runtime),
      ...versionNotes(kubeletVersion, { name: 'containerd', version: runtime.version }, controlPlane),
      ...(allowsCgroupV1 ? [CGROUP_V1_NOTE] : []),
    ];
    const words = ({ report, version }: TriedProgram): string =>
      report.asked.includes('/') ? report.asked : `${report.name} ${version}`;
    return {
      image,
      imageId: await engine.docker(['image', 'inspect', '--format', '{{.Id}}', image]),
      kubelet: kubelet.path,
      runtime: { path: runtime.path, version: runtime.version },
      sandboxImageLoad: plan.asked.sandboxImage?.load ?? 'import',
      config,
      allowsCgroupV1,
      files: { [NODE_JS]: await nodeJsFor(probe, programs), ...kubelet.files, ...runtime.files },
      report: {
        label: labelWith(`${words(kubelet)} on ${words(runtime)}`, config),
        kubelet: kubelet.report,
        runtime: runtime.report,
        controlPlane,
        nodeImage: image,
        ...(notes.length > 0 && { notes }),
      },
    };
  });
}

interface TriedProgram {
  path: string;
  version: string;
  files: Record<string, string>;
  report: ProgramReport;
}

async function tryProgram(
  probe: Probe,
  programs: Programs,
  name: 'kubelet' | 'containerd',
  choice?: Replacement,
): Promise<TriedProgram> {
  const source = choice && ('path' in choice ? choice.path : join((await programs.install(choice.release)).binDir, name));
  const files: Record<string, string> = {};
  let path = await probe.run(['sh', '-c', `command -v ${name}`]);
  if (source !== undefined) {
    // A folder for each source, so that one worker can serve several agents in turn.
    const folder = `/opt/podproof/${createHash('sha256').update(source).digest('hex').slice(0, 12)}`;
    path = `${folder}/${name}`;
    files[path] = source;
    const companions =
      name === 'containerd' ? CONTAINERD_COMPANIONS.filter((each) => existsSync(join(dirname(source), each))) : [];
    for (const companion of companions) files[`${folder}/${companion}`] = join(dirname(source), companion);
    await probe.copyIn(source, path);
  }
  const answer = await probe.run([path, '--version']).catch((error: unknown) => {
    throw new UsageError(
      `${source ?? path} does not run in the node image. It must be built for Linux on the engine's architecture, and need no other ` +
        `file of this machine; otherwise use --provider native.\n${messageOf(error)}`,
    );
  });
  const version = versionAnswered(answer) ?? '0.0.0';
  const sha256 = (await probe.run(['sha256sum', path])).slice(0, 64);
  return { path, version, files, report: { name, asked: choice && 'path' in choice ? choice.path : version, sha256 } };
}

/** Node images have no Node.js, and the outpost needs one. The harness's own serves unless it is a Mac's, or needs its libraries. */
async function nodeJsFor(probe: Probe, programs: Programs): Promise<string> {
  if (process.platform === 'linux') {
    await probe.copyIn(process.execPath, NODE_JS);
    if (await probe.run([NODE_JS, '--version']).catch(() => false)) return process.execPath;
  }
  return join((await programs.install(await programs.resolve({ name: 'node' }))).binDir, 'node');
}
