import { existsSync } from 'node:fs';
import { execa } from 'execa';
import semver from 'semver';
import { UsageError } from '../errors.ts';
import { apartFromHost } from '../host/private-files.ts';

const ANSWER_LIMIT_MS = 10_000;

export async function answerTo(path: string, flag: string, limitMs = ANSWER_LIMIT_MS): Promise<string> {
  if (!existsSync(path)) return '';
  const { command, env } = await apartFromHost(path, [flag]);
  // In a process group of its own: execa's timeout would end a wrapper script alone, and then wait for the wrapper's child.
  const child = execa(command[0]!, command.slice(1), {
    env,
    reject: false,
    stdin: 'ignore',
    stderr: 'ignore',
    detached: true,
    maxBuffer: 1024 * 1024,
  });
  const impatience = setTimeout(() => {
    child.stdout.destroy();
    try {
      process.kill(-child.pid!, 'SIGKILL');
    } catch {
      // The group is empty already.
    }
  }, limitMs);
  const { stdout } = await child;
  clearTimeout(impatience);
  return stdout ?? '';
}

/** The flags that a kubelet's `--help` lists, if it is a kubelet's help. They are surer than a patched build's version. */
export async function flagsOfKubelet(path: string): Promise<string[] | undefined> {
  const help = await answerTo(path, '--help');
  const flags = [...help.matchAll(/^ +(?:-\w, )?--([\w-]+)/gm)].map(([, name]) => name!);
  return flags.includes('kubeconfig') ? flags : undefined;
}

/** The version in an answer to `--version`, and not a part of an address such as 127.0.0.1. */
export function versionAnswered(answer: string): string | undefined {
  return /(?<![\d.])\d+\.\d+\.\d+(?!\.?\d)/.exec(answer)?.[0];
}

/** The version that an executable gives for `--version`, if it gives one. It never chooses a verdict. */
export async function versionOfExecutable(path: string, limitMs = ANSWER_LIMIT_MS): Promise<string | undefined> {
  const version = versionAnswered(await answerTo(path, '--version', limitMs));
  // A build without version stamps calls itself 0.0.0.
  return version?.startsWith('0.') ? undefined : (semver.valid(version) ?? undefined);
}

export function minorOf(version: string): number {
  return semver.coerce(version)!.minor;
}

/** The release to pair a self-built kubelet with: the newest of its minor, else of the nearest minor, the later one first. */
export function nearestRelease(version: string, releases: string[]): string {
  const distance = (release: string): number => Math.abs(minorOf(release) - minorOf(version));
  const nearest = releases.includes(version)
    ? version
    : releases.toSorted((a, b) => distance(a) - distance(b) || semver.rcompare(a, b))[0];
  if (!nearest)
    throw new UsageError(`No control plane is available for kubelet ${version}. See docs/programs.md for the sources.`);
  return nearest;
}

/** Kubernetes lets a kubelet be up to three minors older than its API server, and never newer. */
export function requireSupportedSkew(kubelet: string, controlPlane: string): void {
  const behind = minorOf(controlPlane) - minorOf(kubelet);
  if (behind < 0 || behind > 3) {
    throw new UsageError(
      `Kubelet ${kubelet} cannot join a control plane of ${controlPlane}. Give controlPlane the kubelet's minor, or one of the next three.`,
    );
  }
}

/** Why a kubelet cannot talk to a runtime at all, or undefined if it can. */
export function incompatibility(kubelet: string, runtime: { name: string; version: string }): string | undefined {
  const minor = minorOf(kubelet);
  const within = (range: string): boolean =>
    runtime.name === 'containerd' && semver.satisfies(semver.coerce(runtime.version)!, range);
  if (runtime.name === 'docker' && minor >= 24) {
    return `Kubelet ${kubelet} cannot use Docker: dockershim left in 1.24. Choose kubelet 1.23 or older, or containerd.`;
  }
  if (runtime.name === 'cri-o' && minor < 23)
    return `Kubelet ${kubelet} speaks only CRI v1alpha2, which CRI-O has dropped. Choose 1.23 or later.`;
  if (minor >= 26 && within('<1.6')) {
    return `Kubelet ${kubelet} speaks only CRI v1, which containerd ${runtime.version} lacks. Choose containerd 1.6 or later.`;
  }
  if (minor < 23 && within('>=2')) {
    return `Kubelet ${kubelet} speaks only CRI v1alpha2, which containerd ${runtime.version} has dropped. Choose containerd 1.7 or older.`;
  }
  return undefined;
}
