// How a node holds its pause image. Its boot scripts decide that, and a capture takes none of them.
import { posix } from 'node:path';
import { type Table, valueAt } from '../providers/config/adaptation.ts';
import { sandboxImageIn } from '../providers/config/containerd-layout.ts';
import { whichOn } from '../providers/inspect/programs.ts';
import type { Source } from '../providers/inspect/source.ts';
import { fullImageName } from '../providers/node-images.ts';
import { containerdTools } from '../runtimes/containerd.ts';

export const SETUP_FILE = 'pause-image.sh';

const PIN = 'io.cri-containerd.pinned';

/** The profile's keys that give the test node the image in the same state, and the text of its `setup`. */
export interface PauseImage {
  keys: object;
  script?: string;
}

/** Undefined if the node's containerd cannot be asked. `configs` are its files, and `program` is its path. */
export async function pauseImageOn(source: Source, configs: Table[], program: string): Promise<PauseImage | undefined> {
  const ctr = source.ask && (await whichOn(source, 'ctr', [posix.dirname(program)]));
  const address = configs.map((config) => valueAt(config, ['grpc', 'address'])).findLast(Boolean) as string | undefined;
  const listing =
    ctr &&
    (await source.ask!([ctr, `--address=${address ?? containerdTools.criSocket}`, '--namespace=k8s.io', 'images', 'list']));
  if (!listing) return undefined;
  const named = configs.map(sandboxImageIn).findLast(Boolean);
  const names = named ? [fullImageName(named), named.replace(/:[^:/]+@/, '@')] : [];
  const isIt = (name = ''): boolean => (named ? names.includes(name) : /^(registry\.k8s\.io|k8s\.gcr\.io)\/pause:/.test(name));
  const lines = listing.split('\n').filter((line) => isIt(line.split(' ')[0]));
  // containerd pulls it for the first pod.
  if (lines.length === 0) return { keys: { sandboxImage: { load: 'cri-pull' } } };
  const isPinned = lines.some((line) => line.includes(`${PIN}=pinned`));
  const script = [
    `# On the captured node, the pause image was ${isPinned ? '' : 'not '}pinned.`,
    `ctr --namespace k8s.io images label "$SANDBOX_IMAGE" ${PIN}=${isPinned ? 'pinned' : ''}`,
  ];
  return { keys: { setup: SETUP_FILE }, script: `${script.join('\n')}\n` };
}
