import { setTimeout as sleep } from 'node:timers/promises';
import { Inconclusive, messageOf } from '../errors.ts';
import type { KubeConfig } from '@kubernetes/client-node';
import { ApiRefusal } from '../node/api-refusal.ts';
import { unlessAborted } from '../node/set-up.ts';
import { apiGet } from '../node/api.ts';
import type { ClusterAccess } from '../node/provider.ts';
import { onThrottled } from '../node/throttling.ts';
import type { Recording } from '../recording/recording.ts';
import { scaled } from '../time-scale.ts';

const EVERY_MS = 1000;
/** Longer than a scheduler's time slice, or a waking process would always find a core. */
const WORK_MS = 15;
const API_LIMIT_MS = 30_000;

/** Of the newest reading in `recentSlowdown`. */
const WEIGHT = 0.25;

let last = { at: -Infinity, slowdown: 1 };
let recent = 1;

/** How much longer a slice of pure computation takes than the CPU time that it gets. All rounds share a reading. */
function slowdown(): number {
  const began = performance.now();
  if (began - last.at < EVERY_MS) return last.slowdown;
  const usageBefore = process.cpuUsage();
  let workedMs = 0;
  while (workedMs < WORK_MS) {
    const { user, system } = process.cpuUsage(usageBefore);
    workedMs = (user + system) / 1000;
  }
  last = { at: began, slowdown: Math.max(1, Math.round(((performance.now() - began) / workedMs) * 10) / 10) };
  recent += WEIGHT * (last.slowdown - recent);
  return last.slowdown;
}

/** The readings of the last few seconds, as one. It moves only while a round is being played. */
export function recentSlowdown(): number {
  return recent;
}

/** The rounds of one control plane share a request. */
const stalls = new WeakMap<KubeConfig, Promise<number>>();

/** How much later than a second from now the API server has answered. */
async function nextStall(kubeConfig: KubeConfig, namespace: string): Promise<number> {
  const due = performance.now() + EVERY_MS;
  try {
    await sleep(EVERY_MS, undefined, { ref: false });
    await apiGet(kubeConfig, `/api/v1/namespaces/${namespace}`, AbortSignal.timeout(scaled(API_LIMIT_MS)));
  } catch (error) {
    // The round whose namespace it was may be over.
    if (!(error instanceof ApiRefusal && error.status === 404)) throw error;
  } finally {
    stalls.delete(kubeConfig);
  }
  return Math.max(0, Math.round(performance.now() - due));
}

/** Records the machine's load until the recording ends. Nothing here passes through the agent, which could excuse itself. */
export async function runCanary({ kubeConfig, namespace }: ClusterAccess, recording: Recording): Promise<void> {
  const { signal } = recording;
  // A deadline runs from the first request, so the time for which the API server put that off is not the agent's.
  onThrottled(kubeConfig, signal, (stalledMs) => recording.add({ kind: 'load', stalledMs, slowdown: slowdown() }));
  try {
    for (;;) {
      const stall = stalls.get(kubeConfig) ?? stalls.set(kubeConfig, nextStall(kubeConfig, namespace)).get(kubeConfig)!;
      const stalledMs = await unlessAborted(stall, signal);
      recording.add({ kind: 'load', stalledMs, slowdown: slowdown() });
    }
  } catch (error) {
    recording.end(new Inconclusive(`The API server stopped answering: ${messageOf(error)}`));
  }
}
