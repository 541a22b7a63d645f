import { fileGone, inventoryShows } from '../recording/moments/node-moments.ts';
import { awaitMoment } from '../node/testbed.ts';
import { usageOf } from './disk.ts';
import type { Fault, NamedPod } from './fault.ts';
import { FILE_CHECK, WORK } from '../recording/periods.ts';
import { withSlack } from '../judge/checks/load.ts';

/** Takes a file or a link from the node, as if a crash had come before it was written. Making it again is the agent's work. */
export function lostFile(path: string): Fault {
  return {
    kind: 'lose-file',
    target: path,
    async apply({ node }) {
      if (!(await node.look(path))) throw new Error(`The node has no ${path} to lose.`);
      await node.removeFile(path);
    },
    async evidence(testbed) {
      return (await awaitMoment(testbed, fileGone(path, testbed.recording.now()), 0)) === undefined
        ? undefined
        : 'the file is gone';
    },
    undo: () => Promise.resolve(),
  };
}

/** Leaves no room in a volume that is in memory, as a Secret's is, by shrinking its filesystem to what it holds. */
export function fullVolume(path: string): Fault {
  let noSwap = '';
  const resize = (bytes: number): string[] => [
    'mount',
    '--types=tmpfs',
    `--options=remount,size=${bytes}${noSwap}`,
    'tmpfs',
    path,
  ];
  let sizeBefore = 0;
  return {
    kind: 'fill-volume',
    target: `the volume ${path.split('/').pop()}`,
    async apply({ node }) {
      const { size, free } = await usageOf(node, path);
      sizeBefore = size;
      // Linux 6.4 to 6.17 refuses a remount that does not repeat this option.
      const options = await node.run(['findmnt', '--noheadings', '--output=FS-OPTIONS', '--mountpoint', path]);
      noSwap = /\bnoswap\b/.test(options) ? ',noswap' : '';
      await node.run(resize(size - free));
    },
    evidence: async ({ node }) => ((await usageOf(node, path)).free === 0 ? 'its filesystem has no room left' : undefined),
    async undo({ node }) {
      // A kubelet may have unmounted it meanwhile.
      if ((await node.runtime.inventory()).mounts.includes(path)) await node.run(resize(sizeBefore));
    },
  };
}

export interface ManifestOnNode extends NamedPod {
  readonly path: string;
  readonly text: string;
}

/** Removes a static pod's manifest. Undoing it puts the same bytes back, so the pod returns with the same UID. */
export function removedManifest({ name, path, text }: ManifestOnNode): Fault {
  return {
    kind: 'remove-manifest',
    target: `pod ${name}`,
    pod: name,
    apply: ({ node }) => node.removeFile(path),
    async evidence(testbed, since) {
      const stopped = inventoryShows(`the containers of pod ${name} exited`, since, ({ containers }) =>
        containers.every(({ pod, state }) => pod.name !== name || state !== 'running'),
      );
      return (await awaitMoment(testbed, stopped, withSlack(FILE_CHECK + WORK))) === undefined ? undefined : stopped.what;
    },
    undo: ({ node }) => node.writeFile(path, text),
  };
}
