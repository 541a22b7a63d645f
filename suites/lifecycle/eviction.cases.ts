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
import { DISK_PRESSURE, TRANSITION_SECONDS } from './nodes.ts';
import { FAILS_WHEN_TOLD } from './scripts.ts';
import { EVICTION } from './sources.ts';
import { admitted, after, calledAt, conditionIn, ended, priorityClass, ready } from './steps.ts';

/** `inOrder` is as they are to be evicted. A kubelet with no order would get that of five right once in 120 times. */
const victims: Fixture<{ inOrder: Pod[]; critical: Pod }> = async (t) => {
  const start = async (name: string, kibibytes: number, priorityClassName?: string, requests = {}): Promise<Pod> => {
    const script = `dd if=/dev/zero of=/tmp/file bs=1k count=${kibibytes}; ${FAILS_WHEN_TOLD}`;
    const containers = [container('app', script, { resources: { requests } })];
    const pod = await t.create(podOf(name, { priorityClassName, terminationGracePeriodSeconds: 2, containers }));
    await ready(t, pod);
    return pod;
  };
  const [middle, high] = [await priorityClass(t, 'middle', 1), await priorityClass(t, 'high', 2)];
  const [important, small, within, large, middling, critical] = await Promise.all([
    start('important', 100, high),
    start('small', 100),
    start('within', 100, undefined, { 'ephemeral-storage': '10Mi' }),
    start('large', 900),
    start('middling', 100, middle),
    start('critical', 100, 'system-node-critical'),
  ]);
  // Until then the kubelet would rank them as empty.
  await t.letPass(t.node.runtime.untilMeasuredMs);
  return { critical, inOrder: [large, small, middling, important, within] };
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

const evictedPod = (t: CaseContext): Promise<V1Pod> => underPressure(t, ({ inOrder }) => ended(t, inOrder[0]!, EVICTIONS));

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
        await t.until((await t.use(victims)).inOrder[0]!.event('Evicted'));
      },
    },
    'evicted-pod-has-condition': {
      promise: 'A pod that is evicted has the condition DisruptionTarget, for the reason TerminationByKubelet',
      kills: 'nothing-is-evicted',
      steps: async (t) =>
        expect(conditionIn(await evictedPod(t), 'DisruptionTarget')).to.include({
          status: 'True',
          reason: 'TerminationByKubelet',
        }),
    },
    'eviction-follows-priority': {
      promise: 'For disk, pods over their requests are evicted first: by priority, and then by how far over they are',
      kills: 'evicts-any-pod',
      steps: (t) =>
        underPressure(t, async ({ inOrder }) => {
          const times = [];
          for (const pod of inOrder) times.push(await t.until(pod.called('StopContainer'), EVICTIONS));
          expect(times, `the stops of ${inOrder.map(({ name }) => name).join(', ')}`).to.eql(times.toSorted((a, b) => a - b));
        }),
    },
    'critical-pod-is-spared': {
      promise: 'A critical pod is not evicted',
      kills: 'nothing-is-critical',
      steps: (t) =>
        underPressure(t, async ({ inOrder, critical }) => {
          for (const pod of inOrder) await ended(t, pod, EVICTIONS);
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
          const { status } = await admitted(t, pod);
          expect([status!.reason, pod.calls('RunPodSandbox').length]).to.eql(['Evicted', 0]);
        }),
    },
    'pressure-ends': {
      promise: 'DiskPressure is False again when there is room, after evictionPressureTransitionPeriod',
      kills: 'pressure-ends-at-once',
      async steps(t) {
        const { inOrder } = await t.use(victims);
        const since = await t.during(() => t.until(inOrder[0]!.called('StopContainer'), EVICTIONS));
        const endedAt = await t.until(
          nodeCondition('DiskPressure', 'False', since),
          after(20 + TRANSITION_SECONDS, 'two looks at the disk and the transition'),
        );
        // The kubelet saw the pressure just before it stopped each of these.
        const stops = inOrder.map((pod) => calledAt(pod, 'StopContainer')).filter((at) => at < since);
        expect(endedAt - Math.max(...stops), 'ms after the last eviction').to.be.above((TRANSITION_SECONDS - 5) * 1000);
      },
    },
  },
);
