import type { V1Container } from '@kubernetes/client-node';
import { z } from 'zod';
import type { CriRule } from '../../recording/cri.ts';
import { type Call, named, succeeded } from '../../recording/history/calls.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import type { ScenarioPod } from './scenario-pod.ts';
import { manifestOf, neverStarts, type Shape } from './shapes.ts';
import { type Command, COMMANDS } from './workload.ts';

export const START_CALLS = ['RunPodSandbox', 'PullImage', 'CreateContainer', 'StartContainer'] as const;
export const STOP_CALLS = ['StopContainer', 'StopPodSandbox', 'RemoveContainer'] as const;
export const VOLUME_CALLS = ['NodeStageVolume', 'NodePublishVolume', 'NodeUnpublishVolume', 'NodeUnstageVolume'] as const;
/** The kubelet makes these for all pods in one loop, so to hold one would be a fault of the whole node. */
export const STATUS_CALLS = ['ContainerStatus', 'PodSandboxStatus'] as const;
const CHANGES = [...START_CALLS, ...STOP_CALLS, ...VOLUME_CALLS, 'UpdateContainerResources'] as const;
const FOLLOWED = ['RunPodSandbox', 'StartContainer', 'StopContainer', 'StopPodSandbox'] as const;
const EXECS = Object.keys(COMMANDS) as Command[];
/** A later repeat of a call is no new step. */
const MAX_NTH = 3;

/** An event in a pod's life: a call of the kubelet's, or `settled`, when it has done all that was last asked of it. */
export const stepSchema = z.strictObject({
  event: z.enum([...CHANGES, ...STATUS_CALLS, ...EXECS, 'settled']),
  container: z.string().optional(),
  /** For a status call: the first that follows a call of this method. */
  after: z.enum(FOLLOWED).optional(),
  /** The default is the first. */
  nth: z.int().min(2).max(10).optional(),
});

export type Step = z.infer<typeof stepSchema>;

export function isAmong({ event }: Step, events: readonly string[]): boolean {
  return events.includes(event);
}

export function stepName({ event, container, after, nth }: Step): string {
  return [event, container && `of ${container}`, after && `after ${after}`, nth && `no. ${nth}`].filter(Boolean).join(' ');
}

/** The name that it shares with the like steps of other pods. */
export function stepKind({ container, nth, ...step }: Step): string {
  return `${stepName({ ...step, container: container?.replace('second-', '') })}${nth ? ', again' : ''}`;
}

/** The calls that make up the step, as a rule of the proxy's matches them. */
export function selectorOf({ event, container, after, nth = 1 }: Step, scenarioPod: ScenarioPod): Omit<CriRule, 'id' | 'action'> {
  const own = isAmong({ event }, VOLUME_CALLS) ? { volume: scenarioPod.volumeHandle } : { pod: scenarioPod.name };
  const what = isAmong({ event }, EXECS) ? { methods: ['ExecSync'], script: COMMANDS[event as Command] } : { methods: [event] };
  return { ...own, ...what, container, after, skip: nth - 1 };
}

function eventOf({ method, command }: Call): Step['event'] | undefined {
  if (method === 'ExecSync') return EXECS.find((name) => COMMANDS[name] === command?.at(-1));
  return CHANGES.find((name) => name === method);
}

/** The kubelet tidies up after a pod that has stopped in its own time, so such a call may not come again in the next playing. */
function isHousework(pod: PodTrace, { method, began, sandboxId }: Call): boolean {
  const stoppedAt = named(pod.criCalls, 'StopPodSandbox').find((call) => call.sandboxId === sandboxId && succeeded(call))?.ended;
  return (method === 'RemoveContainer' || method === 'StopPodSandbox') && began > (stoppedAt ?? Infinity);
}

/** The steps that a pod went through, in order, with their times. `settledAt` has the times at which it was settled and wanted. */
export function stepsOf(pod: PodTrace, settledAt: number[]): { step: Step; at: number }[] {
  const counts = new Map<string, number>();
  const numbered = (step: Step, at: number, most = MAX_NTH): { step: Step; at: number }[] => {
    const nth = (counts.get(stepName(step)) ?? 0) + 1;
    counts.set(stepName(step), nth);
    return nth > most ? [] : [{ step: nth > 1 ? { ...step, nth } : step, at }];
  };
  const calls = pod.criCalls
    .filter((call) => !isHousework(pod, call))
    .flatMap((call) => {
      const [event, after] = [eventOf(call), FOLLOWED.find((name) => name === call.method)];
      if (!event) return [];
      const step = { event, ...(call.container && { container: call.container }) };
      const reads = STATUS_CALLS.filter((method) =>
        pod.criCalls.some((each) => each.method === method && each.began > call.began),
      );
      return [
        ...numbered(step, call.began, event.endsWith('Probe') ? 1 : MAX_NTH),
        ...(after ? reads.flatMap((read) => numbered({ event: read, after }, call.began, 1)) : []),
      ];
    });
  return [...calls, ...settledAt.flatMap((at) => numbered({ event: 'settled' }, at))].sort((a, b) => a.at - b.at);
}

/** The steps that a pod is sure to go through, in order, so that a fault can be placed before the pod has ever been played. */
export function sureSteps({ shape, script }: { shape: Shape; script: string[] }): Step[] {
  if (neverStarts(shape)) return shape.includes('missing-volume') ? [] : [{ event: 'settled' }];
  const { initContainers = [], containers } = manifestOf('any', shape).spec!;
  const of = ({ name }: V1Container, ...events: (Step['event'] | false | undefined)[]): Step[] =>
    events.flatMap((event) => (event ? { event, container: name } : []));
  const ofVolume = (...events: Step['event'][]): Step[] =>
    shape.includes('csi-volume') ? events.map((event) => ({ event })) : [];
  const start: Step[] = [
    ...ofVolume('NodeStageVolume', 'NodePublishVolume'),
    { event: 'RunPodSandbox' },
    ...(shape.includes('pulled-image') ? [{ event: 'PullImage' } as const] : []),
    ...[...initContainers, ...containers].flatMap((each) =>
      of(
        each,
        'CreateContainer',
        'StartContainer',
        each.lifecycle?.postStart?.exec && 'postStart',
        each.startupProbe?.exec && 'startupProbe',
      ),
    ),
    { event: 'settled' },
  ];
  if (script.length > 0) return start;
  const lasting = [...containers, ...initContainers.filter(({ restartPolicy }) => restartPolicy).toReversed()];
  return [
    ...start,
    ...lasting.flatMap((each) => of(each, each.lifecycle?.preStop?.exec && 'preStop', 'StopContainer')),
    { event: 'StopPodSandbox' },
    ...ofVolume('NodeUnpublishVolume', 'NodeUnstageVolume'),
  ];
}
