import type { EntryOf } from '../recording/entry.ts';
import { type Call, succeeded } from './calls.ts';

/** What an older recording's inventory is taken to have lasted. */
const INVENTORY_MS = 1000;

/** One container of the runtime's. Each time is a bound that the recording proves, and `Infinity` where it proves none. */
export interface Run {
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
export function isUp({ startedAt, endedAt }: Run, at: number): boolean {
  return startedAt <= at && at < endedAt;
}

/** The containers of one pod, in the order in which they were first seen. `calls` are that pod's. */
export function runsOf(pod: string, calls: Call[], inventories: EntryOf<'inventory'>[]): Run[] {
  const runs = new Map<string, Run>();
  const runOf = (id: string, name: string, podUid: string, sandboxId?: string): Run => {
    const never = { askedAt: Infinity, startedAt: Infinity, runningAt: -Infinity, endedAt: Infinity, reportedAt: Infinity };
    const run = runs.get(id) ?? { id, name, podUid, ...never, calls: [] };
    run.sandboxId ??= sandboxId;
    runs.set(id, run);
    return run;
  };
  for (const call of calls) {
    if (call.containerId && call.container)
      noteCall(runOf(call.containerId, call.container, call.pod!.uid, call.sandboxId), call);
  }
  for (const entry of inventories) {
    const listed = entry.inventory.containers.filter((container) => container.pod.name === pod);
    for (const { id, name, pod: owner, sandboxId, state } of listed) {
      const run = runOf(id, name, owner.uid, sandboxId);
      if (state === 'running') noteRunning(run, askedAt(entry), entry.t);
      if (state === 'exited') noteEnded(run, entry.t);
    }
    for (const run of runs.values())
      if (run.startedAt < askedAt(entry) && listed.every(({ id }) => id !== run.id)) noteEnded(run, entry.t);
  }
  for (const call of calls.filter((each) => each.method === 'StopPodSandbox' && succeeded(each)))
    for (const run of runs.values()) if (run.sandboxId === call.sandboxId && run.askedAt < call.began) noteEnded(run, call.ended);
  return [...runs.values()];
}

function noteCall(run: Run, call: Call): void {
  const { method, began, ended, outcome } = call;
  run.calls.push(call);
  if (method === 'StartContainer') run.askedAt = Math.min(run.askedAt, began);
  if (!succeeded(call)) return;
  if (method === 'StartContainer') run.startedAt = Math.min(run.startedAt, ended);
  if (method === 'StopContainer' || method === 'RemoveContainer') noteEnded(run, ended);
  if (outcome!.state === 'CONTAINER_RUNNING') noteRunning(run, began, ended);
  if (outcome!.state !== 'CONTAINER_EXITED') return;
  noteEnded(run, ended);
  run.reportedAt = Math.min(run.reportedAt, ended);
  run.exitCode ??= outcome!.exitCode;
  // A container whose start failed has another code.
  if (run.exitCode === 0) run.startedAt = Math.min(run.startedAt, ended);
}

function noteRunning(run: Run, from: number, to: number): void {
  run.startedAt = Math.min(run.startedAt, to);
  run.runningAt = Math.max(run.runningAt, from);
}

function noteEnded(run: Run, at: number): void {
  run.endedAt = Math.min(run.endedAt, at);
}
