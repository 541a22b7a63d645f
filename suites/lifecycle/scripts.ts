// What the cases' containers run.
import type { V1Container } from '@kubernetes/client-node';
import { container, POLITE, PORT, serving } from '../../lib/index.ts';

/** Sets `$run` to the number of this container's run, from 1. */
export const counting = (name: string): string => `echo >> /scratch/${name}.runs; run=$(wc -l < /scratch/${name}.runs)`;

/** Waits until the case has written this file, and uses it up. */
export const awaiting = (file: string): string => `until [ -e /scratch/${file} ]; do sleep 0.5; done; rm /scratch/${file}`;

/** Exits with this code when the case writes `NAME.exit`, and with 0 at SIGTERM. */
export const exiting = (name: string, code: number): string => `trap 'exit 0' TERM; ${awaiting(`${name}.exit`)}; exit ${code}`;

export function server(name: string, answers: Record<string, string>, more: Partial<V1Container> = {}, port = PORT): V1Container {
  return container(name, `${serving(answers, port)}; ${POLITE}`, more);
}

/** A timeout that a busy machine does not reach. */
export const EVERY_SECOND = { periodSeconds: 1, timeoutSeconds: 10 };

/** For a pod that the kubelet or the runtime ends. With the code 0 it may be shown as Succeeded. */
export const FAILS_WHEN_TOLD = "trap 'exit 143' TERM; sleep 86400 & wait";

/** The first file is that of cgroup v2. */
const cgroup = (v2: string, v1: string): string => `cat /sys/fs/cgroup/${v2} 2> /dev/null || cat /sys/fs/cgroup/${v1}`;
const MEMORY = cgroup('memory.max', 'memory/memory.limit_in_bytes');
const QUOTA = cgroup('cpu.max', 'cpu/cpu.cfs_quota_us');
/** What a container's cgroup and its process are set to, for `reporting`. */
export const FACTS = {
  memory: MEMORY,
  quota: QUOTA,
  weight: cgroup('cpu.weight', 'cpu/cpu.shares'),
  oom: 'cat /proc/self/oom_score_adj',
};
export const MEBIBYTE = 2 ** 20;
