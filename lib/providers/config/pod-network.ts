import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { z } from 'zod';
import type { NodeConfig } from '../../agent/agent.ts';
import { fileIn, filesUnder } from '../../agent/root.ts';
import { readText } from '../../agent/user-files.ts';
import { Inconclusive } from '../../errors.ts';
import type { Override } from '../../judge/results.ts';
import type { Outpost } from '../../node/outpost/connect.ts';
import { ADDRESS_STORE } from '../../node/outpost/inventory.ts';
import { shippedText } from '../shipped.ts';
import { type Table, valueAt } from './adaptation.ts';
import type { ContainerdSettings } from './containerd-config.ts';
import { placesIn } from './containerd-layout.ts';
import { isAmong } from './paths.ts';
import { LEFT_OUT, overrideOf } from './reasons.ts';
import { NETWORKS } from '../outpost-node.ts';

const POD_NETWORK = `${NETWORKS}/10-podproof.conflist`;

const plugin = z.looseObject({
  type: z.string(),
  ipam: z.looseObject({ type: z.string().optional(), dataDir: z.string().optional() }).optional(),
});
const list = z.looseObject({ plugins: z.array(plugin) });
/** A `.conf` file holds one plugin, which the runtime takes as a list of one. */
const networkSchema = z.union([
  list,
  plugin.transform((one) => ({ cniVersion: one.cniVersion, name: one.name, plugins: [one] })),
]);

export type Network = z.infer<typeof list>;

/** The folder of the node's networks. */
export function networksOf({ containerd = {}, imports = {} }: Partial<NodeConfig>): string {
  return networksIn([containerd, ...Object.values(imports)]);
}

export function networksIn(files: Table[]): string {
  const named = files.map((file) => valueAt(file, [...placesIn(file).runtime, 'cni', 'conf_dir']));
  return (named.findLast(Boolean) as string | undefined) ?? NETWORKS;
}

/** The runtime takes the first network by name. It has no `network` if it is not one. */
export function theirNetwork(user: Partial<NodeConfig>): { path: string; network?: Network } | undefined {
  const folder = posix.join(networksOf(user), '.');
  const path = filesUnder(user.root, folder).find(
    (each) => posix.dirname(each) === folder && /\.(conflist|conf|json)$/.test(each),
  );
  try {
    return path === undefined ? undefined : { path, network: networkIn(JSON.parse(readText(fileIn(user.root, path)!))) };
  } catch {
    return { path: path! };
  }
}

export function networkIn(value: unknown): Network | undefined {
  return networkSchema.safeParse(value).data;
}

export function pluginsOf({ plugins }: Network): string[] {
  return plugins.flatMap(({ type, ipam }) => [type, ...(ipam?.type ? [ipam.type] : [])]);
}

/** podproof lends no plugin that the real node is said to lack. */
function lacks({ absent }: Partial<NodeConfig>, folder: string, plugin: string): boolean {
  return isAmong(absent, folder) || isAmong(absent, `${folder}/${plugin}`);
}

/** Gives the node the user's pod network, or podproof's if they have none. */
export async function layNetwork(
  outpost: Outpost,
  user: Partial<NodeConfig>,
  { folders, named, providers }: ContainerdSettings['plugins'],
): Promise<Override[]> {
  const ours = await shippedText('pod-network.json');
  if (!user.root) return outpost.writeFile(POD_NETWORK, ours).then(() => []);

  const found = theirNetwork(user);
  const theirs = found && !isAmong(user.leaveOut, found.path) ? found : undefined;
  const listed = async (folder: string): Promise<string[]> => (await outpost.run(['ls', `${folder}/`])).split('\n');
  const present = (await Promise.all(folders.map(listed))).flat();
  const lent = (await listed(providers)).filter((name) => !present.includes(name));
  for (const name of lent) await outpost.link(`${providers}/${name}`, `${folders[0]}/${name}`);

  const needed = theirs?.network ? pluginsOf(theirs.network) : [];
  const lacking = needed.filter(
    (name) => ![...present, ...lent].includes(name) || (named.length > 0 && named.every((folder) => lacks(user, folder, name))),
  );
  const setting = `the pod network ${theirs?.path}`;
  // Faults look for the network in the usual folder, where it must be the first.
  await outpost.run(['find', NETWORKS, '-maxdepth', '1', '(', '-name', '*.conf*', '-o', '-name', '*.json', ')', '-delete']);
  if (theirs && lacking.length > 0) {
    throw new Inconclusive(
      `The pod network ${theirs.path} needs the plugins ${lacking.join(', ')}, which the node lacks. Put them in the root's ` +
        `${named[0] ?? folders[0]}, or go without that network, with leaveOut: [${theirs.path}].`,
    );
  }
  if (!theirs) {
    await outpost.writeFile(POD_NETWORK, ours);
    return [
      found
        ? overrideOf(`the pod network ${found.path}`, LEFT_OUT)
        : overrideOf(networksOf(user), "The root has no pod network here, so podproof's own was used"),
    ];
  }
  // A file that is no network goes in as it is, for the runtime to refuse as it does on the real node.
  await outpost.writeFile(
    POD_NETWORK,
    theirs.network ? JSON.stringify(theirs.network) : readFileSync(fileIn(user.root, theirs.path)!),
  );

  const ipam = theirs.network?.plugins.find((each) => each.ipam)?.ipam;
  if (ipam?.type !== 'host-local') return [overrideOf(setting, 'podproof sees leaked addresses only with the host-local plugin')];
  if (ipam.dataDir && ipam.dataDir !== ADDRESS_STORE) await outpost.link(ipam.dataDir, ADDRESS_STORE);
  return [];
}
