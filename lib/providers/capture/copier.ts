import { chmod, mkdir, open, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ROOT_LIMITS } from '../../agent/root.ts';
import { MAX_FILE_BYTES, textOf } from '../../agent/user-files.ts';
import { UsageError } from '../../errors.ts';
import type { Source } from '../inspect/source.ts';

const ELF = Buffer.from('\x7fELF', 'latin1');

/** Reads a node's files, and writes a profile's root, within the limits of one. */
export class Copier {
  readonly written = new Set<string>();
  private readonly used = { entries: 0, bytes: 0 };

  constructor(
    private readonly source: Source,
    private readonly rootDir: string,
  ) {}

  /** Undefined if the node has no such file. */
  async read(path: string): Promise<string | undefined> {
    const found = await this.source.look(path);
    if (found?.kind !== 'file') return undefined;
    if (found.size > MAX_FILE_BYTES) throw new Error(`It is over the limit of ${MAX_FILE_BYTES / 1024} KiB.`);
    this.spend(path, found.size);
    return textOf(await this.source.read(path));
  }

  /** The paths of the files in a folder and below it. */
  async filesUnder(folder: string): Promise<string[]> {
    const paths: string[] = [];
    for (const name of (await this.source.list(folder)).sort()) {
      const path = join(folder, name);
      this.spend(path, 0);
      const found = await this.source.look(path);
      if (found) paths.push(...(found.kind === 'folder' ? await this.filesUnder(path) : [path]));
    }
    return paths;
  }

  async write(path: string, text: string): Promise<void> {
    await writeFile(await this.placeOf(path), text);
    this.written.add(path);
  }

  /** With a file in it, since git keeps no empty folder. */
  async makeFolder(path: string): Promise<void> {
    await writeFile(await this.placeOf(join(path, '.gitkeep')), '');
  }

  /** Copies a file as it is. With `onlyCompiled`, it gives false for a script or any other file, and keeps nothing of it. */
  async copy(path: string, from: string, { onlyCompiled }: { onlyCompiled: boolean }): Promise<boolean> {
    const found = await this.source.look(from);
    if (found?.kind !== 'file') return false;
    this.spend(path, found.size);
    const place = await this.placeOf(path);
    await this.source.copy(from, place);
    if (onlyCompiled && !(await isCompiled(place))) return rm(place).then(() => false);
    await chmod(place, found.mode | 0o600);
    this.written.add(path);
    return true;
  }

  private async placeOf(path: string): Promise<string> {
    const place = join(this.rootDir, join('/', path));
    await mkdir(dirname(place), { recursive: true });
    return place;
  }

  private spend(path: string, bytes: number): void {
    const { used } = this;
    if (
      ++used.entries > ROOT_LIMITS.entries ||
      (used.bytes += bytes) > ROOT_LIMITS.bytes ||
      path.split('/').length > ROOT_LIMITS.depth
    )
      throw new UsageError(
        `At ${path}, the node's configuration leads to more than a root may hold. See the limits in docs/profiles.md.`,
      );
  }
}

async function isCompiled(file: string): Promise<boolean> {
  const handle = await open(file);
  try {
    return (await handle.read(Buffer.alloc(ELF.length), 0, ELF.length, 0)).buffer.equals(ELF);
  } finally {
    await handle.close();
  }
}
