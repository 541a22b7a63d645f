import { nodeCondition } from '../recording/moments/node-moments.ts';
import { EVICTION_CHECK, STATUS_SYNC, WORK } from '../recording/periods.ts';
import { withSlack } from '../judge/checks/load.ts';
import { imageName } from '../node/names.ts';
import type { Node } from '../node/node.ts';
import type { Setup } from '../node/provider.ts';
import { awaitMoment } from '../node/testbed.ts';
import type { Fault } from './fault.ts';
import { imageGone } from './images.ts';

/** Anything larger is not the filesystem that a provider made for this. */
const MAX_FILLED_BYTES = 2 * 1024 ** 3;
const SHARE_LEFT_FREE = 0.05;
/** Two checks, since the first may find the decoy too young to collect. */
const PATIENCE_MS = 2 * EVICTION_CHECK + STATUS_SYNC + WORK;

/** The settings under which `diskPressure` brings a soft eviction, with this `evictionMaxPodGracePeriod`. */
export function softEvictionWithin(maxGraceSeconds: number): Setup {
  return {
    kubelet: {
      // Out of the fault's reach, so that only the soft threshold is met.
      evictionHard: { 'imagefs.available': '1%' },
      evictionSoft: { 'imagefs.available': '15%' },
      // With 0 s the kubelet would take the threshold for a hard one.
      evictionSoftGracePeriod: { 'imagefs.available': '1s' },
      evictionMaxPodGracePeriod: maxGraceSeconds,
    },
  };
}

/**
 * Fills the image filesystem to 95%. It has landed when the kubelet reports pressure and, if an unused `decoy` image is
 * named, collects it.
 */
export function diskPressure(decoy?: string): Fault {
  return {
    ...filled(SHARE_LEFT_FREE),
    async evidence(testbed, since) {
      const signs = [nodeCondition('DiskPressure', 'True', since), ...(decoy ? [imageGone(imageName(decoy), since)] : [])];
      for (const sign of signs) if ((await awaitMoment(testbed, sign, withSlack(PATIENCE_MS))) === undefined) return undefined;
      return `the node reported DiskPressure${decoy ? ', and the kubelet collected the unused decoy image' : ''}`;
    },
  };
}

/** Fills the image filesystem to its last byte. */
export function fullDisk(): Fault {
  return {
    ...filled(0),
    evidence: async ({ node }) => ((await usageOf(node, node.paths.imageStore)).free === 0 ? 'it has no room left' : undefined),
  };
}

function filled(shareLeftFree: number): Omit<Fault, 'evidence'> {
  const ballast = ({ paths }: Node): string => `${paths.imageStore}/podproof-ballast`;
  return {
    kind: 'disk-pressure',
    target: 'the image filesystem',
    async apply({ node }) {
      const { imageStore } = node.paths;
      const { type, size, free } = await usageOf(node, imageStore);
      if (type !== 'tmpfs' || !(size <= MAX_FILLED_BYTES))
        throw new Error(`${imageStore} is not on a small filesystem of its own.`);
      await node.run(['fallocate', '--length', String(Math.floor(free - size * shareLeftFree)), ballast(node)]);
    },
    undo: ({ node }) => node.removeFile(ballast(node)),
  };
}

/** Of the filesystem that holds a path, in bytes. */
export async function usageOf(node: Node, path: string): Promise<{ type: string; size: number; free: number }> {
  const [type = '', blockSize, blocks, free] = (await node.run(['stat', '--file-system', '--format=%T %S %b %a', path])).split(
    ' ',
  );
  return { type, size: Number(blockSize) * Number(blocks), free: Number(blockSize) * Number(free) };
}
