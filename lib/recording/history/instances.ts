import type { EntryOf } from '../entry.ts';
import { type Call, succeeded } from './calls.ts';

/** What an older recording's inventory is taken to have lasted. */
const INVENTORY_MS = 1000;

/** One container of the runtime's. Each time is a bound that the recording proves, and `Infinity` where it proves none. */
export interface Instance {
  id: string;
  /** The container's name in its pod. */
  name: string;
  podUid: string;
  sandboxId?: string;
  /** When the kubelet first asked for its start. */
  askedAt: number;
  /** It had started by then. */
  startedAt: number;
  /** It still ran then, or later. `-Infinity` if it was never seen to run. */
  runningAt: number;
  /** It had ended by then. */
  endedAt: number;
  /** When the runtime first told the kubelet of its exit, and with which code. */
  reportedAt: number;
  exitCode?: number;
  calls: Call[];
}

export function askedAt({ t, tookMs = INVENTORY_MS }: EntryOf<'inventory'>): number {
  return t - tookMs;
}

/** Whether it runs at this time, for all that the recording shows. */
export function isUp({ startedAt, endedAt }: Instance, at: number): boolean {
  return startedAt <= at && at < endedAt;
}

/** The containers of one pod, in the order in which they were first seen. `calls` are that pod's. */
export function instancesOf(pod: string, calls: Call[], inventories: EntryOf<'inventory'>[]): Instance[] {
  const instances = new Map<string, Instance>();
  const instanceOf = (id: string, name: string, podUid: string, sandboxId?: string): Instance => {
    const never = { askedAt: Infinity, startedAt: Infinity, runningAt: -Infinity, endedAt: Infinity, reportedAt: Infinity };
    const instance = instances.get(id) ?? { id, name, podUid, ...never, calls: [] };
    instance.sandboxId ??= sandboxId;
    instances.set(id, instance);
    return instance;
  };
  for (const call of calls) {
    if (call.containerId && call.container)
      noteCall(instanceOf(call.containerId, call.container, call.pod!.uid, call.sandboxId), call);
  }
  for (const entry of inventories) {
    const listed = entry.inventory.containers.filter((container) => container.pod.name === pod);
    for (const { id, name, pod: owner, sandboxId, state } of listed) {
      const instance = instanceOf(id, name, owner.uid, sandboxId);
      if (state === 'running') noteRunning(instance, askedAt(entry), entry.t);
      if (state === 'exited') noteEnded(instance, entry.t);
    }
    for (const instance of instances.values())
      if (instance.startedAt < askedAt(entry) && listed.every(({ id }) => id !== instance.id)) noteEnded(instance, entry.t);
  }
  for (const call of calls.filter((each) => each.method === 'StopPodSandbox' && succeeded(each)))
    for (const instance of instances.values())
      if (instance.sandboxId === call.sandboxId && instance.askedAt < call.began) noteEnded(instance, call.ended);
  return [...instances.values()];
}

function noteCall(instance: Instance, call: Call): void {
  const { method, began, ended, outcome } = call;
  instance.calls.push(call);
  if (method === 'StartContainer') instance.askedAt = Math.min(instance.askedAt, began);
  if (!succeeded(call)) return;
  if (method === 'StartContainer') instance.startedAt = Math.min(instance.startedAt, ended);
  if (method === 'StopContainer' || method === 'RemoveContainer') noteEnded(instance, ended);
  if (outcome!.state === 'CONTAINER_RUNNING') noteRunning(instance, began, ended);
  if (outcome!.state !== 'CONTAINER_EXITED') return;
  noteEnded(instance, ended);
  instance.reportedAt = Math.min(instance.reportedAt, ended);
  instance.exitCode ??= outcome!.exitCode;
  // A container whose start failed has another code.
  if (instance.exitCode === 0) instance.startedAt = Math.min(instance.startedAt, ended);
}

function noteRunning(instance: Instance, from: number, to: number): void {
  instance.startedAt = Math.min(instance.startedAt, to);
  instance.runningAt = Math.max(instance.runningAt, from);
}

function noteEnded(instance: Instance, at: number): void {
  instance.endedAt = Math.min(instance.endedAt, at);
}
