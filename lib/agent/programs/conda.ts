import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { platformOf } from './catalogue.ts';
import { keepExecutables } from './keep.ts';
import { withLock } from './lock.ts';
import { once, type Source, type SourceContext, Unavailable } from './source.ts';
import { findTool, runTool } from './tool.ts';
import type { PackageName } from './types.ts';
import { isRelease, lineOf, newest } from './versions.ts';

/** One search for `pattern` finds all the parts. */
const PACKAGES: Partial<Record<PackageName, { pattern: string; required: string[]; optional: string[] }>> = {
  kubernetes: { pattern: 'kubernetes-*', required: ['kubernetes-server', 'kubernetes-node'], optional: ['kubernetes-client'] },
  kind: { pattern: 'kubernetes-*', required: ['kubernetes-kind'], optional: [] },
  actionlint: { pattern: 'actionlint', required: ['actionlint'], optional: [] },
};

const SUBDIRS: Record<string, string> = {
  'linux-amd64': 'linux-64',
  'linux-arm64': 'linux-aarch64',
  'darwin-amd64': 'osx-64',
  'darwin-arm64': 'osx-arm64',
};

const CHANNEL = ['-c', 'conda-forge', '--override-channels'];
/** The archives and all that they unpack to come to about six times the download. */
const ROOM_FACTOR = 7;

const buildSchema = z.object({
  name: z.string(),
  version: z.string(),
  build_number: z.number(),
  url: z.string(),
  sha256: z.string().nullish(),
  size: z.number(),
});
const searchSchema = z.object({ result: z.object({ pkgs: z.array(buildSchema) }) });
const logSchema = z.object({ log_history: z.array(z.object({ message: z.string() })) });
type Build = z.infer<typeof buildSchema>;

/** The builds that make up each version. A version that lacks a required part, or its checksum, is not available. */
function buildsByVersion(name: PackageName, builds: Build[]): Map<string, Build[]> {
  const { required = [], optional = [] } = PACKAGES[name] ?? {};
  const usable = builds
    .filter((build) => build.sha256 && isRelease(build.version))
    .sort((a, b) => b.build_number - a.build_number);
  const versions = new Map<string, Build[]>();
  for (const version of new Set(usable.map((build) => build.version))) {
    const latest = (part: string): Build[] =>
      usable.filter((build) => build.name === part && build.version === version).slice(0, 1);
    if (required.every((part) => latest(part).length > 0)) versions.set(version, [...required, ...optional].flatMap(latest));
  }
  return versions;
}

/** micromamba fails when it is pointed at a settings file that is missing. */
const userFile = (name: string): string | undefined => [join(homedir(), name)].find(existsSync);

/** Under `--json`, micromamba's errors are in its output. */
function complaintIn(stdout: string): string | undefined {
  try {
    return logSchema.parse(JSON.parse(stdout)).log_history.at(-1)?.message;
  } catch {
    return undefined;
  }
}

export function condaSource(context: SourceContext): Source {
  async function micromamba(args: string[], home: string): Promise<string> {
    const tool = await findTool('micromamba', context);
    if (!tool) throw new Unavailable('micromamba is not on PATH');
    // In a home of its own, micromamba leaves the user's packages and list of environments alone. Their settings still apply.
    const settings = { CONDARC: userFile('.condarc'), MAMBARC: userFile('.mambarc') };
    const env = { ...settings, ...context.env, HOME: home, CONDA_PKGS_DIRS: join(home, 'pkgs') };
    return runTool(tool, args, { env, signal: context.signal, complaintIn });
  }

  function subdirOf(name: PackageName): string {
    const platform = platformOf(name, context.architecture);
    const subdir = SUBDIRS[platform];
    if (!subdir) throw new Unavailable(`podproof knows no packages of it for ${platform}`);
    return subdir;
  }

  const search = once(async (subdirAndPattern) => {
    const [subdir = '', pattern = ''] = subdirAndPattern.split(' ');
    const home = join(context.indexDir, 'conda');
    const args = ['search', ...CHANNEL, '--platform', subdir, '--json', pattern];
    return searchSchema.parse(JSON.parse(await withLock(home, context, () => micromamba(args, home)))).result.pkgs;
  });
  const available = async (name: PackageName): Promise<Map<string, Build[]>> =>
    buildsByVersion(name, await search(`${subdirOf(name)} ${PACKAGES[name]?.pattern}`));

  return {
    id: 'conda-forge',
    carries: (name) => name in PACKAGES,
    versions: async (name) => [...(await available(name)).keys()],
    async find(name, wanted) {
      const versions = await available(name);
      const version = newest(wanted, [...versions.keys()]);
      if (version === undefined) return undefined;
      const builds = versions.get(version) ?? [];
      const totalBytes = builds.reduce((sum, build) => sum + build.size, 0);
      return {
        version,
        neededBytes: totalBytes * ROOM_FACTOR,
        newestOfLine: version === newest(lineOf(version), [...versions.keys()]),
        async fetch({ entryDir, workDir, report }) {
          report({ stage: 'downloading', totalBytes });
          // Given addresses, micromamba checks each hash and skips the solver. The programs need only glibc.
          const [list, prefix] = [join(workDir, 'explicit.txt'), join(workDir, 'env')];
          await writeFile(list, ['@EXPLICIT', ...builds.map((build) => `${build.url}#${build.sha256}`), ''].join('\n'));
          const platform = ['--platform', subdirOf(name)];
          await micromamba(
            ['create', '--yes', '--log-level', 'error', '-p', prefix, ...CHANNEL, ...platform, '-f', list],
            workDir,
          );
          report({ stage: 'unpacking' });
          await keepExecutables(name, [join(prefix, 'bin')], entryDir);
        },
      };
    },
  };
}
