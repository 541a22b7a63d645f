import { access, constants, mkdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve as resolvePath } from 'node:path';
import semver from 'semver';
import { messageOf, UsageError } from '../../errors.ts';
import { Cache, type Entry } from './cache.ts';
import { HOST_ARCHITECTURE, PACKAGE_NAMES, PINS } from './catalogue.ts';
import { condaSource } from './conda.ts';
import { debianSource } from './debian.ts';
import { imageSource } from './image.ts';
import { type Found, ReleaseLookup } from './release-lookup.ts';
import { machineSource, standsInForPin } from './machine.ts';
import { officialSource } from './official.ts';
import { refreshRecord } from './record.ts';
import { checkRoom } from './room.ts';
import type { Staging } from './source.ts';
import type { Installed, PackageName, PackageRequest, ProgramOptions, Programs, Release } from './types.ts';
import { covers, isLine, parseVersion } from './versions.ts';

export { sha256Of } from './record.ts';
export { checkRoom };

function defaultCacheDir(env: NodeJS.ProcessEnv): string {
  const userCache = env.XDG_CACHE_HOME || join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  return env.PODPROOF_CACHE || join(userCache, 'podproof');
}

function checkName(name: PackageName): void {
  if (!PACKAGE_NAMES.includes(name)) {
    throw new UsageError(`There is no program named ${JSON.stringify(name)}. Choose from ${PACKAGE_NAMES.join(', ')}.`);
  }
}

export function openPrograms(options: ProgramOptions = {}): Programs {
  const { env = process.env, architecture = HOST_ARCHITECTURE, signal, onProgress, docker } = options;
  if (architecture !== 'amd64' && architecture !== 'arm64') {
    throw new UsageError(`podproof has programs for amd64 and arm64, and none for ${String(architecture)}.`);
  }
  const cacheDir = resolvePath(options.cacheDir ?? defaultCacheDir(env));
  const cache = new Cache(cacheDir, architecture, signal);
  const context = { architecture, env, signal, docker, indexDir: join(cacheDir, 'index') };
  const sources = [condaSource, debianSource, officialSource, machineSource, imageSource].map((open) => open(context));
  /** What `resolve` found, so that `install` need not ask again. */
  const resolved = new Map<string, Found>();

  const cachedVersions = async (name: PackageName): Promise<string[]> =>
    (await cache.entries(name)).map((entry) => entry.version);

  async function requireWritableCache(): Promise<void> {
    try {
      await mkdir(cacheDir, { recursive: true });
      await access(cacheDir, constants.W_OK);
    } catch (error) {
      throw new UsageError(`The cache cannot be written (${messageOf(error)}). Set PODPROOF_CACHE to a folder that can.`);
    }
  }

  /** The cache's entry where that answers the request, else a source's offer. */
  async function locate({ name, version }: PackageRequest): Promise<Entry | Found> {
    signal?.throwIfAborted();
    checkName(name);
    const wanted = parseVersion(name, version ?? PINS[name].version);
    const standsIn = (candidate: string): boolean => version === undefined && standsInForPin(name, candidate);

    const entries = await cache.entries(name, (candidate) => covers(wanted, candidate));
    const cached = entries.at(-1);
    // Having fetched 1.20.1 by name does not make it the newest of 1.20.
    if (cached && (!isLine(wanted) || entries.some((entry) => entry.record.newestOfLine))) return cached;
    const cachedStandIn = (await cache.entries(name, standsIn)).findLast(({ record }) =>
      ['machine', 'image'].includes(record.source),
    );
    if (cachedStandIn) return cachedStandIn;

    if (!cached) await requireWritableCache();
    const lookup = new ReleaseLookup(name, sources, signal);
    const found = await lookup.first((source) => source.find(name, wanted));
    if (cached && !(found && semver.gt(found.offer.version, cached.version))) {
      if (found) await refreshRecord(cached.dir, { ...cached.record, newestOfLine: true });
      return cached;
    }
    if (found) return found;
    const standIn = version === undefined && (await lookup.first((source) => source.standIn?.(name)));
    if (standIn) return standIn;
    throw await lookup.notFound(wanted, await cachedVersions(name));
  }

  async function resolve(request: PackageRequest): Promise<Release> {
    const { name } = request;
    const place = await locate(request);
    if ('record' in place) return { name, version: place.version, source: place.record.source, neededBytes: 0 };
    const { version, neededBytes } = place.offer;
    resolved.set(`${name} ${version}`, place);
    return { name, version, source: place.source, neededBytes };
  }

  async function fetch(name: PackageName, { source, offer }: Found): Promise<Entry> {
    const label = `${name} ${offer.version}`;
    const report: Staging['report'] = (progress) => onProgress?.({ label, ...progress });
    await checkRoom({ cacheDir }, [{ name, source, version: offer.version, neededBytes: offer.neededBytes }]);
    try {
      const entry = await cache.add(name, source, offer, report);
      report({ stage: 'done' });
      return entry;
    } catch (cause) {
      signal?.throwIfAborted();
      const advice = 'Nothing of it was kept. Try again, or name a mirror: see docs/programs.md.';
      throw new UsageError(`Could not fetch ${label}: ${messageOf(cause)}\n${advice}`, { cause });
    }
  }

  async function install({ name, version }: Release): Promise<Installed> {
    signal?.throwIfAborted();
    await cache.sweep();
    const known = resolved.get(`${name} ${version}`);
    const place = known ? ((await cache.get(name, version)) ?? known) : await locate({ name, version });
    const entry = 'record' in place ? place : await fetch(name, place);
    return { name, version: entry.version, source: entry.record.source, binDir: join(entry.dir, 'bin') };
  }

  async function versions(name: PackageName): Promise<string[]> {
    checkName(name);
    return new ReleaseLookup(name, sources, signal).versions(await cachedVersions(name));
  }

  return { cacheDir, resolve, install, versions };
}
