import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import pLimit from 'p-limit';
import { isSmall, type NodeRoot, PROGRAM_FOLDERS, programIn } from '../../agent/root.ts';
import type { Outpost } from '../../node/outpost/connect.ts';

/** First on the node's PATH. It has links to the root's programs that podproof would otherwise bring. */
export const ROOTS_PROGRAMS = '/run/podproof/bin';

/** The agent chooses these, and may have been told to take others than the root's. */
const AGENTS_PROGRAMS = ['kubelet', 'containerd', 'ctr', 'containerd-shim-runc-v2'].flatMap((name) =>
  PROGRAM_FOLDERS.map((folder) => `${folder}/${name}`),
);
const WRITES_AT_ONCE = 16;

/** Makes a large file of this machine appear on the node. */
export type PlaceLarge = (source: string, path: string) => Promise<unknown>;

/** Links come last, so that nothing is written through one. */
export async function layRoot(outpost: Outpost, root: NodeRoot, placeLarge: PlaceLarge): Promise<void> {
  const entries = Object.entries(root.entries).filter(([path]) => !AGENTS_PROGRAMS.includes(path));
  await outpost.makeFolders([ROOTS_PROGRAMS, ...entries.flatMap(([path, { kind }]) => (kind === 'folder' ? [path] : []))]);
  const files = entries.flatMap(([path, entry]) =>
    entry.kind === 'file' ? [{ path, source: join(root.dir, path), ...entry }] : [],
  );
  const write = async ({ path, source, ...file }: (typeof files)[number]): Promise<unknown> =>
    isSmall(file) ? outpost.writeFile(path, await readFile(source), file.mode) : placeLarge(source, path);
  const inTurn = pLimit(WRITES_AT_ONCE);
  await Promise.all(files.map((file) => inTurn(write, file)));
  for (const [path, entry] of entries) if (entry.kind === 'link') await outpost.link(entry.target, path);
  const runc = programIn(root, 'runc');
  if (runc) await outpost.link(runc, posix.join(ROOTS_PROGRAMS, 'runc'));
}
