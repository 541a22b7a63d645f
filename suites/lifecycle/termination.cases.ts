import type { V1Container, V1PodSpec, V1Probe } from '@kubernetes/client-node';
import {
  asking,
  type CaseContext,
  cases,
  container,
  exec,
  expect,
  FINALIZER,
  type Fixture,
  type Pod,
  podOf,
  POLITE,
  politePod,
  serving,
  statusOf,
  STUBBORN,
} from '../../lib/index.ts';
import { PODS } from './nodes.ts';
import { counting, EVERY_SECOND, FAILS_WHEN_TOLD } from './scripts.ts';
import { HOOKS, LIFECYCLE, POD_API } from './sources.ts';
import { after, calledAt, ended, eventsOf, exitOf, read, ready, restartedTo, runs, waitsFor } from './steps.ts';

interface Deleted {
  pod: Pod;
  at: number;
}

/** Each container's trap is set before its pod is deleted. The finalizer keeps the pod's last status in the API. */
async function deleted(
  t: CaseContext,
  name: string,
  containers: V1Container[],
  spec: Partial<V1PodSpec> = {},
  grace?: number,
): Promise<Deleted> {
  const pod = await t.create(podOf(name, { containers, ...spec }, FINALIZER));
  await ready(t, pod);
  for (const each of containers) await read(t, pod, `${each.name}.up`, /^/);
  return { pod, at: (await pod.delete(grace)).at };
}

function trapping(name: string, onTerm: string, more: Partial<V1Container> = {}, first = 'true'): V1Container {
  return container(
    name,
    `${first}; trap '${onTerm}' TERM; touch /scratch/${name}.up; while :; do sleep 86400 & wait; done`,
    more,
  );
}

const stubborn = (name = 'app', more: Partial<V1Container> = {}): V1Container => trapping(name, 'true', more);

/** How long after the deletion the runtime had stopped a container. */
async function lasted(t: CaseContext, { pod, at }: Deleted, seconds: number, name = 'app'): Promise<number> {
  return (await t.until(pod.answered('StopContainer', { container: name }), after(seconds, 'grace'))) - at;
}

const polite: Fixture<Deleted> = (t) =>
  deleted(t, 'polite', [trapping('app', 'printf told > /dev/termination-log; exit 0')], { terminationGracePeriodSeconds: 300 });
const twoStubborn: Fixture<Deleted> = (t) =>
  deleted(t, 'stubborn', [stubborn(), stubborn('second')], { terminationGracePeriodSeconds: 6 });

const TELL = 'cat /scratch/$0 > /dev/termination-log; exit 0';
const hooked: Fixture<Deleted> = (t) =>
  deleted(t, 'pre-stop', [
    trapping('command', TELL.replace('$0', 'hook'), { lifecycle: { preStop: exec('sleep 1; printf hooked > /scratch/hook') } }),
    trapping('http', TELL.replace('$0', 'stop.asked'), { lifecycle: { preStop: asking('stop') } }, serving({ stop: '200' })),
    trapping('failing', 'printf told > /dev/termination-log; exit 0', { lifecycle: { preStop: exec('exit 1') } }),
  ]);

const started: Fixture<{ pod: Pod; releasedAt: number }> = async (t) => {
  const postStart = exec('touch /scratch/began; until [ -e /scratch/go ]; do sleep 0.5; done');
  const containers = [
    container('server', `${serving({ start: '200' })}; ${POLITE}`, { lifecycle: { postStart } }),
    container('app', POLITE, { lifecycle: { postStart: asking('start') } }),
  ];
  const pod = await t.create(podOf('post-start', { containers }));
  await t.until(pod.called('ExecSync', { container: 'server' }));
  await t.until(pod.scratchShows('began', /^/));
  await t.letPass(3000);
  const releasedAt = t.now();
  await pod.writeScratch('go');
  await ready(t, pod);
  return { pod, releasedAt };
};

const expired: Fixture<Pod> = async (t) => {
  const pod = await t.create(podOf('expiring', { activeDeadlineSeconds: 8, containers: [container('app', FAILS_WHEN_TOLD)] }));
  await ended(t, pod, after(8, 'its deadline'));
  return pod;
};

