import { stringify } from 'smol-toml';
import { REGISTRY_PORT } from '../names.ts';
import { BEHIND_PROXY, type RuntimeTools, THROUGH_CRI, UNTIL_CADVISOR_MEASURES_MS } from './tools.ts';

/** The provider gives each round its own. */
export const CRI_O_DROP_INS = '/etc/crio/crio.conf.d';

export const criOTools: RuntimeTools = {
  ...THROUGH_CRI,
  abilities: [...BEHIND_PROXY, 'reboot'],
  volatile: ['crio', 'containers', 'runc', 'crun', 'nri', 'netns', 'utsns', 'ipcns', 'userns'].map((name) => `/run/${name}`),
  criSocket: '/var/run/crio/crio.sock',
  // The kubelet knows CRI-O by the end of this path, and then takes its statistics in another way.
  proxySocket: '/run/podproof/run/crio/crio.sock',
  imageStore: '/var/lib/containers/storage',
  untilMeasuredMs: UNTIL_CADVISOR_MEASURES_MS,
  containerRoots: '/var/lib/containers/storage/overlay',
  // It has no client but the CRI.
  importImage: async (outpost, name) => void (await outpost.pullImage(name)),
  pullImage: async (outpost, _source, name) => void (await outpost.pullImage(name)),
  async pinImage(outpost, name, restart) {
    await outpost.writeFile(`${CRI_O_DROP_INS}/zz-podproof-pin.conf`, stringify({ crio: { image: { pinned_images: [name] } } }));
    await restart();
  },
};

/** The file that leads these registries to the one on the node's loopback. */
export function criORegistries(hosts: string[]): Record<string, string> {
  const registry = hosts.map((prefix) => ({ prefix, location: `127.0.0.1:${REGISTRY_PORT}`, insecure: true }));
  return { '/etc/containers/registries.conf.d/zz-podproof.conf': stringify({ registry }) };
}
