// How long the agent took over each part of a pod's life. Two sides that play the same pod are compared by these.
import { min, pairs } from 'd3-array';
import { type Call, named, succeeded } from '../../recording/history/calls.ts';
import { passed, runsOf } from '../../recording/history/handlers.ts';
import type { History } from '../../recording/history/history.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { isTerminal, statusOf } from '../../recording/moments/pod-moments.ts';
import { entriesOf } from '../../recording/recording.ts';

export const TIMED = ['start', 'readiness', 'restart', 'deletion', 'recovery'] as const;
export type Timed = (typeof TIMED)[number];

/** The milliseconds of each step, which add up to the whole. */
export type Steps = Record<string, number>;
export type Times = Partial<Record<Timed, Steps>>;

/** After this, a probe's own period would hide the kubelet's part. */
const FREQUENT_PROBE_SECONDS = 2;

export function timesOf(pod: PodTrace, history: History, until: number): Times {
  const stepsOf = (from: number | undefined, milestones: Record<string, number | undefined>): Steps | undefined => {
    const times = [from ?? Infinity, ...Object.values(milestones).map((at) => at ?? Infinity)];
    if (times.some((at) => at > until)) return undefined;
    return Object.fromEntries(pairs(times).map(([a, b], index) => [Object.keys(milestones)[index]!, Math.round(b - a)]));
  };
  const first = (method: string, since = 0): Call | undefined =>
    named(pod.criCalls, method).find((call) => call.began >= since && succeeded(call));
  const shownAt = (call?: Call): number =>
    pod.shownAt((shown) => statusOf(shown, call?.container ?? '')?.containerID?.endsWith(call!.containerId!) ?? false);

  // The kubelet reads manifests every 20 s, and a fault may hold up anything.
  const isFree = (from: number, to: number): boolean =>
    !pod.isStatic && pod.faults.every((fault) => fault.kind === 'kill-container' || fault.to < from || fault.from > to);
  const timed = (from: number | undefined, milestones: Record<string, number | undefined>): Steps | undefined =>
    isFree(from ?? 0, Object.values(milestones).at(-1) ?? 0) ? stepsOf(from, milestones) : undefined;

  const [sandbox, started] = [first('RunPodSandbox'), first('StartContainer')];
  const crashed = pod.instances.find((each) => pod.instancesOf(each.name).length > 1);
  const restarted = crashed && named(pod.instancesOf(crashed.name)[1]!.calls, 'StartContainer')[0];
  const killedAt = pod.faults.find(({ kind }) => kind === 'kill-container')?.from;
  const probed = pod.instances.find((each) => runsOf(pod, each, 'readinessProbe')?.some(passed));
  const [stop, teardown] = [first('StopContainer', pod.deletedAt), first('StopPodSandbox', pod.deletedAt)];
  return {
    start: timed(pod.requests[0]?.t, {
      'until the kubelet asks for the sandbox': sandbox?.began,
      'while the runtime makes the sandbox': sandbox?.ended,
      'until the first container has started': started?.ended,
      'until the API shows that': shownAt(started),
    }),
    readiness:
      probed &&
      timed(probed.startedAt, {
        'until its readiness probe has passed': runsOf(pod, probed, 'readinessProbe')!.find(passed)!.ended,
        'until the API shows that': pod.shownAt((shown) => statusOf(shown, probed.name)?.ready ?? false),
      }),
    restart: timed(killedAt ?? crashed?.reportedAt, {
      'until the kubelet hears of the exit': crashed?.reportedAt,
      'until the kubelet asks for the next start': restarted?.began,
      'while the runtime starts it': restarted?.ended,
      'until the API shows that': shownAt(restarted),
    }),
    deletion: timed(pod.deletedAt, {
      'until the kubelet stops a container': stop?.began,
      'until it stops the sandbox': teardown?.began,
      'while the runtime stops the sandbox': teardown?.ended,
      'until the API shows the end': pod.states[0]!.pod.metadata?.finalizers ? pod.shownAt(isTerminal) : pod.goneAt,
    }),
    recovery: stepsOf(...recoveryOf(pod, history)),
  };
}

/** From the first restart of the kubelet to its first work for a pod that had some waiting. */
function recoveryOf(pod: PodTrace, { entries }: History): [number, Record<string, number | undefined>] {
  const [downAt, upAt] = [
    entriesOf(entries, 'exit').find(({ service }) => service === 'kubelet')?.t ?? Infinity,
    pod.kubeletRestartedAt,
  ];
  const probes = pod.instances
    .filter(
      (each) =>
        each.startedAt < downAt && (pod.containerOf(each)?.readinessProbe?.periodSeconds ?? Infinity) <= FREQUENT_PROBE_SECONDS,
    )
    .flatMap((each) => runsOf(pod, each, 'readinessProbe') ?? []);
  const stops = pod.deletedAt > downAt && pod.deletedAt < upAt ? named(pod.criCalls, 'StopContainer') : [];
  const firstOf = (calls: Call[]): number | undefined => min(calls, ({ began }) => (began > upAt ? began : undefined));
  return [
    upAt,
    {
      "until the kubelet looks at the pod's containers": firstOf(pod.criCalls),
      // A probe waits for its period, which hides part of a delay. A stop does not.
      ...(stops.length > 0
        ? { 'until it stops those that were deleted': firstOf(stops) }
        : { 'until it probes them': firstOf(probes) }),
    },
  ];
}
