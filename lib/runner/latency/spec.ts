import { expect } from 'chai';
import pLimit from 'p-limit';
import type { Deadline } from '../../judge/checks/deadline.ts';
import type { Timing } from '../../judge/checks/latency.ts';
import { CONTAINER_GC, RELIST, RUNTIME_CACHE } from '../../recording/periods.ts';
import type { Fault } from '../../faults/fault.ts';
import type { Entry } from '../../recording/entry.ts';
import { type Moment, timeOf } from '../../recording/moments/moment.ts';
import { endOf, entriesOf } from '../../recording/recording.ts';
import type { SpecContext } from '../../spec/context.ts';
import { type Workload, WORKLOADS } from './workloads.ts';
import type { Pod } from '../../spec/pods.ts';
import type { Spec } from '../../spec/spec.ts';
import type { Timings } from '../../judge/verdict/latency.ts';

/** Before 1.27 a kubelet makes five API requests a second, and a pod takes up to ten. */
const PATIENCE_PER_POD_MS = 2000;

export interface Load {
  workload: Workload;
  pods: number;
  concurrency: number;
}

/** The spec of one round, and what it has timed so far, which is there also when the round was cut short. */
export function latencyRound(load: Load, fault?: Fault): { spec: Spec; timings: () => Timings } {
  const { workload, pods: count, concurrency } = load;
  const patience: Deadline = {
    ms: 2 * CONTAINER_GC + concurrency * PATIENCE_PER_POD_MS,
    why: 'two garbage collections, and 2 s for each pod under way',
  };
  const watched = { start: new Map<string, Moment>(), deletion: new Map<string, Moment>() };
  let recorded: readonly Entry[] = [];

  const body = async (context: SpecContext): Promise<void> => {
    const { pods, faults, entries, letPass, untilGcIsAtLeast, check } = context;
    recorded = entries;
    const created: Pod[] = [];
    const names = Array.from({ length: count }, (_, index) => `${workload.toLowerCase()}-${index + 1}`);
    await inTurns(context, names, concurrency, patience, async (name) => {
      const pod = await pods.create(WORKLOADS[workload].pod(name));
      created.push(pod);
      watched.start.set(name, pod.running());
      return pod.running();
    });
    if (!(await check('all-started', () => expect([...watched.start.values()]).to.happenWithin(patience)))) return;

    await letPass(RUNTIME_CACHE);
    // Otherwise a lucky pass would hide a wait for it, and the rounds of such an agent would differ too much to compare.
    await untilGcIsAtLeast(CONTAINER_GC / 2);
    if (fault) await faults.apply(fault);
    await inTurns(context, created, concurrency, patience, async (pod) => {
      const { gone } = await pod.delete();
      watched.deletion.set(pod.name, gone);
      return gone;
    });
    await check('all-deleted', () => expect([...watched.deletion.values()]).to.happenWithin(patience));
  };

  return {
    spec: {
      id: `latency-${workload.toLowerCase()}`,
      title: 'Pods start and are deleted in good time',
      story:
        `Each round starts and then deletes pods that ${WORKLOADS[workload].description}: ${count} in all, ${concurrency} at a ` +
        'time. A start is timed from the request until the API shows the pod running, and a deletion until the pod is gone.',
      symptom: 'Pods stay Pending or Terminating for long, and rollouts and drains crawl.',
      upstream: '',
      remedy: 'See in the report which phase took the time. podproof run termination looks for the known causes.',
      tags: [],
      needs: WORKLOADS[workload].needs ?? [],
      checks: { 'all-started': 'Every pod runs', 'all-deleted': 'Every pod is gone' },
      timesLoad: true,
      body,
    },
    timings: () => ({ start: timingsOf(watched.start, recorded), deletion: timingsOf(watched.deletion, recorded) }),
  };
}

/** Makes a request for each item, with only so many of their moments outstanding. */
async function inTurns<Item>(
  { given, letPass }: SpecContext,
  items: Item[],
  concurrency: number,
  patience: Deadline,
  request: (item: Item) => Promise<Moment>,
): Promise<void> {
  // Once a pod is stuck the rest go together, or each would wait out its patience in turn. The check that follows tells of it.
  let stuck = false;
  const play = async (item: Item, index: number): Promise<void> => {
    // Requests made together would all meet the same phase of the kubelet's relist: all quick or all slow, and all or none in a race.
    if (index < concurrency) await letPass((index * RELIST) / concurrency);
    const moment = await request(item);
    if (!stuck) await given(moment, patience.ms).catch(() => (stuck = true));
  };
  const limit = pLimit(concurrency);
  await Promise.all(items.map((item, index) => limit(play, item, index)));
}

function timingsOf(moments: Map<string, Moment>, entries: readonly Entry[]): Timing[] {
  const load = entriesOf(entries, 'load');
  return [...moments].map(([pod, moment]) => {
    const { since } = moment;
    const at = timeOf(moment, entries);
    return { pod, since, load, ms: Math.max(0, Math.round((at ?? endOf(entries)) - since)), atLeast: at === undefined };
  });
}
