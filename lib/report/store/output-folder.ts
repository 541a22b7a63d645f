import type { Stats } from 'node:fs';
import { access, appendFile, constants, lstat, mkdir, readdir, readFile, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { lock } from 'proper-lockfile';
import { messageOf, UsageError } from '../../errors.ts';
import { MANIFEST_FILE, MATRIX_FILE, REPORT_FILES, SPECS_FOLDER } from './files.ts';
import { isPlainRelativePath, MANIFEST_HEADER, manifestLine, readManifest, sha256Of } from './manifest.ts';

const LOCK = '.podproof-lock';
/** Writes take turns, so one name serves them all, and the next run knows what a kill left. */
const PARTIAL = '.podproof-partial';

/** A live run renews its lock every second. The retries outlast a killed run's lock, which may be dated a second ahead. */
const LOCK_TIMING = { update: 1000, stale: 3000, retries: { retries: 18, factor: 1, minTimeout: 250 } };

/** The folder of `--out`. It removes and replaces only the files that podproof wrote. */
export class OutputFolder {
  readonly dir: string;
  readonly #owned = new Set<string>();
  /** Keeps the manifest ahead of the files, and lets the later of two writes win. */
  readonly #inTurn = pLimit(1);
  #unlock: (() => Promise<void>) | undefined;

  private constructor(dir: string) {
    this.dir = dir;
  }

  /** Takes the folder for this run, and removes the previous run's files. It removes nothing if it refuses. */
  static open(dir: string): Promise<OutputFolder> {
    return OutputFolder.#take(dir, (folder) => folder.#clear());
  }

  /** Takes a run's folder to write these files of it again, and removes nothing. */
  static amend(dir: string, paths: string[]): Promise<OutputFolder> {
    return OutputFolder.#take(dir, (folder) => folder.#adopt(paths));
  }

  static async #take(dir: string, prepare: (folder: OutputFolder) => Promise<void>): Promise<OutputFolder> {
    if (dir === '') throw new UsageError('--out is empty. Give it a folder, such as reports/latest.');
    const folder = new OutputFolder(resolve(dir));
    try {
      await mkdir(folder.dir, { recursive: true });
      await folder.#lock();
      await prepare(folder);
      return folder;
    } catch (error) {
      await folder.close();
      throw refusal(folder.dir, error);
    }
  }

  /** Notes that podproof writes this file, makes its parent folders, and gives its absolute path. */
  claim(relativePath: string): Promise<string> {
    return this.#inTurn(() => this.#claim(relativePath));
  }

  /** A reader, or a kill, finds either the old content or the new. */
  write(relativePath: string, data: string | Uint8Array): Promise<void> {
    return this.#inTurn(async () => this.#replace(await this.#claim(relativePath, sha256Of(data)), data));
  }

  /** Waits for the writes under way, and lets another run have the folder. */
  close(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#unlock?.();
      this.#unlock = undefined;
    });
  }

  async #lock(): Promise<void> {
    const lockfilePath = join(this.dir, LOCK);
    // proper-lockfile retries every error alike, so an unwritable folder would be refused only after the wait.
    await access(this.dir, constants.W_OK);
    this.#unlock = await lock(this.dir, { ...LOCK_TIMING, lockfilePath, onCompromised: () => (this.#unlock = undefined) });
  }

  async #clear(): Promise<void> {
    const previous = await this.#previousFiles();
    for (const path of [...Object.values(REPORT_FILES), MATRIX_FILE]) {
      if (!previous.has(path)) await this.#assertFree(path);
    }
    await this.#assertFolders([SPECS_FOLDER]);

    for (const path of [...previous, PARTIAL]) await rm(join(this.dir, path), { force: true });
    // In reverse order, a folder comes after those within it.
    for (const folder of [...new Set([...previous].flatMap(parentsOf))].sort().reverse()) {
      const path = join(this.dir, folder);
      if ((await statsOf(path)) && (await readdir(path)).length === 0) await rmdir(path);
    }
    await this.#replace(join(this.dir, MANIFEST_FILE), MANIFEST_HEADER);
  }

  async #adopt(paths: string[]): Promise<void> {
    for (const path of await this.#previousFiles((each) => paths.includes(each))) this.#owned.add(path);
    for (const path of paths.filter((each) => !this.#owned.has(each))) await this.#assertFree(path);
    await rm(join(this.dir, PARTIAL), { force: true });
    if (!(await statsOf(join(this.dir, MANIFEST_FILE)))) await this.#replace(join(this.dir, MANIFEST_FILE), MANIFEST_HEADER);
  }

  /** The manifest's paths that are still podproof's to remove. */
  async #previousFiles(isWanted: (path: string) => boolean = () => true): Promise<Set<string>> {
    const manifest = join(this.dir, MANIFEST_FILE);
    const entries = (await statsOf(manifest)) ? await readManifest(manifest) : [];
    if (!entries) throw inTheWay(manifest);

    // A kill may fall between a line and its write, so a file may hold any content that was noted for it.
    const checksums = new Map<string, Set<string | undefined>>();
    for (const { path, sha256 } of entries) checksums.set(path, (checksums.get(path) ?? new Set<string>()).add(sha256));

    const ours = new Set<string>();
    for (const [path, noted] of checksums) {
      if (!isWanted(path) || (await this.#firstNonFolder(parentsOf(path)))) continue;
      const file = join(this.dir, path);
      const stats = await statsOf(file);
      if (stats && !(stats.isFile() && (noted.has(undefined) || noted.has(sha256Of(await readFile(file)))))) {
        throw new UsageError(`${file} has changed since podproof wrote it. Move it away, or give --out another folder.`);
      }
      ours.add(path);
    }
    return ours;
  }

  async #claim(path: string, sha256?: string): Promise<string> {
    if (!isPlainRelativePath(path)) throw new Error(`${JSON.stringify(path)} is not a path within the output folder.`);
    if (!this.#unlock) throw new Error(`Cannot write ${path}: this run no longer holds ${this.dir}.`);
    await (this.#owned.has(path) ? this.#assertFolders(parentsOf(path)) : this.#assertFree(path));

    await appendFile(join(this.dir, MANIFEST_FILE), manifestLine({ path, sha256 }));
    this.#owned.add(path);
    const file = join(this.dir, path);
    await mkdir(dirname(file), { recursive: true });
    return file;
  }

  async #replace(file: string, data: string | Uint8Array): Promise<void> {
    const partial = join(this.dir, PARTIAL);
    try {
      await writeFile(partial, data, { flag: 'wx' });
      await rename(partial, file);
    } finally {
      await rm(partial, { force: true });
    }
  }

  async #assertFree(path: string): Promise<void> {
    await this.#assertFolders(parentsOf(path));
    if (await statsOf(join(this.dir, path))) throw inTheWay(join(this.dir, path));
  }

  async #assertFolders(folders: string[]): Promise<void> {
    const obstacle = await this.#firstNonFolder(folders);
    if (obstacle) throw inTheWay(obstacle);
  }

  /** A symlink to a folder counts as none: what lies behind it is the user's. */
  async #firstNonFolder(folders: string[]): Promise<string | undefined> {
    for (const folder of folders) {
      const path = join(this.dir, folder);
      if ((await statsOf(path))?.isDirectory() === false) return path;
    }
    return undefined;
  }
}

