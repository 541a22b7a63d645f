import type { History } from '../../recording/history/history.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { askedAt } from '../../recording/history/instances.ts';
import { entriesOf } from '../../recording/recording.ts';
import { type PodViolation, DOCS, inEachPod, type Invariant, SKEW } from './invariant.ts';

const VOLUME = /\/pods\/([^/]+)\/volumes\/kubernetes\.io~([^/]+)\/([^/]+)/;

export const volumesOutliveContainers: Invariant = {
  holds: 'A volume is mounted, with its content, for as long as a container of its pod runs',
  source: `${DOCS}/concepts/storage/volumes/#how-volumes-work`,
  excuses:
    "The files of an emptyDir, which are the containers' to remove. A file that a fault took, or an update may have. " +
    'A pod that went, or whose manifest went, before a new kubelet could read it. That is torn down at once',
  find: inEachPod((pod, history) => [...unmounted(pod, history), ...emptied(pod, history)]),
};

/** The violation, if the path is in a volume of the pod, and one of its containers ran from before this time until after it. */
function missed(pod: PodTrace, path: string, from: number, at: number, words: string): PodViolation[] {
  const [, uid, plugin, volume] = VOLUME.exec(path) ?? [];
  const instance = pod.instances.find(({ podUid, startedAt, runningAt }) => podUid === uid && startedAt < from && runningAt > at);
  const seen = `Volume ${volume} of pod ${pod.name} ${words} while container ${instance?.name} ran`;
  return instance && !pod.wasOrphaned(at) && !pod.wentBeforeKubelet(instance.podUid, at)
    ? [{ how: `a ${plugin} volume ${words} while a container ran`, at, seen }]
    : [];
}

function unmounted(pod: PodTrace, { inventories }: History): PodViolation[] {
  const uids = [...new Set(pod.instances.map(({ podUid }) => podUid))];
  const known = new Set<string>();
  return inventories.flatMap((entry) => {
    const mounts = entry.inventory.mounts.filter((path) => uids.some((uid) => path.includes(`/${uid}/volumes/`)));
    for (const path of mounts) known.add(path);
    return [...known]
      .filter((path) => !mounts.includes(path))
      .flatMap((path) => missed(pod, path, askedAt(entry), entry.t, 'was not mounted'));
  });
}

function emptied(pod: PodTrace, { entries }: History): PodViolation[] {
  const updates = [...entriesOf(entries, 'object'), ...pod.requests].filter(({ verb }) => verb === 'update');
  const known = new Set<string>();
  return entriesOf(entries, 'file').flatMap(({ t, path, found }) => {
    if (found && !path.includes('~empty-dir/')) known.add(path);
    const isExcused = pod.suffered(['lose-file'], t) || updates.some((update) => update.t < t);
    return found || !known.has(path) || isExcused ? [] : missed(pod, path, t - SKEW, t, 'lacked its content');
  });
}
