import type { NodeConfig } from '../../agent/agent.ts';
import { flagValue } from '../../agent/node-files.ts';
import { folderOfPattern, USUAL_CONTAINERD_CONFIG } from '../../agent/root-config.ts';
import { findIn } from '../../agent/root.ts';
import { parseToml } from '../../agent/toml.ts';
import { imageName } from '../../node/names.ts';
import type { Setup } from '../../node/provider.ts';
import type { Override } from '../../judge/results.ts';
import { fullImageName } from '../../node/images/node-images.ts';
import type { Outpost } from '../../node/outpost/connect.ts';
import type { Table } from './adaptation.ts';
import { containerdsDriver, kubeletsDriver, withDriver } from './cgroup-driver.ts';
import { CONTAINERD_CONFIG, containerdSettings, hostFiles } from './containerd-config.ts';
import { sandboxImageIn } from './containerd-layout.ts';
import { compareWithDump, type Effects } from './in-effect.ts';
import { type KubeletSettings, kubeletSettings } from './kubelet-config.ts';
import { layRoot, type PlaceLarge } from './lay-root.ts';
import { layNetwork } from './pod-network.ts';
import { LEFT_OUT, NOT_IN_ROOT, overrideOf } from './reasons.ts';

export const KUBELET_CONFIG = '/run/podproof/kubelet.yaml';

/** What a provider brings to a node's configuration. */
export interface Ground {
  outpost: Outpost;
  placeLarge: PlaceLarge;
  kubelet: Table;
  /** Absent under another runtime. */
  containerd?: { base: Table; path: string; version: string };
}

export interface Configured {
  sandboxImage: string;
  kubelet: KubeletSettings;
  overrides: Override[];
  ofContainerd: Effects;
}

interface ConfiguredRuntime extends Pick<Configured, 'sandboxImage' | 'overrides' | 'ofContainerd'> {
  /** If the user's files choose one. */
  driver?: string;
}

const NOTHING_ASKED: Effects = { confirmed: 0, notInEffect: [] };

/** Writes the configuration of a node whose programs have not started: the provider's, the user's and the spec's. */
export async function configureNode(ground: Ground, user: NodeConfig | undefined, setup: Setup): Promise<Configured> {
  const { outpost } = ground;
  // The node would otherwise have this machine's file of that name, or its image's.
  const absent = user?.absent?.filter((path) => path.startsWith('/') && !findIn(user.root, path)).map(folderOfPattern) ?? [];
  if (absent.length > 0)
    await outpost.run(['rm', '--recursive', '--force', '--one-file-system', '--', ...absent]).catch(() => {});
  if (user?.root) {
    // The machine's own drop-ins would be read too.
    const dropIns = flagValue(user.flags, 'config-dir');
    if (dropIns && findIn(user.root, dropIns)) await outpost.removeDropIns(dropIns);
    await layRoot(outpost, user.root, ground.placeLarge);
  }
  const { driver, ...runtime } = await configureRuntime(ground, user, setup);
  const kubelet = kubeletSettings({ ...ground.kubelet, ...(driver && { cgroupDriver: driver }) }, user, setup);
  for (const [path, config] of Object.entries({ [KUBELET_CONFIG]: kubelet.config, ...kubelet.dropIns }))
    await outpost.writeFile(path, JSON.stringify(config));
  const ofRoot = Object.entries(user?.root?.leftOut ?? {}).map(([path, reason]) => overrideOf(`the root's ${path}`, reason));
  const withheld = (user?.withheld ?? []).map((name) => overrideOf(name, LEFT_OUT));
  return { ...runtime, kubelet, overrides: [...kubelet.overrides, ...runtime.overrides, ...ofRoot, ...withheld] };
}

async function configureRuntime(
  { outpost, containerd }: Ground,
  user: NodeConfig | undefined,
  setup: Setup,
): Promise<ConfiguredRuntime> {
  const write = (files: Record<string, string>): Promise<unknown> =>
    Promise.all(Object.entries(files).map(([path, text]) => outpost.writeFile(path, text)));
  if (!containerd) {
    const plugins = '/run/podproof/cni';
    const overrides = await layNetwork(outpost, user ?? {}, { folders: [plugins], named: [], providers: plugins });
    return { sandboxImage: imageName('pause'), overrides, ofContainerd: NOTHING_ASKED };
  }
  const base = withDriver(containerd.base, kubeletsDriver(user));
  const settings = containerdSettings(base, user?.containerd, containerd.version, setup, user);
  await write(settings.files);
  const overrides = [...settings.overrides, ...(await layNetwork(outpost, user ?? {}, settings.plugins))];
  const unasked = { sandboxImage: settings.sandboxImage, overrides, ofContainerd: NOTHING_ASKED };
  if (user?.root && !user.containerd) overrides.push(overrideOf('containerd --config', NOT_IN_ROOT, [USUAL_CONTAINERD_CONFIG]));
  if (!user?.containerd) return unasked;

  const ask = async (what: string): Promise<Table> =>
    parseToml(await outpost.run([containerd.path, `--config=${CONTAINERD_CONFIG}`, 'config', what]));
  const [dump, defaults] = await Promise.all([ask('dump'), ask('default')]).catch(() => []);
  // If the fault is the file's, containerd says so as it starts.
  if (!dump || !defaults) {
    const unread = overrideOf('containerd config dump', "It failed, so none of containerd's settings was confirmed");
    return { ...unasked, overrides: [...overrides, unread], driver: containerdsDriver(user.containerd) };
  }
  const sandboxImage = fullImageName(sandboxImageIn(dump) ?? settings.sandboxImage);
  await write(hostFiles(sandboxImage));
  return {
    sandboxImage,
    overrides,
    driver: containerdsDriver(dump),
    ofContainerd: compareWithDump(settings.theirs, dump, defaults),
  };
}