/** `a/b/c` has `a` and `a/b`. */
function parentsOf(path: string): string[] {
  const names = path.split('/');
  return names.slice(1).map((_, index) => names.slice(0, index + 1).join('/'));
}

async function statsOf(path: string): Promise<Stats | undefined> {
  try {
    return await lstat(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

function inTheWay(path: string): UsageError {
  return new UsageError(`${path} is in the way, and podproof did not write it. Move it away, or give --out another folder.`);
}

function refusal(dir: string, error: unknown): UsageError {
  if (error instanceof UsageError) return error;
  switch ((error as NodeJS.ErrnoException).code) {
    case 'ELOCKED':
      return new UsageError(`Another podproof run is writing to ${dir}. Wait for it to end, or give --out another folder.`);
    case 'EEXIST':
    case 'ENOTDIR':
      return new UsageError(`${dir} is a file, or lies under one. Give --out a folder.`);
    default:
      return new UsageError(`Cannot write reports to ${dir} (${messageOf(error)}). Give --out a folder that you can write to.`);
  }
}

/** Where one run's files go: the output folder, or a folder within it. */
export type RunFolder = Pick<OutputFolder, 'dir' | 'claim' | 'write'>;

export function folderWithin(parent: RunFolder, name: string): RunFolder {
  return {
    dir: join(parent.dir, name),
    claim: (path) => parent.claim(`${name}/${path}`),
    write: (path, data) => parent.write(`${name}/${path}`, data),
  };
}
