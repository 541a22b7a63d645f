import { ON_ANY_RUNTIME, PROXY_SOCKET, type RuntimeTools, UNTIL_CADVISOR_MEASURES_MS } from './tools.ts';

export const dockerTools: RuntimeTools = {
  abilities: [...ON_ANY_RUNTIME, 'image-pruning'],
  proxySocket: PROXY_SOCKET,
  // The kubelet serves this socket itself.
  criSocket: '/var/run/dockershim.sock',
  imageStore: '/var/lib/docker',
  untilMeasuredMs: UNTIL_CADVISOR_MEASURES_MS,

  async ping(outpost) {
    await outpost.run(['docker', 'version']);
  },

  async importImage(outpost, name) {
    await outpost.runOnArchive(['docker', 'load', '--quiet'], name);
  },

  async pullImage(outpost, source, name) {
    await outpost.run(['docker', 'pull', source]);
    await outpost.run(['docker', 'tag', source, name]);
  },

  pinImage: () => Promise.reject(new Error('Docker cannot pin an image.')),
  async removeImage(outpost, id) {
    await outpost.run(['docker', 'rmi', '--force', id]);
  },
};
