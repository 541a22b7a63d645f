import { chmod, copyFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { executablesOf, PINS, platformOf } from './catalogue.ts';
import { keepExecutables } from './keep.ts';
import { type DebianPackage, findDebianArchive, PrivateApt } from './private-apt.ts';
import { type Offer, once, type Source, type SourceContext } from './source.ts';
import type { Architecture, PackageName } from './types.ts';
import { covers, isRelease, lineOf } from './versions.ts';

/** The first gives the version. Of the others, those that the suite has are taken: docker-cli is separate since trixie. */
const PACKAGES: Partial<Record<PackageName, string[]>> = {
  containerd: ['containerd'],
  docker: ['docker.io', 'docker-cli', 'tini'],
  etcd: ['etcd-server'],
  runc: ['runc'],
  'cni-plugins': ['containernetworking-plugins'],
  busybox: ['busybox-static'],
  kind: ['kind'],
  iptables: 'iptables libip4tc2 libip6tc2 libxtables12 libmnl0 libnftnl11 libnfnetlink0 libnetfilter-conntrack3'.split(' '),
};

const PROGRAM_FOLDERS = ['bin', 'usr/bin', 'usr/sbin', 'usr/lib/cni', 'usr/libexec/docker'];
const LIBRARY_FOLDERS: Record<Architecture, string> = { amd64: 'usr/lib/x86_64-linux-gnu', arm64: 'usr/lib/aarch64-linux-gnu' };

/** `1.35.0` from `1:1.35.0-4+b3`, and `1.7.24` from `1.7.24~ds1-6`. Nothing for a pre-release such as `1.0.0~rc93-5`. */
export function upstreamVersion(debianVersion: string): string | undefined {
  const version = /^(?:\d+:)?([\d.]+)(?:$|[-+]|~(?:ds|dfsg))/.exec(debianVersion)?.[1];
  return version !== undefined && isRelease(version) ? version : undefined;
}

/** iptables is one program that loads libraries and extensions from fixed places, so wrappers point it at the cache. */
async function keepIptables(root: string, entryDir: string, architecture: Architecture): Promise<void> {
  await rename(join(root, LIBRARY_FOLDERS[architecture]), join(entryDir, 'lib'));
  await rename(join(root, 'usr/sbin/xtables-nft-multi'), join(entryDir, 'lib/xtables-nft-multi'));
  for (const command of executablesOf('iptables')) {
    await copyFile(new URL('iptables.sh', import.meta.url), join(entryDir, 'bin', command));
    await chmod(join(entryDir, 'bin', command), 0o755);
  }
}

export function debianSource(context: SourceContext): Source {
  const { architecture } = context;
  const archive = once(() => findDebianArchive(context));
  const aptFor = once(async (suite) => {
    const stateDir = join(context.indexDir, 'apt', `${suite}-${architecture}`);
    return new PrivateApt({ ...context, ...(await archive()), suite, stateDir });
  });

  async function offerIn(suite: string, name: PackageName): Promise<Offer | undefined> {
    const apt = await aptFor(suite);
    const names = PACKAGES[name] ?? [];
    const packages = await apt.show(names);
    const version = upstreamVersion(packages.find((each) => each.name === names[0])?.version ?? '');
    if (version === undefined) return undefined;
    const sum = (bytes: (each: DebianPackage) => number): number => packages.reduce((total, each) => total + bytes(each), 0);
    return {
      version,
      neededBytes: sum((each) => each.downloadBytes + each.installedBytes),
      newestOfLine: true,
      async fetch({ entryDir, workDir, report }) {
        report({ stage: 'downloading', totalBytes: sum((each) => each.downloadBytes) });
        const root = join(workDir, 'root');
        const exact = packages.map((each) => `${each.name}=${each.version}`);
        await apt.unpack(exact, root, () => report({ stage: 'unpacking' }));
        if (name === 'iptables') return keepIptables(root, entryDir, architecture);
        await keepExecutables(
          name,
          PROGRAM_FOLDERS.map((folder) => join(root, folder)),
          entryDir,
        );
        // Debian's docker-init is a link to tini.
        if (name === 'docker') await rename(join(root, 'usr/bin/tini-static'), join(entryDir, 'bin/docker-init'));
      },
    };
  }

  return {
    id: 'debian',
    // kind is for this machine, which may be a Mac, or of another architecture than the engine.
    carries: (name) => name in PACKAGES && platformOf(name, architecture) === `linux-${architecture}`,
    async find(name, wanted) {
      await archive();
      const suite = Object.entries(PINS[name].debian).find(([, start]) => covers(start, lineOf(wanted)))?.[0];
      const offer = suite === undefined ? undefined : await offerIn(suite, name);
      return offer && covers(wanted, offer.version) ? offer : undefined;
    },
    async versions(name) {
      // A mirror may have dropped an old suite, which must not hide the others.
      const answers = await Promise.allSettled(Object.keys(PINS[name].debian).map((suite) => offerIn(suite, name)));
      const failures = answers.filter((answer) => answer.status === 'rejected');
      if (failures.length === answers.length) throw failures[0]?.reason;
      return answers.flatMap((answer) => (answer.status === 'fulfilled' && answer.value ? [answer.value.version] : []));
    },
  };
}
