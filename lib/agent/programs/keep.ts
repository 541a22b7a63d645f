import { lstat, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { executablesOf } from './catalogue.ts';
import type { PackageName } from './types.ts';

/** Moves a package's executables out of the folders where its archive put them. Links are left, since they would dangle. */
export async function keepExecutables(name: PackageName, folders: string[], entryDir: string): Promise<void> {
  for (const folder of folders) {
    for (const program of executablesOf(name)) {
      const stats = await lstat(join(folder, program)).catch(() => undefined);
      if (stats?.isFile()) await rename(join(folder, program), join(entryDir, 'bin', program));
    }
  }
}