export default [
  ...cases(
    { node: PODS, source: `${LIFECYCLE}#pod-termination` },
    {
      'deletion-sends-sigterm': {
        promise: "A deleted pod's container gets SIGTERM",
        kills: 'containers-not-told',
        steps: async (t) => expect((await exitOf(t, (await t.use(polite)).pod)).message).to.equal('told'),
      },
      'deletion-ends-early': {
        promise: 'A pod whose containers have exited goes without waiting out its grace period',
        kills: 'pods-stay-in-api',
        async steps(t) {
          const pod = await t.create(politePod('hasty', { terminationGracePeriodSeconds: 300 }));
          await ready(t, pod);
          await t.until((await pod.delete()).gone);
        },
      },
      'deleted-pod-succeeds': {
        promise: 'A deleted pod whose containers exit with 0 has Succeeded, and none is restarted',
        kills: 'phase-is-empty',
        async steps(t) {
          const { pod } = await t.use(polite);
          expect([(await ended(t, pod)).status!.phase, pod.calls('StartContainer').length]).to.eql(['Succeeded', 1]);
        },
      },
      'grace-period-is-given': {
        promise: 'A container that ignores SIGTERM lasts for terminationGracePeriodSeconds',
        kills: 'grace-is-one-second',
        steps: async (t) => expect(await lasted(t, await t.use(twoStubborn), 6), 'ms').to.be.above(5000),
      },
      'bare-pod-has-grace': {
        promise: 'A container of a pod with no volume has its whole grace period too',
        kills: 'terminating-is-orphaned',
        async steps(t) {
          // The kubelet's housekeeping spares the cgroup of any pod that still has a volume.
          const containers = [container('app', STUBBORN, { volumeMounts: [] })];
          const pod = await t.create(podOf('bare', { volumes: [], terminationGracePeriodSeconds: 8, containers }));
          await ready(t, pod);
          expect(await lasted(t, { pod, at: (await pod.delete()).at }, 8), 'ms').to.be.above(7000);
        },
      },
      'grace-period-ends-in-kill': {
        promise: 'A container that outlasts its grace period is killed, and its pod has Failed',
        kills: 'pods-never-killed',
        async steps(t) {
          const shown = await ended(t, (await t.use(twoStubborn)).pod, after(6, 'grace'));
          expect([shown.status!.phase, statusOf(shown, 'app')!.state!.terminated?.exitCode]).to.eql(['Failed', 137]);
        },
      },
      'containers-stop-together': {
        promise: "A pod's containers share one grace period",
        kills: 'containers-not-told',
        async steps(t) {
          const made = await t.use(twoStubborn);
          const ends = [await lasted(t, made, 6), await lasted(t, made, 6, 'second')];
          const told = ['app', 'second'].map((name) => calledAt(made.pod, 'StopContainer', name) - made.at);
          expect(Math.max(...told), 'the later SIGTERM, against the earlier end').to.be.below(Math.min(...ends));
        },
      },
      'deletion-shortens-grace': {
        promise: "A deletion's own grace period holds where it is shorter than the pod's",
        kills: 'deletion-grace-ignored',
        steps: async (t) => lasted(t, await deleted(t, 'shortened', [stubborn()], { terminationGracePeriodSeconds: 300 }, 3), 3),
      },
      'deletion-lengthens-grace': {
        promise: "A deletion's own grace period holds where it is longer than the pod's",
        kills: 'deletion-grace-ignored',
        steps: async (t) =>
          expect(
            await lasted(t, await deleted(t, 'lengthened', [stubborn()], { terminationGracePeriodSeconds: 1 }, 8), 8),
            'ms',
          ).to.be.above(7000),
      },
      'deletion-ends-liveness': {
        promise: 'A container of a deleted pod has its whole grace period, though its probes fail meanwhile',
        kills: 'grace-is-one-second',
        async steps(t) {
          const probe = (name: string): V1Probe => ({
            ...asking(name),
            ...EVERY_SECOND,
            failureThreshold: 2,
            initialDelaySeconds: 2,
          });
          const probes = {
            livenessProbe: { ...probe('live'), terminationGracePeriodSeconds: 1 },
            readinessProbe: probe('ready'),
          };
          const draining = trapping(
            'app',
            'echo 500 > /scratch/live.answers; echo 500 > /scratch/ready.answers',
            probes,
            serving({ live: '200', ready: '200' }),
          );
          const made = await deleted(t, 'draining', [draining], { terminationGracePeriodSeconds: 8 });
          expect(await lasted(t, made, 8), 'ms').to.be.above(7000);
        },
      },
      'deletion-has-event': {
        promise: 'A pod whose container is being stopped gets the Event Killing',
        kills: 'container-events-lost',
        steps: async (t) => t.until((await t.use(polite)).pod.event('Killing')),
      },
    },
  ),
  ...cases(
    { node: PODS, source: `${LIFECYCLE}#pod-termination-forced` },
    {
      'forced-deletion-stops-pod': {
        promise: 'A pod that is deleted by force is still stopped on its node',
        kills: 'pods-never-killed',
        async steps(t) {
          const pod = await t.create(
            podOf('forced', { terminationGracePeriodSeconds: 3, containers: [container('app', STUBBORN)] }),
          );
          await ready(t, pod);
          await t.until(pod.answered('StopPodSandbox', { since: (await pod.delete(0)).at }), after(3, 'grace'));
        },
      },
    },
  ),
  ...cases(
    { node: PODS, source: `${HOOKS}#hook-handler-execution` },
    {
      'pre-stop-comes-first': {
        promise: 'A preStop command ends before the container gets SIGTERM',
        kills: 'no-pre-stop',
        steps: async (t) => expect((await exitOf(t, (await t.use(hooked)).pod, 'command')).message).to.equal('hooked'),
      },
      'pre-stop-asks-by-http': {
        promise: 'A preStop httpGet is sent before the container gets SIGTERM',
        kills: 'no-http-hooks',
        steps: async (t) => expect((await exitOf(t, (await t.use(hooked)).pod, 'http')).message).to.match(/^kube-lifecycle/),
      },
      'failed-pre-stop-goes-on': {
        promise: 'A preStop hook that fails gives an Event, and the container is stopped all the same',
        kills: 'hooks-never-run',
        async steps(t) {
          const { pod } = await t.use(hooked);
          await t.until(pod.event('FailedPreStopHook'));
          await ended(t, pod);
          expect(eventsOf(t, pod, 'FailedPreStopHook'), 'those Events, of three hooks').to.have.lengthOf(1);
          expect((await exitOf(t, pod, 'failing')).message).to.equal('told');
        },
      },
      'pre-stop-sleeps': {
        promise: 'A preStop sleep puts SIGTERM off for that long',
        kills: 'no-sleep-hooks',
        needs: ['sleep-hooks'],
        async steps(t) {
          const { pod, at } = await deleted(t, 'sleeper', [
            trapping('app', 'exit 0', { lifecycle: { preStop: { sleep: { seconds: 5 } } } }),
          ]);
          expect((await t.until(pod.called('StopContainer'), after(5, 'sleep'))) - at, 'ms').to.be.above(5000);
        },
      },
      'pre-stop-sleep-is-cut': {
        promise: "A preStop sleep is cut off at the end of the deletion's grace period",
        kills: 'deletion-grace-ignored',
        needs: ['sleep-hooks'],
        async steps(t) {
          const sleeper = stubborn('app', { lifecycle: { preStop: { sleep: { seconds: 200 } } } });
          await lasted(t, await deleted(t, 'long-sleeper', [sleeper], { terminationGracePeriodSeconds: 300 }, 3), 5);
        },
      },
      'pre-stop-uses-up-grace': {
        promise: 'The time of a preStop hook counts against the grace period, and one that hangs is cut off there',
        kills: 'no-pre-stop',
        async steps(t) {
          const made = await deleted(t, 'hung-hook', [stubborn('app', { lifecycle: { preStop: exec('sleep 300') } })], {
            terminationGracePeriodSeconds: 5,
          });
          await lasted(t, made, 7);
          const [stop] = made.pod.calls('StopContainer');
          expect(stop!.t - made.at, 'ms until SIGTERM').to.be.above(4000);
          expect(stop!.call.timeoutSeconds, 'the seconds that it is given then').to.be.at.most(2);
        },
      },
      'post-start-holds-container': {
        promise: 'A container is not shown as running until its postStart hook has ended',
        kills: 'hooks-never-run',
        async steps(t) {
          const { pod, releasedAt } = await t.use(started);
          expect(
            pod.history().find((state) => runs(state.pod, 'server'))!.t,
            "its first running state, against the hook's end",
          ).to.be.above(releasedAt);
        },
      },
      'post-start-asks-by-http': {
        promise: 'A postStart httpGet is sent',
        kills: 'no-http-hooks',
        steps: async (t) => expect(await read(t, (await t.use(started)).pod, 'start.asked')).to.match(/^kube-lifecycle/),
      },
      'failed-post-start-kills': {
        promise: 'A postStart hook that fails gives an Event, and its container is killed and restarted',
        kills: 'hooks-never-run',
        async steps(t) {
          const lifecycle = { postStart: exec(`${counting('hook')}; [ $run != 1 ]`) };
          const pod = await t.create(
            podOf('bad-hook', { terminationGracePeriodSeconds: 1, containers: [container('app', POLITE, { lifecycle })] }),
          );
          await t.until(pod.event('FailedPostStartHook'));
          await restartedTo(t, pod, 1, 'app', after(15, "a failed sync's back-off"));
        },
      },
    },
  ),
  ...cases(
    { node: PODS, source: `${POD_API}#lifecycle` },
    {
      'deadline-fails-pod': {
        promise: 'A pod past its activeDeadlineSeconds is stopped, and has Failed with DeadlineExceeded',
        kills: 'deadline-ignored',
        async steps(t) {
          const pod = await t.use(expired);
          expect(pod.latest()!.status).to.include({ phase: 'Failed', reason: 'DeadlineExceeded' });
          await t.until(pod.answered('StopPodSandbox'));
        },
      },
      'deadline-is-not-early': {
        promise: 'A pod is not stopped before its activeDeadlineSeconds have passed',
        async steps(t) {
          const pod = await t.create(politePod('unexpired', { activeDeadlineSeconds: 600 }));
          await ready(t, pod);
          await t.use(expired);
          expect(pod.harm()).to.eql([]);
        },
      },
      'deadline-can-be-added': {
        promise: 'activeDeadlineSeconds can be set on a pod that is still initialising, and counts from its start',
        kills: 'deadline-ignored',
        async steps(t) {
          const pod = await t.create(politePod('late-deadline', { initContainers: [container('init', POLITE)] }));
          await t.shows(pod, 'runs its init container', (shown) => runs(shown, 'init') && waitsFor(shown));
          await pod.patch({ spec: { activeDeadlineSeconds: 1 } });
          expect((await ended(t, pod)).status!.reason).to.equal('DeadlineExceeded');
        },
      },
    },
  ),
];
