import type { V1Pod } from '@kubernetes/client-node';
import { answersOf, callArrived, type CallFilter, callsOf, callSucceeded, type NthCall } from '../recording/moments/calls.ts';
import { explainPod, latestPod } from '../recording/explain.ts';
import { fileShows, inventoryShows } from '../recording/moments/node-moments.ts';
import {
  conditionOf,
  isSettled,
  isTerminal,
  podEnded,
  podEvent,
  podGone,
  podMoment,
  podRunning,
  uidOnNode,
} from '../recording/moments/pod-moments.ts';
import { worded } from '../recording/moments/wording.ts';
import type { EntryOf } from '../recording/entry.ts';
import type { Moment } from '../recording/moments/moment.ts';
import { entriesOf } from '../recording/recording.ts';
import type { Testbed } from '../node/testbed.ts';
import { given } from './waiting.ts';
import { SCRATCH } from './workloads.ts';

const REJECTED = /^(NodeAffinity|MatchNodeSelector|OutOf|UnexpectedAdmissionError)/;
const POD_LOGS = '/var/log/pods';

/** What can be seen of an API pod or a static pod. A moment is timed from the pod's creation, unless `since` is given. */
export interface PodView {
  readonly name: string;
  running(since?: number): Moment;
  ready(since?: number): Moment;
  gone(since?: number): Moment;
  /** It runs, has ended, or has a container that the kubelet could not make. A check of which it was then needs no deadline. */
  settled(since?: number): Moment;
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
  /** A sentence for each sign that the kubelet has rejected, ended or stopped it. */
  harm(): string[];
  /** Which of Succeeded and Failed the API has shown, in order. */
  terminalPhases(): string[];
  /** Its folder on the node. These need `pod-files`. */
  folder(): string;
  /** The folder of a volume, whose `plugin` is such as `configmap` or `downward-api`. */
  volumeFolder(plugin: string, volume: string): string;
  /** The folder of a container's logs. */
  logFolder(container?: string): string;
  /** The end of a container's log matches. The default is the first run of `app`. */
  logs(pattern: RegExp, filter?: { container?: string; run?: number; since?: number }): Moment;
  /** Waits until a container has written a whole line to this file in `/scratch`, and gives its text. */
  awaitScratch(file: string): Promise<string>;
  /** The file in `/scratch` exists, and matches. */
  scratchShows(file: string, pattern: RegExp, since?: number): Moment;
  /** A file in its containers' `/scratch`, while the pod has volumes. */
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

export function podView(testbed: Testbed, name: string, createdAt: number): PodView {
  const {
    node,
    recording: { entries },
  } = testbed;
  const history = (since = 0): EntryOf<'pod'>[] =>
    entriesOf(entries, 'pod').filter(({ t, pod }) => t >= since && pod.metadata?.name === name);
  const shows: PodView['shows'] = (what, holds, since = createdAt) =>
    podMoment(name, what, since, (pod) => pod !== undefined && holds(pod));
  const shown = (): V1Pod => {
    const last = history().at(-1);
    if (!last) throw new Error(`The API has not shown pod ${name} yet, so its folders are not known. Wait until it runs.`);
    return last.pod;
  };
  const folder = (): string => `${node.paths.pods}/${uidOnNode(shown())}`;
  const volumeFolder = (plugin: string, volume: string): string => `${folder()}/volumes/kubernetes.io~${plugin}/${volume}`;
  const scratchPath = (file: string): string => `${volumeFolder('empty-dir', SCRATCH)}/${file}`;
  const logFolder = (container = 'app'): string =>
    `${POD_LOGS}/${shown().metadata!.namespace}_${name}_${uidOnNode(shown())}/${container}`;
  const textShows = (path: string, subject: string, pattern: RegExp, since: number): Moment => {
    const matches = fileShows(
      path,
      `${subject} of pod ${name} matches ${pattern}`,
      since,
      (found) => found?.tail !== undefined && pattern.test(found.tail),
    );
    const [came, missing] = ['matched', 'did not match'].map((verb) => `The ${subject} of pod ${name} ${verb} ${pattern}`);
    return worded({ ...matches, pod: name, explain: (all) => explainPod(all, name, since) }, came!, missing!);
  };
  const scratchShows: PodView['scratchShows'] = (file, pattern, since = createdAt) =>
    textShows(scratchPath(file), `file /${SCRATCH}/${file}`, pattern, since);
  return {
    name,
    history,
    shows,
    running: (since = createdAt) => podRunning(name, since),
    ready: (since) => shows('is Ready', (pod) => conditionOf(pod, 'Ready') === 'True', since),
    settled: (since) => shows('runs or has met an error', isSettled, since),
    gone: (since = createdAt) => podGone(name, since),
    event: (reason, since = createdAt) => podEvent(name, reason, since),
    stopped: (since, container) => containersEnded(name, since, container),
    ended: (since) => podEnded(name, since),
    called: (method, filter) => callArrived(name, method, { since: createdAt, ...filter }),
    answered: (method, filter) => callSucceeded(name, method, { since: createdAt, ...filter }),
    calls: (method, filter = {}) => callsOf(entries, name, method, filter),
    answers: (method, filter = {}) => answersOf(entries, name, method, filter),
    latest: () => latestPod(entries, name),
    harm() {
      const rejection = entriesOf(entries, 'event').find(({ object, reason }) => object === name && REJECTED.test(reason));
      return [
        ...(rejection ? [`The kubelet rejected pod ${name}: ${rejection.message}`] : []),
        ...(history().some(({ pod }) => isTerminal(pod)) ? [`Pod ${name} was shown as ended`] : []),
        ...(callsOf(entries, name, 'StopContainer', {}).length > 0 ? [`The kubelet stopped a container of pod ${name}`] : []),
      ];
    },
    terminalPhases: () => [...new Set(history().flatMap(({ pod }) => (isTerminal(pod) ? pod.status!.phase! : [])))],
    folder,
    volumeFolder,
    logFolder,
    logs: (pattern, { container = 'app', run = 0, since = createdAt } = {}) =>
      textShows(`${logFolder(container)}/${run}.log`, `log of container ${container}`, pattern, since),
    scratchShows,
    async awaitScratch(file) {
      await given(testbed, scratchShows(file, /\n$/));
      return (await node.readFile(scratchPath(file)))!.trim();
    },
    readScratch: (file) => node.readFile(scratchPath(file)),
    writeScratch: (file, text = '') => node.writeFile(scratchPath(file), text),
  };
}
