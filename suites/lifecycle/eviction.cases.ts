import type { V1Pod } from '@kubernetes/client-node';
import {
  type CaseContext,
  cases,
  container,
  expect,
  type Fixture,
  imageGone,
  imageIn,
  imageName,
  nodeCondition,
  type Pod,
  podOf,
  politePod,
} from '../../lib/index.ts';
import { DISK_PRESSURE } from './nodes.ts';
import { FAILS_WHEN_TOLD } from './scripts.ts';
import { EVICTION } from './sources.ts';
import { after, conditionIn, ended, ready } from './steps.ts';

/** Each writes more than it requests. A kubelet that evicts in no order would get that of six right once in 720 times. */
const victims: Fixture<{ byPriority: Pod[]; critical: Pod }> = async (t) => {
  const start = async (name: string, value?: number): Promise<Pod> => {
    const priorityClassName = value === undefined ? 'system-node-critical' : `${t.namespace}-${name}`;
    if (value !== undefined)
      await t.objects.create({
        apiVersion: 'scheduling.k8s.io/v1',
        kind: 'PriorityClass',
        metadata: { name: priorityClassName },
        value,
      });
    const containers = [container('app', `dd if=/dev/zero of=/tmp/file bs=1k count=100; ${FAILS_WHEN_TOLD}`)];
    const pod = await t.create(podOf(name, { priorityClassName, terminationGracePeriodSeconds: 2, containers }));
    await ready(t, pod);
    return pod;
  };
  const priorities = [4, 1, 6, 3, 5, 2];
  const [critical, ...pods] = await Promise.all([
    start('critical'),
    ...priorities.map((value) => start(`priority-${value}`, value)),
  ]);
  return { critical, byPriority: pods.toSorted((a, b) => a.name.localeCompare(b.name)) };
};

const EVICTIONS = after(40, 'evictions');

/** Gives what the steps give, when the pods have run and the disk has filled up. */
async function underPressure<Seen>(
  t: CaseContext,
  steps: (pods: Awaited<ReturnType<typeof victims>>) => Promise<Seen>,
): Promise<Seen> {
  const pods = await t.use(victims);
  let seen: Seen;
  await t.during(async () => (seen = await steps(pods)));
  return seen!;
}

const evictedPod = (t: CaseContext): Promise<V1Pod> => underPressure(t, ({ byPriority }) => ended(t, byPriority[0]!, EVICTIONS));

export default cases(
  { node: DISK_PRESSURE, source: EVICTION },
  {
    'pressure-collects-images': {
      promise: 'Under disk pressure, an image that no pod uses is removed, and one in use is kept',
      kills: 'images-stay',
      steps: (t) =>
        underPressure(t, async () => {
          await t.until(imageGone(imageName('decoy'), t.now()), EVICTIONS);
          expect(imageIn(await t.inventory(), imageName('workload')), "the pods' image").to.not.equal(undefined);
        }),
    },
    'evicted-pod-has-failed': {
      promise: 'A pod that is evicted has Failed, and gets the Event Evicted',
      kills: 'nothing-is-evicted',
      async steps(t) {
        expect((await evictedPod(t)).status!.phase).to.equal('Failed');
        await t.until((await t.use(victims)).byPriority[0]!.event('Evicted'));
      },
    },
    'evicted-pod-has-condition': {
      promise: 'It has the condition DisruptionTarget, for the reason TerminationByKubelet',
      kills: 'nothing-is-evicted',
      steps: async (t) =>
        expect(conditionIn(await evictedPod(t), 'DisruptionTarget')).to.include({
          status: 'True',
          reason: 'TerminationByKubelet',
        }),
    },
    'eviction-follows-priority': {
      promise: 'Of the pods that use more than they request, those of lower priority are evicted first',
      kills: 'evicts-any-pod',
      steps: (t) =>
        underPressure(t, async ({ byPriority }) => {
          const times = [];
          for (const pod of byPriority) times.push(await t.until(pod.called('StopContainer'), EVICTIONS));
          expect(times, 'their stops, from the lowest priority').to.eql(times.toSorted((a, b) => a - b));
        }),
    },
    'critical-pod-is-spared': {
      promise: 'A critical pod is not evicted',
      kills: 'nothing-is-critical',
      steps: (t) =>
        underPressure(t, async ({ byPriority, critical }) => {
          for (const pod of byPriority) await ended(t, pod, EVICTIONS);
          const late = await t.create(politePod('late-critical', { priorityClassName: 'system-node-critical' }));
          await ready(t, late);
          expect(critical.harm()).to.eql([]);
        }),
    },
    'pressure-rejects-pods': {
      promise: 'A node under disk pressure rejects a new pod',
      kills: 'admits-under-pressure',
      steps: (t) =>
        underPressure(t, async () => {
          const pod = await t.create(politePod('unwelcome'));
          const { status } = await t.shows(pod, 'runs or has ended', (shown) => shown.status?.phase !== 'Pending');
          expect([status!.reason, pod.calls('RunPodSandbox').length]).to.eql(['Evicted', 0]);
        }),
    },
    'pressure-ends': {
      promise: 'DiskPressure is False again when there is room, after evictionPressureTransitionPeriod',
      kills: 'pressure-never-ends',
      async steps(t) {
        await t.use(victims);
        await t.until(
          nodeCondition('DiskPressure', 'False', await t.during()),
          after(25, 'two looks at the disk and the transition'),
        );
      },
    },
  },
);
