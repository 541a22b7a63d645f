import { lstatSync, readlinkSync, statSync } from 'node:fs';
import { copyFile, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withoutLinks } from '../../agent/links.ts';
import { answerTo } from '../../agent/versions.ts';
import { UsageError } from '../../errors.ts';
import type { Source } from '../inspect/source.ts';

/** An image that is mounted at `dir`. Its links lead to its own files, and never to this machine's. */
export function folderSource(dir: string): Source {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`${dir} is not a folder. Mount the image there first.`);
  const statsAt = (path: string): ReturnType<typeof lstatSync> => lstatSync(join(dir, path), { throwIfNoEntry: false });
  const linkAt = (path: string): string | undefined =>
    statsAt(path)?.isSymbolicLink() ? readlinkSync(join(dir, path)) : undefined;
  const fileOf = (path: string): string => join(dir, withoutLinks(path, linkAt)!);
  return {
    booted: false,
    look(path) {
      const real = withoutLinks(path, linkAt);
      const stats = real === undefined ? undefined : statsAt(real);
      if (stats?.isFile()) return Promise.resolve({ kind: 'file', size: Number(stats.size), mode: Number(stats.mode) & 0o777 });
      return Promise.resolve(stats?.isDirectory() ? { kind: 'folder' } : undefined);
    },
    list: (folder) => readdir(fileOf(folder)),
    read: (path) => readFile(fileOf(path)),
    copy: (path, destination) => copyFile(fileOf(path), destination),
    processes: () => Promise.resolve([]),
    versionAnswer: (path) => answerTo(fileOf(path), '--version'),
  };
}
