import type { PackageRequest, Programs } from '../../../agent/programs/types.ts';
import { containerdFor } from '../../../agent/releases.ts';
import { incompatibility } from '../../../agent/versions.ts';
import { UsageError } from '../../../errors.ts';
import { untilSetUp } from '../../../node/set-up.ts';
import { shippedText } from '../../shipped.ts';
import { SYSTEM_PATH } from '../../../host/private-files.ts';
import type { CommandOptions, Engine } from '../engine.ts';
import { qualifiedName } from '../image-names.ts';
import { draftName, removeContainers } from '../labels.ts';
import { checkConfigVersion, type ConfigVersion, containerdConfig } from './containerd-config.ts';
import { debianRoot, readRoot } from './debian-root.ts';
import { type Entry, pack } from './entries.ts';
import { nodeFiles } from './node-files.ts';
import { findKubectl, installAll } from './packages.ts';
import { imageNames, isLoadedByServers, preloads } from './preloads.ts';

/** Its value is the image's Kubernetes version. */
const NODE_IMAGE_LABEL = 'io.podproof.node-image';

/** kubeadm probes etcd at /livez and /readyz, which 3.4 lacks. */
const AROUND: PackageRequest[] = [
  { name: 'etcd', version: '3.5' },
  { name: 'runc' },
  { name: 'cni-plugins' },
  { name: 'busybox' },
];

const BASE_SETTINGS = ['ENV container=docker', `ENV PATH=${SYSTEM_PATH}`];
/** systemd shuts down on this signal, and only restarts itself on SIGTERM. */
const NODE_SETTINGS = ['ENTRYPOINT ["/usr/local/bin/entrypoint"]', 'CMD ["/sbin/init"]', 'STOPSIGNAL SIGRTMIN+3'];

const CTR = ['ctr', '--namespace=k8s.io'];
const CONTAINERD_START_MS = 60_000;

export interface NodeImageOptions {
  engine: Engine;
  /** For the engine's architecture. */
  programs: Programs;
  kubernetes: string;
  /** Default: one that suits the version of Kubernetes. */
  containerd?: string;
  tag: string;
  /** Of containerd's config. Default: 2, which every containerd reads. */
  configVersion?: ConfigVersion;
  signal: AbortSignal;
  onStage: (text: string) => void;
}

/** Builds a kind node image in the engine from packages, with no image pull. The tag moves only once the image is whole. */
export async function buildNodeImage(options: NodeImageOptions): Promise<void> {
  const { engine, programs, tag, configVersion = 2, signal, onStage } = options;
  const { architecture } = engine;
  const podman = engine.name === 'podman';
  checkTag(tag);

  const { version: kubernetes } = await programs.resolve({ name: 'kubernetes', version: options.kubernetes });
  const containerd = await (options.containerd
    ? programs.resolve({ name: 'containerd', version: options.containerd })
    : containerdFor(programs, kubernetes));
  const conflict = incompatibility(kubernetes, containerd);
  if (conflict) throw new UsageError(conflict);
  checkConfigVersion(configVersion, containerd.version);
  const [binDir, root] = await Promise.all([
    installAll(programs, [{ name: 'kubernetes', version: kubernetes }, containerd, ...AROUND]),
    debianRoot({ cacheDir: programs.cacheDir, architecture, signal, onStage }),
  ]);
  const kubectl = await findKubectl(programs, { version: kubernetes, binDir: binDir('kubernetes') });

  const glibc: Entry[] = [];
  async function* allFiles(): AsyncGenerator<Entry> {
    for await (const entry of readRoot(root)) {
      if (isLoadedByServers(entry)) glibc.push(entry);
      yield entry;
    }
    yield* nodeFiles({ kubernetes, binDir, kubectl });
  }

  // Names the unfinished image, and the container in which it is finished.
  const draft = draftName();
  const docker = (args: string[], more?: CommandOptions): Promise<string> =>
    engine.docker(args, { cancelSignal: signal, ...more });
  const inDraft = (command: string[], input?: CommandOptions['input']): Promise<string> =>
    docker(['exec', ...(input ? ['--interactive'] : []), draft, ...command], { input });
  try {
    onStage("Importing the node's files");
    const labelled = [...BASE_SETTINGS, `LABEL ${NODE_IMAGE_LABEL}=${kubernetes}`];
    const platform = podman ? ['--os=linux', `--arch=${architecture}`] : [`--platform=linux/${architecture}`];
    await docker(['import', ...platform, ...changes(labelled), '-', draft], { input: pack(allFiles()) });

    onStage("Preloading the control plane's images");
    // Podman would pass on the user's proxy settings, and the image would keep them, passwords included.
    const isolated = ['--pull=never', '--network=none', '--tmpfs=/run', ...(podman ? ['--http-proxy=false'] : [])];
    // Not cancelled: the engine would go on to make the container, perhaps after the attempt to remove it.
    await engine.docker([
      'run',
      '--detach',
      '--rm',
      `--name=${draft}`,
      ...isolated,
      draft,
      'sh',
      '-c',
      await shippedText('node-image/preloader.sh'),
    ]);
    const names = imageNames(await inDraft(['kubeadm', 'config', 'images', 'list', `--kubernetes-version=v${kubernetes}`]));
    await inDraft(
      ['cp', '/dev/stdin', '/etc/containerd/config.toml'],
      await containerdConfig(configVersion, kubernetes, names.pause),
    );
    await untilSetUp("the image's containerd", CONTAINERD_START_MS, signal, () => inDraft([...CTR, 'version']));
    // Unpacking takes mounts, so each node does it for the images that it runs.
    await inDraft([...CTR, 'images', 'import', '--no-unpack', '-'], pack(preloads({ names, architecture, binDir, glibc })));
    for (const name of Object.values(names)) await inDraft([...CTR, 'images', 'label', name, 'io.cri-containerd.pinned=pinned']);

    onStage('Saving the node image');
    await docker(['commit', ...changes(NODE_SETTINGS), draft, qualifiedName(engine, tag)]);
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    // Either may not exist, and neither failure should hide the build's own.
    await removeContainers(engine, [draft]).catch(() => undefined);
    await engine.docker(['rmi', '--force', draft]).catch(() => undefined);
  }
}

const changes = (instructions: string[]): string[] => instructions.map((instruction) => `--change=${instruction}`);

/** Docker would refuse it only at the last step, or read it as a flag. */
export function checkTag(tag: string): void {
  const path = /^([a-zA-Z0-9][a-zA-Z0-9.-]*(:\d+)?\/)?[a-z0-9]+(([./]|__?|-+)[a-z0-9]+)*(:\w[\w.-]{0,127})?$/;
  if (tag.length > 255 || !path.test(tag)) {
    throw new UsageError(`${JSON.stringify(tag.slice(0, 300))} is not an image name. Write one like podproof/node:v1.34.3.`);
  }
}
