import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { type CaseContext, cases, container, expect, type Fixture, nodeCondition, type Pod, podOf } from '../../lib/index.ts';
import { MEMORY_PRESSURE, SOFT_GRACE_SECONDS } from './nodes.ts';
import { FAILS_WHEN_TOLD } from './scripts.ts';
import { EVICTION } from './sources.ts';
import { admitted, after, calledAt, ended, eventsOf, priorityClass, read, UNTIL_PRESSURE } from './steps.ts';

const EVICTIONS = after(SOFT_GRACE_SECONDS + 40, 'grace and evictions');

/** In the order of their eviction, which is not that of their names. Each holds so many MiB in its emptyDir, which is in memory. */
const victims: Fixture<Pod[]> = async (t) => {
  const start = async (name: string, holds: number, memory: string, priorityClassName?: string): Promise<Pod> => {
    const script = `dd if=/dev/zero of=/scratch/ballast bs=1M count=${holds}; echo > /scratch/full; ${FAILS_WHEN_TOLD}`;
    const containers = [container('app', script, { resources: { requests: { memory } } })];
    const pod = await t.create(podOf(name, { priorityClassName, containers }));
    await read(t, pod, 'full');
    return pod;
  };
  const important = await priorityClass(t, 'important', 100);
  const [within, justOver, preferred, wayOver] = await Promise.all([
    start('modest', 1, '64Mi'),
    start('just-over', 40, '32Mi'),
    start('preferred', 48, '4Mi', important),
    start('way-over', 24, '4Mi'),
  ]);
  return [wayOver, justOver, preferred, within];
};

/** Gives what the steps give, once the node reports the pressure. */
async function underPressure<Seen>(t: CaseContext, steps: (pods: Pod[], since: number) => Promise<Seen>): Promise<Seen> {
  const pods = await t.use(victims);
  let seen: Seen;
  await t.during(async () => {
    const since = t.entries.findLast((entry) => entry.kind === 'start' && entry.service === 'kubelet')!.t;
    await t.until(nodeCondition('MemoryPressure', 'True', since), UNTIL_PRESSURE);
    seen = await steps(pods, since);
  });
  return seen!;
}

/** Whether the node takes a pod that ends at once, and so is never a victim. */
async function takes(t: CaseContext, name: string, more: Partial<V1Container>, spec: Partial<V1PodSpec> = {}): Promise<boolean> {
  const pod = await t.create(podOf(name, { restartPolicy: 'Never', containers: [container('app', 'true', more)], ...spec }));
  return !(await admitted(t, pod)).status!.message?.includes('MemoryPressure');
}

export default cases(
  { node: MEMORY_PRESSURE, source: EVICTION },
  {
    'soft-eviction-waits': {
      promise: 'No pod is evicted until a soft threshold has been past for its grace period',
      kills: 'soft-is-hard',
      steps: (t) =>
        underPressure(t, async (pods, since) => {
          await t.until(pods[0]!.called('StopContainer'), EVICTIONS);
          expect(Math.min(...pods.map((pod) => calledAt(pod, 'StopContainer'))) - since, 'ms').to.be.above(
            SOFT_GRACE_SECONDS * 1000,
          );
        }),
    },
    'soft-eviction-gives-grace': {
      promise: 'A pod that is evicted for a soft threshold has evictionMaxPodGracePeriod to stop, if its own is longer',
      kills: 'soft-eviction-is-abrupt',
      steps: (t) =>
        underPressure(t, async ([first]) => {
          await t.until(first!.called('StopContainer'), EVICTIONS);
          expect(first!.calls('StopContainer')[0]!.call.timeoutSeconds).to.equal(3);
        }),
    },
    'memory-eviction-has-order': {
      promise: 'For memory, pods over their requests are evicted first: by priority, and then by how far over they are',
      kills: 'memory-use-unranked',
      steps: (t) =>
        underPressure(t, async (pods) => {
          const times = [];
          for (const pod of pods) times.push(await t.until(pod.called('StopContainer'), EVICTIONS));
          expect(times, `the stops of ${pods.map(({ name }) => name).join(', ')}`).to.eql(times.toSorted((a, b) => a - b));
        }),
    },
    'eviction-says-why': {
      promise: "An evicted pod's Event names the resource, and the container that used more than it requested",
      kills: 'eviction-is-unexplained',
      steps: (t) =>
        underPressure(t, async ([first]) => {
          await t.until(first!.event('Evicted'), EVICTIONS);
          await ended(t, first!);
          expect(eventsOf(t, first!, 'Evicted')[0]).to.match(/low on resource: memory.*Container app was using.*request is 4Mi/);
        }),
    },
    'memory-pressure-rejects': {
      promise: 'A node under memory pressure rejects a BestEffort pod',
      kills: 'admits-under-pressure',
      steps: (t) => underPressure(t, async () => expect(await takes(t, 'best-effort', {}), 'admitted').to.equal(false)),
    },
    'memory-pressure-admits': {
      promise: 'A node under memory pressure admits a Burstable pod, and one that tolerates the pressure',
      kills: 'memory-pressure-rejects-all',
      steps: (t) =>
        underPressure(t, async () => {
          const tolerations = [{ key: 'node.kubernetes.io/memory-pressure', operator: 'Exists' }];
          const burstable = await takes(t, 'burstable', { resources: { requests: { memory: '64Mi' } } });
          expect([burstable, await takes(t, 'tolerant', {}, { tolerations })], 'admitted').to.eql([true, true]);
        }),
    },
  },
);
