import { messageOf } from '../../errors.ts';
import type { Ability } from '../node.ts';
import { untilSetUp } from '../set-up.ts';
import { BEHIND_PROXY, PROXY_SOCKET, type RuntimeTools, THROUGH_CRI } from './tools.ts';

/** Where each registry's name is led to the one on the node's loopback. */
export const REGISTRY_HOSTS = '/run/podproof/registries';

const SANDBOX_EXIT_MS = 30_000;

/** Before 1.7, ctr has no such command, and containerd has no such service for a newer ctr to call. */
const NO_SANDBOX_STORE = /No help topic|unknown service/;

const ctr = (...args: string[]): string[] => ['ctr', '--namespace', 'k8s.io', ...args];

export const containerdTools: RuntimeTools = {
  ...THROUGH_CRI,
  abilities: [...BEHIND_PROXY, 'image-pruning', 'sandbox-removal', 'shims', 'reboot', 'runtime-settings'],
  proxySocket: PROXY_SOCKET,
  criSocket: '/run/containerd/containerd.sock',
  imageStore: '/var/lib/containerd',
  // It measures its snapshots every 10 s.
  untilMeasuredMs: 12_000,
  volatile: ['/run/containerd', '/run/netns', '/run/nri'],

  async importImage(outpost, name) {
    await outpost.runOnArchive(ctr('images', 'import', '-'), name);
  },

  async pullImage(outpost, source, name) {
    // containerd pins by the name that an image arrives under, so a tag serves only for 1.4, which has no pins and no --hosts-dir.
    if ((await outpost.run(ctr('images', 'pull', '--help'))).includes('--hosts-dir')) {
      await outpost.run(ctr('images', 'pull', '--hosts-dir', REGISTRY_HOSTS, name));
      return;
    }
    await outpost.run(ctr('images', 'pull', '--plain-http', source));
    if (name !== source) await outpost.run(ctr('images', 'tag', source, name));
  },

  async pinImage(outpost, name) {
    await outpost.run(ctr('images', 'label', name, 'io.cri-containerd.pinned=pinned'));
  },
  async forgetSandbox(outpost, id, signal) {
    // The CRI plugin deletes the task itself when it sees it exit, and a second deletion would race with that.
    await outpost.run(ctr('tasks', 'kill', '--signal', 'SIGKILL', id));
    await untilSetUp('the sandbox to exit', SANDBOX_EXIT_MS, signal, async () => {
      if ((await outpost.inventory()).sandboxes.some((sandbox) => sandbox.id === id && sandbox.ready))
        throw new Error('it is still ready');
    });
    // containerd 2 keeps sandboxes in a store of their own as well.
    const stored = await outpost.run(ctr('sandboxes', 'list')).catch((error: unknown) => {
      if (NO_SANDBOX_STORE.test(messageOf(error))) return '';
      throw error;
    });
    if (stored.includes(id)) await outpost.run(ctr('sandboxes', 'remove', '--force', id));
    if ((await outpost.run(ctr('containers', 'list', '--quiet'))).includes(id))
      await outpost.run(ctr('containers', 'delete', id));
  },
};

/** `shim` is the `runtime_type` of its default handler. gVisor's sandbox is its containers' kernel, so none outlives it. */
export function abilitiesWithShim(shim: string | undefined): readonly Ability[] {
  return containerdTools.abilities.filter((ability) => ability !== 'sandbox-removal' || !shim?.includes('runsc'));
}
