import { constants } from 'node:fs';
import { access } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { execa } from 'execa';
import { UsageError } from '../../errors.ts';
import { freeBytes } from '../../host/disk.ts';
import { SYSTEM_PATH, UNSHARE } from '../../host/private-files.ts';
import { type CgroupLayout, cgroupLayout } from './cgroups.ts';

const MIB = 1024 * 1024;
/** The four services with their in-memory filesystems, the image store full. */
export const CLUSTER_MEMORY_BYTES = 900 * MIB;
/** For the logs of the clusters that run at once. */
const SCRATCH_BYTES = 200 * MIB;

export function requireLinux(platform: string = process.platform): void {
  if (platform !== 'linux') {
    throw new UsageError(
      `The native provider needs Linux namespaces, and this is ${platform}. Run podproof on a Linux machine or VM.`,
    );
  }
}

export function requireRoot(): void {
  if (process.getuid?.() !== 0) {
    throw new UsageError(
      'The native provider needs root, to make namespaces and cgroups. Run it as: sudo env "PATH=$PATH" npm start',
    );
  }
}

export async function requireNamespaces(): Promise<void> {
  const [file, ...args] = [...UNSHARE, '--cgroup', 'mount', '-t', 'sysfs', 'sysfs', '/sys'];
  const { failed, stderr, shortMessage } = await execa(file, args, { reject: false, env: { PATH: SYSTEM_PATH } });
  if (failed) {
    throw new UsageError(
      `This machine does not let podproof make namespaces: ${stderr || shortMessage}\n` +
        'Install util-linux, and run as root on the host or in a privileged container.',
    );
  }
}

export async function requireCgroups(): Promise<CgroupLayout> {
  const layout = await cgroupLayout();
  for (const parent of layout.parents) {
    await access(parent, constants.W_OK).catch(() => {
      throw new UsageError(
        `podproof cannot make a cgroup under ${parent}. Run it as root on the host, or in a privileged container.`,
      );
    });
  }
  return layout;
}

export async function requireRoom(): Promise<void> {
  const mib = (bytes: number): string => `${Math.floor(bytes / MIB)} MiB`;
  const free = await freeBytes(tmpdir()).catch(() => {
    throw new UsageError(`The folder for temporary files, ${tmpdir()}, cannot be read. Set TMPDIR to one that exists.`);
  });
  if (free < SCRATCH_BYTES) {
    throw new UsageError(`${tmpdir()} has ${mib(free)} free, and clusters need ${mib(SCRATCH_BYTES)}. Free some, or set TMPDIR.`);
  }
  if (process.availableMemory() < CLUSTER_MEMORY_BYTES) {
    throw new UsageError(
      `${mib(process.availableMemory())} of memory is free, and a cluster needs ${mib(CLUSTER_MEMORY_BYTES)}. Free some.`,
    );
  }
}
