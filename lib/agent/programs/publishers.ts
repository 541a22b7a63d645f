import { z } from 'zod';
import { executablesOf, type Platform } from './catalogue.ts';
import type { Downloader } from './downloader.ts';
import type { PackageName } from './types.ts';
import { isRelease, isSupported } from './versions.ts';

/** Addresses are `HOST/PATH`. */
export interface Asset {
  address: string;
  checksums: string;
  /** The name that a bare executable gets. Without it, the asset is a gzipped tar. */
  program?: string;
  /** The folder of the archive that holds the programs, where others may hold files of the same names. */
  folder?: string;
}

export interface Publisher {
  assets(version: string, platform: Platform): Asset[];
  /** The releases of one line, or all. */
  versions(downloader: Downloader, line?: string): Promise<string[]>;
}

const KUBERNETES = 'dl.k8s.io/release';
/** A marker file that names a larger minor or patch number than this is broken. */
const MAX_RELEASE_NUMBER = 200;

const upTo = (last: number): number[] => Array.from({ length: last + 1 }, (_, index) => index);

async function readMarker(downloader: Downloader, marker: string): Promise<{ minor: number; patch: number } | undefined> {
  const text = await downloader.text(`${KUBERNETES}/${marker}.txt`);
  if (text === undefined) return undefined;
  const [minor = NaN, patch = NaN] = /^v1\.(\d+)\.(\d+)$/.exec(text.trim())?.slice(1).map(Number) ?? [];
  if (!(Math.max(minor, patch) <= MAX_RELEASE_NUMBER)) throw new Error(`${KUBERNETES}/${marker}.txt does not hold a version`);
  return { minor, patch };
}

const kubernetes: Publisher = {
  assets: (version, platform) =>
    executablesOf('kubernetes').map((program) => {
      const address = `${KUBERNETES}/v${version}/bin/${platform.replace('-', '/')}/${program}`;
      return { address, checksums: `${address}.sha256`, program };
    }),
  // There is no listing, but a marker names the last patch of each line.
  async versions(downloader, line) {
    const lines = line ? [line] : upTo((await readMarker(downloader, 'stable'))?.minor ?? 0).map((minor) => `1.${minor}`);
    const patchesOf = async (each: string): Promise<string[]> =>
      upTo((await readMarker(downloader, `stable-${each}`))?.patch ?? -1).map((patch) => `${each}.${patch}`);
    return (await Promise.all(lines.filter((each) => isSupported('kubernetes', each)).map(patchesOf))).flat();
  },
};

/** The final releases in a JSON list, which `schema` turns into versions. */
async function listedReleases(downloader: Downloader, address: string, schema: z.ZodType<string[]>): Promise<string[]> {
  const text = (await downloader.text(address)) ?? '[]';
  try {
    return schema.parse(JSON.parse(text)).filter(isRelease);
  } catch (cause) {
    throw new Error(`${address} is not a list of releases`, { cause });
  }
}

const tagsSchema = z.array(z.object({ ref: z.string() }).transform(({ ref }) => ref.replace('refs/tags/v', '')));

function onGitHub(
  repository: string,
  asset: (version: string, platform: Platform) => { file: string; checksums: (file: string) => string; program?: string },
): Publisher {
  return {
    assets(version, platform) {
      const { file, checksums, program } = asset(version, platform);
      const folder = `github.com/${repository}/releases/download/v${version}`;
      return [{ address: `${folder}/${file}`, checksums: `${folder}/${checksums(file)}`, program }];
    },
    versions: (downloader) =>
      listedReleases(downloader, `api.github.com/repos/${repository}/git/matching-refs/tags/v`, tagsSchema),
  };
}

const nodeIndexSchema = z.array(z.object({ version: z.string() }).transform(({ version }) => version.slice(1)));

const node: Publisher = {
  assets(version, platform) {
    const [release, name] = [`nodejs.org/dist/v${version}`, `node-v${version}-${platform.replace('amd64', 'x64')}`];
    return [{ address: `${release}/${name}.tar.gz`, checksums: `${release}/SHASUMS256.txt`, folder: `${name}/bin` }];
  },
  versions: (downloader) => listedReleases(downloader, 'nodejs.org/dist/index.json', nodeIndexSchema),
};

/** Docker's static builds are left out, since they are published with no checksum. */
export const PUBLISHERS: Partial<Record<PackageName, Publisher>> = {
  kubernetes,
  containerd: onGitHub('containerd/containerd', (version, platform) => ({
    file: `containerd-${version}-${platform}.tar.gz`,
    checksums: (file) => `${file}.sha256sum`,
  })),
  runc: onGitHub('opencontainers/runc', (_, platform) => ({
    file: platform.replace('linux-', 'runc.'),
    checksums: () => 'runc.sha256sum',
    program: 'runc',
  })),
  'cni-plugins': onGitHub('containernetworking/plugins', (version, platform) => ({
    file: `cni-plugins-${platform}-v${version}.tgz`,
    checksums: (file) => `${file}.sha256`,
  })),
  etcd: onGitHub('etcd-io/etcd', (version, platform) => ({
    file: `etcd-v${version}-${platform}.tar.gz`,
    checksums: () => 'SHA256SUMS',
  })),
  kind: onGitHub('kubernetes-sigs/kind', (_, platform) => ({
    file: `kind-${platform}`,
    checksums: (file) => `${file}.sha256sum`,
    program: 'kind',
  })),
  node,
  actionlint: onGitHub('rhysd/actionlint', (version, platform) => ({
    file: `actionlint_${version}_${platform.replace('-', '_')}.tar.gz`,
    checksums: () => `actionlint_${version}_checksums.txt`,
  })),
};
