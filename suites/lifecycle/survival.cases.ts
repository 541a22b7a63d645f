// What holds across a restart of the kubelet, and of the runtime.
import type { V1Pod } from '@kubernetes/client-node';
import {
  asking,
  type CaseContext,
  type CaseNode,
  cases,
  container,
  expect,
  type Fixture,
  type Pod,
  podOf,
  POLITE,
  politePod,
  serving,
  type Spec,
  statusOf,
} from '../../lib/index.ts';
import { KUBELET_RESTART, RUNTIME_RESTART } from './nodes.ts';
import { counting, EVERY_SECOND, exiting } from './scripts.ts';
import { LIFECYCLE } from './sources.ts';
import { after, ended, expectOneSandbox, isReady, read, ready, restartedTo, sharedPod, synced } from './steps.ts';

const RESUMED = after(25, 'its start and one failed sync');

/** It has an init container and probes, and has been restarted once. `before` is how it was shown then. */
const veteran: Fixture<{ pod: Pod; before: V1Pod }> = async (t) => {
  const script = `${counting('app')}; [ $run = 1 ] && exit 9; ${serving({ ready: '200' })}; ${POLITE}`;
  const app = container('app', script, { readinessProbe: { ...asking('ready'), ...EVERY_SECOND } });
  const pod = await t.create(podOf('veteran', { initContainers: [container('init', 'true')], containers: [app] }));
  await restartedTo(t, pod, 1);
  await t.shows(pod, 'is Ready after its restart', (shown) => isReady(shown) && statusOf(shown, 'app')!.restartCount === 1);
  await read(t, pod, 'ready.asked');
  return { pod, before: pod.latest()! };
};

const finished = sharedPod(podOf('finished', { restartPolicy: 'Never', containers: [container('app', 'exit 6')] }));

/** The node has started a pod since, so it is at work again. */
const resumed: Fixture<unknown> = async (t) => ready(t, await t.create(politePod('witness', { hostNetwork: true })), RESUMED);

async function survivor(t: CaseContext): Promise<{ pod: Pod; before: V1Pod; now: V1Pod }> {
  const { pod, before } = await t.use(veteran);
  await t.during();
  await t.use(resumed);
  return { pod, before, now: await synced(t, pod) };
}

async function running(t: CaseContext, name: string, restartPolicy = 'Always'): Promise<Pod> {
  const pod = await t.create(
    podOf(name, { restartPolicy, terminationGracePeriodSeconds: 2, containers: [container('app', exiting('app', 5))] }),
  );
  await ready(t, pod);
  return pod;
}

/** The container polls for the file twice a second. */
const exit = (t: CaseContext, pod: Pod) => async (): Promise<void> => {
  await pod.writeScratch('app.exit');
  await t.letPass(1500);
};

function across(node: CaseNode, service: string): Spec[] {
  return cases(
    { node, source: `${LIFECYCLE}#pod-lifetime` },
    {
      [`${service}-restart-keeps-containers`]: {
        promise: `A restart of the ${service} restarts no container, and runs no init container again`,
        ...(service === 'runtime' && { kills: 'restart-forgets-pods' }),
        async steps(t) {
          const { pod, before, now } = await survivor(t);
          expect([statusOf(now, 'app')!.containerID, pod.calls('StartContainer').length]).to.eql([
            statusOf(before, 'app')!.containerID,
            3,
          ]);
        },
      },
      [`${service}-restart-keeps-status`]: {
        promise: `A restart of the ${service} keeps a pod's startTime, address, restartCount and lastState`,
        kills: 'start-time-moves',
        async steps(t) {
          const { before, now } = await survivor(t);
          const factsOf = (pod: V1Pod): unknown[] => {
            const { restartCount, lastState } = statusOf(pod, 'app')!;
            return [String(pod.status!.startTime), pod.status!.podIP, restartCount, lastState?.terminated?.exitCode];
          };
          expect(factsOf(now)).to.eql(factsOf(before));
        },
      },
      [`${service}-restart-resumes-probes`]: {
        promise: `After a restart of the ${service}, probes go on and the pod is Ready`,
        kills: 'nothing-is-probed',
        async steps(t) {
          const { pod } = await survivor(t);
          await pod.writeScratch('ready.asked');
          await read(t, pod, 'ready.asked', /(.*\n){2}/);
          await t.shows(pod, 'is Ready', isReady, { since: t.now() });
        },
      },
      [`${service}-restart-leaves-ended-pod`]: {
        promise: `A pod that had ended stays so across a restart of the ${service}, with its exit code`,
        kills: 'phase-is-empty',
        async steps(t) {
          const pod = await t.use(finished);
          await ended(t, pod);
          await t.during();
          await t.use(resumed);
          expect([
            pod.latest()!.status!.phase,
            statusOf(pod.latest(), 'app')!.state?.terminated?.exitCode,
            pod.calls('StartContainer').length,
          ]).to.eql(['Failed', 6, 1]);
        },
      },
      [`${service}-restart-sees-deletion`]: {
        promise: `A pod that is deleted while the ${service} is down is stopped afterwards, and goes`,
        kills: 'pods-stay-in-api',
        async steps(t) {
          const pod = await running(t, 'deleted-unseen');
          const since = await t.during(() => pod.delete());
          await t.until(pod.gone(since), RESUMED);
        },
      },
      [`${service}-restart-sees-forced-deletion`]: {
        promise: `A pod that is deleted by force while the ${service} is down is stopped afterwards`,
        kills: 'pods-never-killed',
        async steps(t) {
          const pod = await running(t, 'forced-unseen');
          await t.until(pod.answered('StopPodSandbox', { since: await t.during(() => pod.delete(0)) }), RESUMED);
        },
      },
    },
  );
}

export default [
  ...across(KUBELET_RESTART, 'kubelet'),
  // containerd 1.7 loses the exit code of a container that ends while it is down, so these two are not asked of a runtime.
  ...cases(
    { node: KUBELET_RESTART, source: `${LIFECYCLE}#pod-lifetime` },
    {
      'kubelet-restart-sees-crash': {
        promise: 'A container that crashes while the kubelet is down is restarted afterwards',
        kills: 'nothing-restarts',
        async steps(t) {
          const pod = await running(t, 'crashed-unseen');
          await t.during(exit(t, pod));
          await restartedTo(t, pod, 1, 'app', RESUMED);
          expectOneSandbox(pod);
        },
      },
      'kubelet-restart-sees-end': {
        promise: 'A run-once pod that fails while the kubelet is down has Failed afterwards, with its exit code',
        kills: 'phase-is-empty',
        async steps(t) {
          const pod = await running(t, 'ended-unseen', 'Never');
          await t.during(exit(t, pod));
          const shown = await ended(t, pod, RESUMED);
          expect([shown.status!.phase, statusOf(shown, 'app')!.state?.terminated?.exitCode]).to.eql(['Failed', 5]);
        },
      },
    },
  ),
  ...across(RUNTIME_RESTART, 'runtime'),
];
