import { pairs } from 'd3-array';
import { named } from '../../recording/history/calls.ts';
import { RELIST } from '../../recording/periods.ts';
import type { History } from '../../recording/history/history.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { FINAL_POD } from '../../recording/end-checks.ts';
import { conditionOf } from '../../recording/moments/pod-moments.ts';
import { type Facts, factsOf } from './facts.ts';
import { type Times, timesOf } from './times.ts';

/** What one side did with one pod. */
export interface PodAccount {
  /** The same on both sides. */
  key: string;
  name: string;
  /** Absent where a fault or a race makes them a matter of chance. */
  facts?: Facts;
  times: Times;
  /** From its creation, and from its deletion. */
  readyMs?: number;
  goneMs?: number;
}

/** A pod comes through these as it was. */
const PLAIN_FAULTS = ['kill-service', 'stop-service', 'kill-container'];

/** Of the pods that the spec made itself. `until` is when it ended. */
export function accountsOf(history: History, until: number, faultsArePlain: boolean): PodAccount[] {
  const isPlain = (pod: PodTrace): boolean => pod.faults.every(({ kind }) => faultsArePlain && PLAIN_FAULTS.includes(kind));
  return history.pods
    .filter((pod) => pod.requests.length > 0 && pod.name !== FINAL_POD)
    .map((pod) => ({
      // A mirror pod has its node's name, and the two sides' nodes may differ in that.
      key: pod.isStatic ? pod.name.slice(0, -`-${pod.spec.nodeName}`.length) : pod.name,
      name: pod.name,
      facts: isPlain(pod) && !metCollection(pod) ? factsOf(pod, history, until) : undefined,
      times: timesOf(pod, history, until),
      readyMs: between(
        pod.requests[0]!.t,
        pod.shownAt((shown) => conditionOf(shown, 'Ready') === 'True'),
      ),
      goneMs: between(pod.deletedAt, pod.goneAt),
    }));
}

/** Whether a container's last run was collected while the next was starting, which is the race of restart-loses-last-run. */
function metCollection(pod: PodTrace): boolean {
  return pod.containers.some(({ name }) =>
    pairs(pod.instancesOf(name)).some(([last, next]) =>
      named(last.calls, 'RemoveContainer').some(
        ({ began }) => began > (next.calls[0]?.began ?? Infinity) && began < next.startedAt + RELIST && next.startedAt < Infinity,
      ),
    ),
  );
}

function between(from: number, to: number): number | undefined {
  return Number.isFinite(to - from) ? Math.round(to - from) : undefined;
}
