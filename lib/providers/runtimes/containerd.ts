import type { RuntimeTools } from './tools.ts';

const ctr = (...args: string[]): string[] => ['ctr', '--namespace', 'k8s.io', ...args];

export const containerdTools: RuntimeTools = {
  criSocket: '/run/containerd/containerd.sock',
  imageStore: '/var/lib/containerd',

  async ping(outpost) {
    if (!(await outpost.runtimeReady())) throw new Error('the runtime says that it is not ready');
  },

  async importImage(outpost, archive) {
    await outpost.run(ctr('images', 'import', '-'), archive);
  },

  async pullImage(outpost, source, name) {
    await outpost.run(ctr('images', 'pull', '--plain-http', source));
    if (name !== source) await outpost.run(ctr('images', 'tag', source, name));
  },

  async removeImage(outpost, id) {
    await outpost.removeImage(id);
  },

  async forgetSandbox(outpost, id) {
    await outpost.run(ctr('tasks', 'delete', '--force', id));
    await outpost.run(ctr('containers', 'delete', id));
  },
};
