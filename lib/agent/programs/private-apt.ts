import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withLock } from './lock.ts';
import { once, Unavailable } from './source.ts';
import { findTool, runTool, type ToolContext } from './tool.ts';
import type { Architecture } from './types.ts';

const SETTINGS = fileURLToPath(new URL('apt.conf', import.meta.url));
const DEFAULT_KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';
const DEBIAN_SUITE = /^(bullseye|bookworm|trixie|forky|duke|sid|(old)*stable|testing|unstable)$/;

export interface DebianArchive {
  mirror: string;
  keyring: string;
}

export interface DebianPackage {
  name: string;
  /** In full, such as `1:1.35.0-4+b3`. */
  version: string;
  downloadBytes: number;
  installedBytes: number;
}

/** apt's `Field: value` paragraphs, without continuation lines. */
function parseStanzas(text: string): Partial<Record<string, string>>[] {
  return text
    .split(/\n\n+/)
    .filter((stanza) => stanza.trim() !== '')
    .map((stanza) =>
      Object.fromEntries([...stanza.matchAll(/^([\w-]+): (.*)$/gm)].map(([, field = '', value]) => [field, value])),
    );
}

/**
 * Debian's own archive among the sources that `apt-get indextargets` lists. Vendors also name their suites `bookworm` or
 * `stable`, and with empty lists there is no Origin to go by; but only Debian has an `-updates` suite beside it.
 */
export function pickMirror(indexTargets: string): string | undefined {
  const targets = parseStanzas(indexTargets).filter((target) => target.Component === 'main');
  const candidates = targets.filter((target) => DEBIAN_SUITE.test(target.Release ?? ''));
  const picked =
    candidates.find((target) => target.Origin === 'Debian') ??
    candidates.find((a) => targets.some((b) => b['Repo-URI'] === a['Repo-URI'] && b.Release === `${a.Release}-updates`)) ??
    candidates.find((target) => /\/(sources\.list|debian\.sources):\d+$/.test(target.Sourcesentry ?? ''));
  return picked?.['Repo-URI'];
}

/** Throws Unavailable where this machine cannot use Debian's archive. */
export async function findDebianArchive(context: ToolContext): Promise<DebianArchive> {
  if (!(await findTool('apt-get', context))) throw new Unavailable('apt-get is not on PATH');
  const fromApt = async (...flags: string[]): Promise<string | undefined> =>
    pickMirror(await runTool('apt-get', ['indextargets', ...flags], context));
  const mirror = context.env.PODPROOF_DEBIAN_MIRROR || ((await fromApt('--no-release-info')) ?? (await fromApt()));
  if (!mirror) throw new Unavailable("this machine's apt has no Debian mirror, and PODPROOF_DEBIAN_MIRROR is not set");
  const keyring = context.env.PODPROOF_DEBIAN_KEYRING || DEFAULT_KEYRING;
  // Both go into one line of a source list, where a space or a bracket could add an option such as trusted=yes.
  if (!/^[a-z][a-z+-]*:\S+$/.test(mirror)) throw new Unavailable('PODPROOF_DEBIAN_MIRROR is not a URL');
  if (!/^\/[^\s\]]+$/.test(keyring)) throw new Unavailable('PODPROOF_DEBIAN_KEYRING is not an absolute path without spaces');
  if (!existsSync(keyring)) {
    throw new Unavailable(`${keyring} is missing: install debian-archive-keyring, or set PODPROOF_DEBIAN_KEYRING`);
  }
  return { mirror, keyring };
}

export interface PrivateAptOptions extends DebianArchive, ToolContext {
  suite: string;
  architecture: Architecture;
  /** Holds the source list and the index. Runs may share it. */
  stateDir: string;
}

/** apt for one Debian suite, with state of its own and nothing installed. It needs no root, and checks signatures. */
export class PrivateApt {
  constructor(private readonly options: PrivateAptOptions) {}

  /** Those of the named packages that the suite has. */
  async show(names: string[]): Promise<DebianPackage[]> {
    // apt fails on a plain name that it does not know, but not on a pattern that matches nothing.
    const patterns = names.map((name) => `?exact-name(${name})`);
    return parseStanzas(await this.run('apt-cache', ['show', '--no-all-versions', ...patterns])).map((stanza) => ({
      name: stanza.Package ?? '',
      version: stanza.Version ?? '',
      downloadBytes: Number(stanza.Size ?? 0),
      installedBytes: Number(stanza['Installed-Size'] ?? 0) * 1024,
    }));
  }

  /** Downloads packages (`NAME` or `NAME=VERSION`) and unpacks them over `root`. None of their scripts runs. */
  async unpack(packages: string[], root: string, onDownloaded?: () => void): Promise<void> {
    await mkdir(root, { recursive: true });
    const downloads = await mkdtemp(`${root}.debs-`);
    try {
      await this.run('apt-get', ['-qq', 'download', ...packages], downloads);
      onDownloaded?.();
      for (const file of await readdir(downloads)) await runTool('dpkg-deb', ['-x', join(downloads, file), root], this.options);
    } finally {
      await rm(downloads, { recursive: true, force: true });
    }
  }

  /** Any other apt command, such as `apt-get install --print-uris` for a package's dependencies. */
  async run(tool: 'apt-get' | 'apt-cache', args: string[], cwd?: string): Promise<string> {
    await this.update();
    return runTool(tool, [...this.flags(), ...args], { ...this.options, cwd });
  }

  private readonly update = once(() =>
    withLock(this.options.stateDir, this.options, async () => {
      const { stateDir, mirror, keyring, suite, architecture } = this.options;
      for (const folder of ['lists/partial', 'archives/partial']) await mkdir(join(stateDir, folder), { recursive: true });
      const line = `deb [arch=${architecture} target=Packages signed-by=${keyring}] ${mirror} ${suite} main\n`;
      // Moved into place, since another run may be reading it. The mirror's address may hold a password.
      await writeFile(join(stateDir, 'sources.draft'), line, { mode: 0o600 });
      await rename(join(stateDir, 'sources.draft'), join(stateDir, 'sources.list'));
      await runTool('apt-get', [...this.flags(), '-qq', 'update'], this.options);
    }),
  );

  private flags(): string[] {
    const { stateDir, architecture } = this.options;
    const settings = {
      'Dir::Etc::SourceList': join(stateDir, 'sources.list'),
      'Dir::State': stateDir,
      'Dir::State::Lists': join(stateDir, 'lists'),
      'Dir::Cache': stateDir,
      'Dir::Cache::Archives': join(stateDir, 'archives'),
      'APT::Architecture': architecture,
      'APT::Architectures::': architecture,
    };
    return ['-c', SETTINGS, ...Object.entries(settings).flatMap(([key, value]) => ['-o', `${key}=${value}`])];
  }
}
