import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import type { Entry } from '../entry.ts';
import { firstEntry, type Moment } from './moment.ts';
import { explainPod, latestPod, stateOf, troublesOf } from '../explain.ts';
import { worded } from './wording.ts';

/** `holds` gets the pod after each change, or undefined once it is gone. */
export function podMoment(name: string, what: string, since: number, holds: (pod: V1Pod | undefined) => boolean): Moment {
  return {
    what: `pod ${name} ${what}`,
    since,
    pod: name,
    track: () => (entry) =>
      entry.kind === 'pod' && entry.pod.metadata?.name === name
        ? holds(entry.event === 'DELETED' ? undefined : entry.pod)
        : undefined,
    explain: (entries) => explainPod(entries, name, since),
  };
}

export function podGone(name: string, since: number): Moment {
  const gone = podMoment(name, 'is gone', since, (pod) => pod === undefined);
  return worded({ ...gone, explain: (entries) => troublesOf(entries, name, since) }, `Pod ${name} was gone`, (entries) => {
    const pod = latestPod(entries, name);
    return pod ? `Pod ${name} was still ${stateOf(pod)}` : `Pod ${name} had not been seen in the API`;
  });
}

export function podTerminating(name: string, since: number): Moment {
  return podMoment(name, 'is terminating', since, (pod) => Boolean(pod?.metadata?.deletionTimestamp));
}

/** The API shows all its containers running, and none of them is among `formerIds`. */
export function podRunning(name: string, since: number, formerIds: string[] = []): Moment {
  const runsAnew = ({ state, containerID }: V1ContainerStatus): boolean =>
    Boolean(state?.running) && !formerIds.includes(containerID ?? '');
  const running = podMoment(
    name,
    'runs',
    since,
    (pod) => pod?.status?.phase === 'Running' && (pod.status.containerStatuses?.every(runsAnew) ?? false),
  );
  if (formerIds.length === 0) return running;
  return worded(running, `Pod ${name} showed a new container running`, `Pod ${name} showed no new container running`);
}

export function conditionOf(pod: V1Pod | undefined, type: string): string | undefined {
  return pod?.status?.conditions?.find((condition) => condition.type === type)?.status;
}

/** Of an app container, an init container or a sidecar. */
export function statusOf(pod: V1Pod | undefined, container: string): V1ContainerStatus | undefined {
  const { initContainerStatuses = [], containerStatuses = [] } = pod?.status ?? {};
  return [...initContainerStatuses, ...containerStatuses].find(({ name }) => name === container);
}

export function isTerminal({ status }: V1Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

/** A Kubernetes Event about the pod, such as `Killing`. */
export function podEvent(name: string, reason: string, since: number): Moment {
  const matches = (entry: Entry): boolean => entry.kind === 'event' && entry.object === name && entry.reason === reason;
  const event: Moment = {
    ...firstEntry(`pod ${name} has the event ${reason}`, since, matches),
    pod: name,
    explain: (entries) => explainPod(entries, name, since),
  };
  return worded(event, `Pod ${name} got the event ${reason}`, `Pod ${name} had no ${reason} event`);
}

/** The pod that an entry is about. An Event's object may be something else, such as the node. */
export function podNameOf(entry: Entry): string | undefined {
  if (entry.kind === 'pod') return entry.pod.metadata?.name;
  if (entry.kind === 'request') return entry.pod;
  if (entry.kind === 'event') return entry.object;
  return entry.kind === 'cri' || entry.kind === 'cri-begin' ? entry.call.pod?.name : undefined;
}

/** Whether the status shows each app container as having run, and none as running. */
export function appsHaveExited({ status }: V1Pod): boolean {
  const apps = status?.containerStatuses ?? [];
  return apps.length > 0 && apps.every(({ state, lastState }) => !state?.running && (state?.terminated ?? lastState?.terminated));
}

/** Whether the status shows the container running after at least so many restarts. */
export function runsAgain(pod: V1Pod, container = 'app', restarts = 1): boolean {
  const { restartCount = 0, state } = statusOf(pod, container) ?? {};
  return restartCount >= restarts && Boolean(state?.running);
}

export function isSettled(pod: V1Pod): boolean {
  const states = (pod.status?.containerStatuses ?? []).map(({ state }) => state);
  return isTerminal(pod) || states.some((state) => state?.running ?? /Err/.test(state?.waiting?.reason ?? ''));
}

/** For a spec that may have only the API, where a container's end shows later than it happens. */
export function podEnded(name: string, since: number): Moment {
  const ended = podMoment(name, 'has ended', since, (pod) => pod === undefined || isTerminal(pod) || appsHaveExited(pod));
  return worded(ended, `The API showed pod ${name} as ended`, `The API did not show pod ${name} as ended`);
}

/** The UID that the node knows a pod by. A mirror pod has another of its own. */
export function uidOnNode({ metadata }: V1Pod): string {
  return metadata?.annotations?.['kubernetes.io/config.mirror'] ?? metadata?.uid ?? '';
}

export function replicasRunning(name: string, count: number, isReplica: (pod: V1Pod) => boolean, since: number): Moment {
  const allRun: Moment = {
    what: `${count} pods of ${name} run`,
    since,
    track() {
      const running = new Set<string | undefined>();
      return (entry) => {
        if (entry.kind !== 'pod' || !isReplica(entry.pod)) return undefined;
        if (entry.event !== 'DELETED' && entry.pod.status?.phase === 'Running') running.add(entry.pod.metadata?.uid);
        else running.delete(entry.pod.metadata?.uid);
        return running.size >= count;
      };
    },
  };
  return worded(allRun, `Every pod of ${name} was running`, `Not every pod of ${name} was running`);
}
