// How a node holds its pause image. Its boot scripts decide that, and a capture takes none of them.
import { posix } from 'node:path';
import { type Table, valueAt } from '../config/adaptation.ts';
import { sandboxImageIn } from '../config/containerd-layout.ts';
import { whichOn } from '../inspect/programs.ts';
import type { Source } from '../inspect/source.ts';
import { fullImageName } from '../../node/images/node-images.ts';
import { containerdTools } from '../../node/runtimes/containerd.ts';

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
  const rows = listing.split('\n').map((line) => line.split(/\s+/));
  const digests = rows.flatMap(([name, , digest]) => (isIt(name) ? [digest] : []));
  // containerd pulls it for the first pod.
  if (digests.length === 0) return { keys: { sandboxImage: { load: 'cri-pull' } } };
  // An image has several names, its id among them, and is pinned if any of them is.
  const isPinned = rows.some((row) => digests.includes(row[2]) && row.join().includes(`${PIN}=pinned`));
  const script = [
    `# On the captured node, the pause image was ${isPinned ? '' : 'not '}pinned.`,
    `digest=$(ctr --namespace k8s.io images list "name==\\"$SANDBOX_IMAGE\\"" | grep -o ' sha256:[0-9a-f]*')`,
    `for name in $(ctr --namespace k8s.io images list --quiet "target.digest==\\"\${digest# }\\""); do`,
    `  ctr --namespace k8s.io images label "$name" ${PIN}=${isPinned ? 'pinned' : ''}`,
    'done',
  ];
  return { keys: { setup: SETUP_FILE }, script: `${script.join('\n')}\n` };
}
