import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rmdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import pRetry from 'p-retry';
import { UsageError } from '../../errors.ts';
import type { StateFolder } from '../state.ts';

const ROOT = '/sys/fs/cgroup';
/** The kubelet does not start without these. */
const NEEDED_CONTROLLERS = ['cpu', 'cpuset', 'memory', 'pids'];

export interface CgroupLayout {
  version: 1 | 2;
  /** On v1, each hierarchy's mount option, such as `cpu,cpuacct` or `name=systemd`. */
  hierarchies: string[];
  /** The groups under which a cluster's own are made: one on v2, and one for each hierarchy on v1. */
  parents: string[];
}

/** The layout that a process's `/proc/self/cgroup` describes. */
export function parseCgroups(membership: string, version: 1 | 2): CgroupLayout {
  const lines = [...membership.matchAll(/^\d+:([^:\n]*):(.*)$/gm)].map(([, hierarchy = '', path = '']) => ({ hierarchy, path }));
  const used = lines.filter(({ hierarchy }) => (hierarchy === '') === (version === 2));
  return {
    version,
    hierarchies: used.map(({ hierarchy }) => hierarchy).filter(Boolean),
    parents: used.map(({ hierarchy, path }) => join(ROOT, hierarchy.replace('name=', ''), path, '.')),
  };
}

export function cgroupVersion(): 1 | 2 {
  return existsSync(join(ROOT, 'cgroup.controllers')) ? 2 : 1;
}

export async function cgroupLayout(): Promise<CgroupLayout> {
  const layout = parseCgroups(await readFile('/proc/self/cgroup', 'utf8'), cgroupVersion());
  return layout.version === 1 ? layout : { ...layout, parents: [await delegatingGroup(layout.parents[0]!)] };
}

/** A v2 group that holds a process, as a login shell's does, cannot hand controllers down: take the nearest above that can. */
async function delegatingGroup(own: string): Promise<string> {
  for (let group = own; group.startsWith(ROOT); group = dirname(group)) {
    const enabled = await writeFile(
      join(group, 'cgroup.subtree_control'),
      NEEDED_CONTROLLERS.map((name) => `+${name}`).join(' '),
    ).then(
      () => true,
      () => false,
    );
    if (enabled) return group;
  }
  throw new UsageError(
    `No cgroup at or above ${own} can hand down the controllers ${NEEDED_CONTROLLERS.join(', ')}. ` +
      'Run podproof as root on the host itself, or in a container that shares the host’s cgroup namespace.',
  );
}

/** Makes the cluster's groups, and notes them in its label. */
export async function createCgroups({ version, parents }: CgroupLayout, state: StateFolder): Promise<void> {
  await state.note({ cgroups: parents.map((parent) => join(parent, state.name)) });
  for (const group of state.label.cgroups) {
    await mkdir(group);
    // A new v1 cpuset has no CPUs and no memory nodes, and takes no process until it does.
    if (version === 1 && existsSync(join(group, 'cpuset.cpus'))) {
      for (const file of ['cpuset.cpus', 'cpuset.mems'])
        await writeFile(join(group, file), await readFile(join(dirname(group), file)));
    }
  }
}

/** When the cores are all busy, the cluster then gets this many times the share of another. */
export async function weighCgroups(state: StateFolder, times: number): Promise<void> {
  for (const group of state.label.cgroups)
    for (const [file, usual] of Object.entries({ 'cpu.shares': 1024, 'cpu.weight': 100 }))
      if (existsSync(join(group, file))) await writeFile(join(group, file), String(times * usual));
}

/** The processes in the cluster's groups, by their ids as this process sees them. */
async function processesOf(state: StateFolder): Promise<number[]> {
  const lists = await Promise.all(
    (await groupsOf(state)).map((group) => readFile(join(group, 'cgroup.procs'), 'utf8').catch(() => '')),
  );
  return [...new Set(lists.join('\n').split('\n').map(Number))].filter((pid) => pid > 0);
}

/** Kills whatever is still in the cluster's groups, and removes them. */
export async function removeCgroups(state: StateFolder): Promise<void> {
  // A group stays busy until the kernel has finished with its last process.
  await pRetry(
    async () => {
      for (const pid of await processesOf(state)) process.kill(pid, 'SIGKILL');
      const groups = await groupsOf(state);
      // On cgroup v1 runc freezes a group for a moment. If it was killed just then, the group's processes cannot die.
      for (const path of groups.map((group) => join(group, 'freezer.state')))
        if (existsSync(path)) await writeFile(path, 'THAWED');
      for (const group of groups) await rmdir(group);
    },
    { retries: 200, factor: 1, minTimeout: 50 },
  );
}

/** Children before their parents. A label that names any group but the cluster's own is not followed. */
async function groupsOf(state: StateFolder): Promise<string[]> {
  const own = state.label.cgroups.filter((group) => join(group).startsWith(`${ROOT}/`) && basename(group) === state.name);
  return (await Promise.all(own.map(depthFirst))).flat();
}

async function depthFirst(group: string): Promise<string[]> {
  const children = await readdir(group, { withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (!children) return [];
  const below = await Promise.all(
    children.filter((child) => child.isDirectory()).map((child) => depthFirst(join(group, child.name))),
  );
  return [...below.flat(), group];
}
