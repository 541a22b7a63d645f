import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { execa } from 'execa';
import { parse } from 'yaml';
import { z } from 'zod';
import { withLock } from '../../../agent/programs/lock.ts';
import { findDebianArchive, PrivateApt } from '../../../agent/programs/private-apt.ts';
import type { Architecture } from '../../../agent/programs/types.ts';
import { messageOf, UsageError } from '../../../errors.ts';
import { shippedText } from '../../shipped.ts';
import { type Entry, link, pack, unpack } from './entries.ts';

const recipeSchema = z.strictObject({ suite: z.string(), packages: z.array(z.string()), omit: z.array(z.string()) });
type Recipe = z.infer<typeof recipeSchema>;

/** Debian's packages name these at the top, and its installer makes each a link into /usr. */
const MERGED = ['bin', 'sbin', 'lib', 'lib64'];

export interface RootOptions {
  cacheDir: string;
  architecture: Architecture;
  /** Besides the node's own. */
  morePackages?: string[];
  signal: AbortSignal;
  onStage: (text: string) => void;
}

/** The path of a tar archive of the node's Debian files, which is made once for each recipe and architecture. */
export async function debianRoot(options: RootOptions): Promise<string> {
  const { cacheDir, architecture, signal, onStage } = options;
  const recipe = recipeSchema.parse(parse(await shippedText('node-image/debian.yaml')));
  recipe.packages.push(...(options.morePackages ?? []));
  const key = createHash('sha256').update(JSON.stringify(recipe)).digest('hex').slice(0, 16);
  const path = join(cacheDir, 'node-roots', `${architecture}-${key}.tar`);
  if (existsSync(path)) return path;

  onStage("Fetching the node's Debian packages");
  const staging = `${path}.staging`;
  try {
    await withLock(path, { signal }, async () => {
      if (existsSync(path)) return;
      // A killed run leaves its work here.
      await rm(staging, { recursive: true, force: true });
      const workDir = join(staging, randomUUID());
      try {
        await mkdir(workDir, { recursive: true });
        const debs = await download(recipe, workDir, options);
        onStage("Unpacking the node's Debian packages");
        await pipeline(pack(rootOf(debs, recipe)), createWriteStream(join(workDir, 'root.tar'), { flush: true }), { signal });
        await rename(join(workDir, 'root.tar'), path);
      } finally {
        await rm(dirname(workDir), { recursive: true, force: true });
      }
    });
  } catch (cause) {
    signal.throwIfAborted();
    const advice = 'Building a node image needs apt-get and a Debian mirror: see docs/programs.md.';
    throw new UsageError(`Could not fetch the node's Debian packages: ${messageOf(cause)}\n${advice}`, { cause });
  }
  return path;
}

export async function* readRoot(path: string): AsyncGenerator<Entry> {
  try {
    yield* unpack(createReadStream(path, { highWaterMark: 2 ** 20 }));
  } catch (cause) {
    throw new UsageError(`${path} is damaged (${messageOf(cause)}). Delete it, and it is made again.`, { cause });
  }
}

async function download(
  { suite, packages }: Recipe,
  workDir: string,
  { cacheDir, architecture, signal }: RootOptions,
): Promise<string[]> {
  const context = { env: process.env, signal };
  const stateDir = join(cacheDir, 'index', 'apt', `${suite}-${architecture}`);
  const apt = new PrivateApt({ ...context, ...(await findDebianArchive(context)), suite, architecture, stateDir });
  const plan = await apt.run('apt-get', ['install', '--simulate', '--no-install-recommends', ...packages]);
  await apt.run('apt-get', ['-qq', 'download', ...[...plan.matchAll(/^Inst (\S+)/gm)].map(([, name = '']) => name)], workDir);
  return (await readdir(workDir)).sort().map((name) => join(workDir, name));
}

async function* rootOf(debs: string[], { omit }: Recipe): AsyncGenerator<Entry> {
  const omitted = omit.map((pattern) => new RegExp(pattern));
  // Packages share folders, and Docker refuses an archive that names a path twice.
  const seen = new Set<string>();
  for (const deb of debs) {
    const reader = execa('dpkg-deb', ['--fsys-tarfile', deb], { buffer: { stdout: false } });
    for await (const packaged of unpack(reader.readable())) {
      const entry = mergeIntoUsr(packaged);
      if (!entry || seen.has(entry.name) || omitted.some((pattern) => pattern.test(entry.name))) continue;
      seen.add(entry.name);
      yield entry;
    }
  }
  yield* MERGED.map((name) => link(name, `usr/${name}`));
}

/** Nothing for the root itself, or for a link between a file's two names, which would replace the file. */
export function mergeIntoUsr(entry: Entry): Entry | undefined {
  const merged = (path: string): string => (MERGED.includes(path.split('/')[0]!) ? `usr/${path}` : path);
  const name = merged(entry.name);
  if (entry.type === 'link') return { ...entry, name, linkname: merged(entry.linkname!) };
  const target = entry.type === 'symlink' ? posix.resolve('/', posix.dirname(entry.name), entry.linkname!).slice(1) : undefined;
  return name === '' || (target !== undefined && merged(target) === name) ? undefined : { ...entry, name };
}
