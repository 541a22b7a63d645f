import { AT_ONCE, UNTIL_RETRIED, UNTIL_SHOWN } from '../checks/usual-deadlines.ts';
import { type Call, named } from '../../recording/history/calls.ts';
import type { History } from '../../recording/history/history.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { failed, passed, type ProbeName, runsOf } from '../../recording/history/handlers.ts';
import type { Instance } from '../../recording/history/instances.ts';
import type { Span } from '../../recording/history/spans.ts';
import { statusOf } from '../../recording/moments/pod-moments.ts';
import { capitalised, dueIn, inEachPod, type Invariant, inWords, LIFECYCLE, wasEvicted } from './invariant.ts';

const PROBES: ProbeName[] = ['startupProbe', 'readinessProbe', 'livenessProbe'];

export const probesAreHeeded: Invariant = {
  holds: 'A probe goes on running and ends at its timeout, and one that keeps failing makes its container unready or restarts it',
  source: `${LIFECYCLE}#probe-outcome`,
  excuses:
    'A network probe that is not answered by a server that podproof made. Liveness and startup probes of a pod that is being stopped',
  find: inEachPod((pod, history) =>
    pod.instances.flatMap((instance) =>
      PROBES.flatMap((name) =>
        pod.quiet.flatMap((span) => {
          const found = instance.askedAt < span.to && neglect(pod, instance, name, span, history);
          if (!found) return [];
          const [words, at] = found;
          return { how: `a container ${words}`, at, late: true, seen: `${capitalised(inWords(pod, instance.name))} ${words}` };
        }),
      ),
    ),
  ),
};

function neglect(
  pod: PodTrace,
  instance: Instance,
  name: ProbeName,
  span: Span,
  history: History,
): [words: string, at: number] | undefined {
  const container = pod.containerOf(instance);
  const all = runsOf(pod, instance, name);
  if (!all) return undefined;
  const { failureThreshold = 3, periodSeconds = 10, timeoutSeconds = 1 } = container![name]!;
  const calls = all.filter(({ began }) => began >= span.from && began < span.to);
  /** When this long after `from` had passed with the container still running. */
  const dueAfter = (from: number, ms: number, to = span.to): number | undefined => {
    const due = dueIn({ from, to: Math.min(to, span.to, instance.runningAt) }, { ms }, history);
    return due < Infinity ? due : undefined;
  };

  for (const { began, ended } of calls) {
    const due = dueAfter(began, timeoutSeconds * 1000 + AT_ONCE.ms, ended);
    if (due) return [`had a ${name} that outlasted its timeout`, due];
  }
  const failingSince = thresholdReachedAt(calls, failureThreshold);
  const mendedAt = calls.find((call) => call.ended > failingSince && passed(call))?.ended;
  if (name !== 'readinessProbe') {
    const due = dueAfter(failingSince, UNTIL_RETRIED.ms, mendedAt);
    const isLeft = due && pod.unwantedAt > due && !wasEvicted(pod, due) && !isBeingStopped(pod, instance, due);
    return isLeft ? [`was not restarted though its ${name} kept failing`, due] : undefined;
  }
  const due = dueAfter(failingSince, UNTIL_SHOWN.ms, mendedAt);
  if (due && statusOf(pod.stateAt(due), instance.name)?.ready)
    return ['stayed ready though its readinessProbe kept failing', due];
  const lastAt = Math.max(span.from, all.findLast(({ began }) => began < span.to)?.ended ?? Infinity);
  const overdue = dueAfter(lastAt, periodSeconds * 1000 + UNTIL_SHOWN.ms);
  return overdue && statusOf(pod.stateAt(overdue), instance.name)?.ready
    ? ['stayed ready and was no longer probed', overdue]
    : undefined;
}

function thresholdReachedAt(calls: Call[], threshold: number): number {
  let inARow = 0;
  return calls.find((call) => (inARow = failed(call) ? inARow + 1 : 0) >= threshold)?.ended ?? Infinity;
}

function isBeingStopped(pod: PodTrace, instance: Instance, by: number): boolean {
  const hook = pod.containerOf(instance)?.lifecycle?.preStop;
  const signs = [...named(instance.calls, 'StopContainer'), ...(runsOf(pod, instance, 'preStop') ?? [])];
  return (hook !== undefined && !hook.exec) || signs.some(({ began }) => began < by);
}
