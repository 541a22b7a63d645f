import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import semver from 'semver';
import { CONTENTS, platformOf } from './catalogue.ts';
import { tryLock, withLock } from './lock.ts';
import { describeFiles, type EntryRecord, intactRecord, writeRecord } from './record.ts';
import type { Offer, Staging } from './source.ts';
import type { Architecture, PackageName, Release } from './types.ts';
import { oldestFirst } from './versions.ts';

export interface Entry {
  version: string;
  dir: string;
  record: EntryRecord;
}

/** `KEY@UUID`, where KEY names the lock that its owner holds. */
const STAGING_NAME = /^([\w.-]+)@[0-9a-f-]{36}$/;

function ignoreMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
}

const list = async (dir: string): Promise<string[]> => (await readdir(dir).catch(ignoreMissing)) ?? [];
const remove = (dir: string): Promise<void> => rm(dir, { recursive: true, force: true, maxRetries: 3 });

/** Entries appear whole, by one rename, so reading takes no lock. */
export class Cache {
  private readonly stagingDir: string;

  constructor(
    private readonly root: string,
    private readonly architecture: Architecture,
    private readonly signal?: AbortSignal,
  ) {
    this.stagingDir = join(root, 'staging');
  }

  async get(name: PackageName, version: string): Promise<Entry | undefined> {
    const dir = join(this.packageDir(name), version);
    const record = await intactRecord(dir);
    return record && { version, dir, record };
  }

  /** The intact entries among the wanted versions, oldest first. */
  async entries(name: PackageName, isWanted: (version: string) => boolean = () => true): Promise<Entry[]> {
    const versions = (await list(this.packageDir(name))).filter((version) => semver.valid(version) && isWanted(version));
    const entries = await Promise.all(oldestFirst(versions).map((version) => this.get(name, version)));
    return entries.filter((entry) => entry !== undefined);
  }

  /** Fetches the offer, unless another run did while this one waited for the lock. */
  async add(name: PackageName, source: Release['source'], offer: Offer, report: Staging['report']): Promise<Entry> {
    const key = `${platformOf(name, this.architecture)}-${name}-${offer.version}`;
    const onWait = (): void => report({ stage: 'waiting' });
    return withLock(join(this.stagingDir, key), { signal: this.signal, onWait }, async () => {
      await this.discardStaging(key);
      const present = await this.get(name, offer.version);
      if (present) return present;

      const staging = join(this.stagingDir, `${key}@${randomUUID()}`);
      const [entryDir, workDir] = [join(staging, 'entry'), join(staging, 'work')];
      try {
        await mkdir(join(entryDir, 'bin'), { recursive: true });
        await mkdir(workDir);
        await offer.fetch({ entryDir, workDir, report });
        // Before the files are stamped: micromamba leaves hard links to them here, and unlinking moves their ctime.
        await remove(workDir);
        const record = { source, newestOfLine: offer.newestOfLine, files: await describeFiles(entryDir) };
        const missing = CONTENTS[name].required.filter((program) => !record.files[`bin/${program}`]?.executable);
        if (missing.length > 0) throw new Error(`the package lacks ${missing.join(', ')}`);
        await writeRecord(entryDir, record);

        this.signal?.throwIfAborted();
        const dir = join(this.packageDir(name), offer.version);
        await mkdir(dirname(dir), { recursive: true });
        await rename(dir, join(staging, 'damaged')).catch(ignoreMissing);
        await rename(entryDir, dir);
        return { version: offer.version, dir, record };
      } finally {
        await remove(staging);
      }
    });
  }

  /** Removes the staging that killed runs left, which is that whose lock is free. */
  async sweep(): Promise<void> {
    for (const key of new Set((await list(this.stagingDir)).map((name) => STAGING_NAME.exec(name)?.[1]))) {
      if (key === undefined) continue;
      // A cache that cannot be written still serves what it holds.
      const unlock = await tryLock(join(this.stagingDir, key)).catch(() => undefined);
      if (unlock) await this.discardStaging(key).finally(unlock);
    }
  }

  private async discardStaging(key: string): Promise<void> {
    for (const name of await list(this.stagingDir)) {
      if (STAGING_NAME.exec(name)?.[1] !== key) continue;
      // Moved first, so that an owner who was only suspended cannot wake and publish a half-removed entry.
      const doomed = join(this.stagingDir, `${key}@${randomUUID()}`);
      await rename(join(this.stagingDir, name), doomed).catch(ignoreMissing);
      // A suspended run's child may still be writing there. What it leaves is the next sweep's.
      await remove(doomed).catch(() => undefined);
    }
  }

  private packageDir(name: PackageName): string {
    return join(this.root, 'programs', platformOf(name, this.architecture), name);
  }
}
