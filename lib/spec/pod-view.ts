import type { V1Pod } from '@kubernetes/client-node';
import { answersOf, callArrived, type CallFilter, callsOf, callSucceeded, type NthCall } from '../moments/calls.ts';
import { latestPod } from '../moments/explain.ts';
import { uidOnNode } from '../invariants/leftovers.ts';
import { inventoryShows } from '../moments/node-moments.ts';
import { conditionOf, podEvent, podGone, podMoment, podRunning } from '../moments/pod-moments.ts';
import { podEnded } from '../moments/reported.ts';
import { worded } from '../moments/wording.ts';
import type { EntryOf } from '../recording/entry.ts';
import type { Moment } from '../recording/moment.ts';
import { entriesOf } from '../recording/recording.ts';
import type { Scene } from '../node/scene.ts';
import { SCRATCH } from './workloads.ts';

/** What can be seen of an API pod or a static pod. A moment is timed from the pod's creation, unless `since` is given. */
export interface PodView {
  readonly name: string;
  running(since?: number): Moment;
  ready(since?: number): Moment;
  gone(since?: number): Moment;
  /** The API shows the pod so. `what` follows its name, as in `has Succeeded`. */
  shows(what: string, holds: (pod: V1Pod) => boolean, since?: number): Moment;
  /** It has a Kubernetes Event of this reason. `Evicted` is surer than its status, which from 1.27 may say only Succeeded. */
  event(reason: string, since?: number): Moment;
  /** The runtime runs no container of the pod, or none of this name, whatever the API shows. */
  stopped(since: number, container?: string): Moment;
  /** The API shows that its containers have ended, or no longer shows it. */
  ended(since: number): Moment;
  /** The kubelet has made a CRI call for it. This and the next three need `cri-faults`. */
  called(method: string, filter?: Partial<NthCall>): Moment;
  /** The runtime has answered OK to one. */
  answered(method: string, filter?: Partial<NthCall>): Moment;
  calls(method: string, filter?: CallFilter): EntryOf<'cri-begin'>[];
  answers(method: string, filter?: CallFilter): EntryOf<'cri'>[];
  /** Each state that the API has shown. */
  history(since?: number): EntryOf<'pod'>[];
  latest(): V1Pod | undefined;
  /** A file in its containers' `/scratch`, while the pod has volumes. These need `pod-files`. */
  readScratch(file: string): Promise<string | undefined>;
  writeScratch(file: string, text?: string): Promise<void>;
}

function containersEnded(pod: string, since: number, container?: string): Moment {
  const what = `${container ? `container ${container}` : 'every container'} of pod ${pod} has ended`;
  const ended = inventoryShows(what, since, ({ containers }) =>
    containers.every((each) => each.pod.name !== pod || each.name !== (container ?? each.name) || each.state !== 'running'),
  );
  return worded(
    { ...ended, pod },
    `${container ? `Container ${container}` : 'Every container'} of pod ${pod} had ended`,
    `${container ? `Container ${container}` : 'A container'} of pod ${pod} was still running`,
  );
}

export function podView({ node, recording: { entries } }: Scene, name: string, createdAt: number): PodView {
  const history = (since = 0): EntryOf<'pod'>[] =>
    entriesOf(entries, 'pod').filter(({ t, pod }) => t >= since && pod.metadata?.name === name);
  const shows: PodView['shows'] = (what, holds, since = createdAt) =>
    podMoment(name, what, since, (pod) => pod !== undefined && holds(pod));
  const scratchPath = (file: string): string =>
    `${node.paths.pods}/${uidOnNode(history().at(-1)!.pod)}/volumes/kubernetes.io~empty-dir/${SCRATCH}/${file}`;
  return {
    name,
    history,
    shows,
    running: (since = createdAt) => podRunning(name, since),
    ready: (since) => shows('is Ready', (pod) => conditionOf(pod, 'Ready') === 'True', since),
    gone: (since = createdAt) => podGone(name, since),
    event: (reason, since = createdAt) => podEvent(name, reason, since),
    stopped: (since, container) => containersEnded(name, since, container),
    ended: (since) => podEnded(name, since),
    called: (method, filter) => callArrived(name, method, { since: createdAt, ...filter }),
    answered: (method, filter) => callSucceeded(name, method, { since: createdAt, ...filter }),
    calls: (method, filter = {}) => callsOf(entries, name, method, filter),
    answers: (method, filter = {}) => answersOf(entries, name, method, filter),
    latest: () => latestPod(entries, name),
    readScratch: (file) => node.readFile(scratchPath(file)),
    writeScratch: (file, text = '') => node.writeFile(scratchPath(file), text),
  };
}
