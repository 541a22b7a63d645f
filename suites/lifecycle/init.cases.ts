import {
  asking,
  cases,
  conditionOf,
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
  servingTcp,
  sidecar,
  statusOf,
  STUBBORN,
} from '../../lib/index.ts';
import type { V1Container, V1Pod } from '@kubernetes/client-node';
import { PODS } from './nodes.ts';
import { awaiting, counting, EVERY_SECOND, exiting } from './scripts.ts';
import { DOCS } from './sources.ts';
import {
  after,
  calledAt,
  conditionIn,
  ended,
  exitOf,
  expectOneSandbox,
  isReady,
  read,
  ready,
  restartedTo,
  runs,
  synced,
  waitsFor,
} from './steps.ts';

/** `waiting` is the pod while its first init container ran, which it did until `releasedAt`. */
const initialised: Fixture<{ pod: Pod; waiting: V1Pod; releasedAt: number }> = async (t) => {
  const initContainers = [container('first', awaiting('go')), container('second', 'echo prepared > /scratch/work')];
  const app = container('app', `cat /scratch/work > /scratch/got; ${exiting('app', 1)}`);
  const pod = await t.create(podOf('initialised', { initContainers, containers: [app] }));
  await t.shows(pod, 'runs its first init container', (shown) => runs(shown, 'first'));
  const [waiting, releasedAt] = [await synced(t, pod), t.now()];
  await pod.writeScratch('go');
  await ready(t, pod);
  return { pod, waiting, releasedAt };
};

/** Each container notes its SIGTERM and, a second later, its end. */
const leaving = (name: string): string =>
  `trap 'echo "${name} was told"; sleep 1; echo "${name} left"; exit 0' TERM; touch /scratch/${name}; sleep 86400 & wait`;

/** Its first sidecar passed its startup probe only from `releasedAt`. */
const sidecars: Fixture<{ pod: Pod; releasedAt: number }> = async (t) => {
  const startupProbe = { ...asking('start'), ...EVERY_SECOND, failureThreshold: 100 };
  const initContainers = [
    sidecar('proxy', `${serving({ start: '500' })}; ${leaving('proxy')}`, { startupProbe }),
    sidecar('agent', leaving('agent')),
  ];
  const pod = await t.create(podOf('sidecars', { initContainers, containers: [container('app', leaving('app'))] }));
  await read(t, pod, 'start.asked', /(.*\n){3}/);
  const releasedAt = t.now();
  await pod.writeScratch('start.answers', '200');
  await ready(t, pod);
  await read(t, pod, 'app', /^/);
  return { pod, releasedAt };
};

const stoppedSidecars: Fixture<(name: string) => { from: number; to: number }> = async (t) => {
  const { pod } = await t.use(sidecars);
  await t.until((await pod.delete()).gone, after(3, 'stopping'));
  return (name) => ({
    from: calledAt(pod, 'StopContainer', name),
    to: pod.answers('StopContainer', { container: name })[0]?.t ?? Infinity,
  });
};

/** A run-once pod whose sidecar has crashed once, and which was not Ready until that sidecar's probe passed. */
const job: Fixture<{ pod: Pod; unready: V1Pod }> = async (t) => {
  const readinessProbe = { ...asking('ready'), ...EVERY_SECOND };
  const initContainers = [sidecar('proxy', `${serving({ ready: '500' })}; ${exiting('proxy', 1)}`, { readinessProbe })];
  const pod = await t.create(
    podOf('job', { restartPolicy: 'Never', initContainers, containers: [container('app', exiting('app', 0))] }),
  );
  const unready = await t.shows(pod, 'has a ready app', (shown) => statusOf(shown, 'app')?.ready);
  await pod.writeScratch('ready.answers', '200');
  await ready(t, pod);
  await pod.writeScratch('proxy.exit');
  await restartedTo(t, pod, 1, 'proxy');
  return { pod, unready };
};

/** Its first sidecar failed its startup probe once, and its second its liveness probe. Each then outlived its probe's grace. */
const probedSidecars: Fixture<Pod> = async (t) => {
  const failingOnce = (name: string, probe: string, port: number): V1Container => {
    const script = `${counting(name)}; [ $run = 1 ] && { ${STUBBORN}; }; ${servingTcp(port)}; ${POLITE}`;
    const action = {
      tcpSocket: { port },
      ...EVERY_SECOND,
      initialDelaySeconds: 2,
      failureThreshold: 3,
      terminationGracePeriodSeconds: 2,
    };
    return sidecar(name, script, { [probe]: action });
  };
  const initContainers = [failingOnce('starting', 'startupProbe', 9001), failingOnce('living', 'livenessProbe', 9002)];
  return t.create(politePod('probed-sidecars', { initContainers }));
};

const debugged: Fixture<Pod> = async (t) => {
  const pod = await t.create(politePod('debugged'));
  await ready(t, pod);
  const debug = { ...container('debug', 'ps > /scratch/seen; exit 4'), targetContainerName: 'app' };
  await pod.patchAt('ephemeralcontainers', { spec: { ephemeralContainers: [debug] } });
  await t.shows(
    pod,
    'shows its ephemeral container as ended',
    ({ status }) => status?.ephemeralContainerStatuses?.[0]?.state?.terminated,
  );
  return pod;
};

export default [
  ...cases(
    { node: PODS, source: `${DOCS}/concepts/workloads/pods/init-containers/#detailed-behavior` },
    {
      'init-runs-in-order': {
        promise: 'Each init container starts when the one before it has succeeded, and the app after the last',
        kills: 'init-not-awaited',
        async steps(t) {
          const { pod, releasedAt } = await t.use(initialised);
          const times = [releasedAt, calledAt(pod, 'StartContainer', 'second'), calledAt(pod, 'StartContainer', 'app')];
          expect(times, "the first's end, and the others' starts").to.eql(times.toSorted((a, b) => a - b));
        },
      },
      'init-keeps-pod-pending': {
        promise: 'While an init container runs, the pod is Pending and its app waits with PodInitializing',
        kills: 'phase-is-empty',
        async steps(t) {
          const { waiting } = await t.use(initialised);
          expect([waiting.status!.phase, waitsFor(waiting)]).to.eql(['Pending', 'PodInitializing']);
        },
      },
      'initialized-follows-init': {
        promise: 'The condition Initialized is False until the last init container has succeeded, and then True',
        kills: 'init-not-awaited',
        async steps(t) {
          const { pod, waiting } = await t.use(initialised);
          expect(conditionIn(waiting, 'Initialized')).to.include({ status: 'False', reason: 'ContainersNotInitialized' });
          expect(conditionOf(pod.latest(), 'Initialized')).to.equal('True');
        },
      },
      'init-prepares-volume': {
        promise: 'The app finds what an init container wrote to a volume',
        kills: 'volumes-not-mounted',
        steps: async (t) => expect(await read(t, (await t.use(initialised)).pod, 'got')).to.equal('prepared'),
      },
      'init-runs-once': {
        promise: 'Init containers do not run again when the app restarts',
        kills: 'nothing-restarts',
        async steps(t) {
          const { pod } = await t.use(initialised);
          await pod.writeScratch('app.exit');
          await restartedTo(t, pod, 1);
          expect(pod.calls('StartContainer', { container: 'first' }), 'its starts').to.have.lengthOf(1);
        },
      },
      'failed-init-is-retried': {
        promise: 'Under Always, an init container that fails runs again until it succeeds',
        kills: 'init-not-awaited',
        async steps(t) {
          const pod = await t.create(
            politePod('init-retried', { initContainers: [container('init', `${counting('init')}; [ $run = 2 ]`)] }),
          );
          expect(statusOf(await ready(t, pod), 'init')!.restartCount).to.equal(1);
          expectOneSandbox(pod);
        },
      },
      'on-failure-retries-init': {
        promise: 'Under OnFailure, an init container that fails runs again, and the pod can then succeed',
        kills: 'init-is-never-retried',
        async steps(t) {
          const initContainers = [container('init', `${counting('init')}; [ $run = 2 ]`)];
          const pod = await t.create(
            podOf('job-retried', { restartPolicy: 'OnFailure', initContainers, containers: [container('app', 'true')] }),
          );
          const shown = await ended(t, pod);
          expect([shown.status!.phase, statusOf(shown, 'init')!.restartCount]).to.eql(['Succeeded', 1]);
          expect(conditionIn(shown, 'Initialized')).to.include({ status: 'True', reason: 'PodCompleted' });
          expectOneSandbox(pod);
        },
      },
      'deletion-stops-init': {
        promise: 'A pod that is deleted while it initialises has Failed, and its app never starts',
        kills: 'pods-never-killed',
        async steps(t) {
          const pod = await t.create(
            politePod('init-deleted', { initContainers: [container('init', leaving('init'))] }, FINALIZER),
          );
          await read(t, pod, 'init', /^/);
          await pod.delete();
          expect([(await ended(t, pod)).status!.phase, pod.calls('CreateContainer', { container: 'app' }).length]).to.eql([
            'Failed',
            0,
          ]);
        },
      },
      'failed-init-fails-pod': {
        promise: 'Under Never, an init container that fails makes the pod Failed, and the app never starts',
        kills: 'phase-is-empty',
        async steps(t) {
          const pod = await t.create(
            politePod('init-failed', { restartPolicy: 'Never', initContainers: [container('init', 'exit 3')] }),
          );
          expect([(await ended(t, pod)).status!.phase, (await exitOf(t, pod, 'init')).exitCode]).to.eql(['Failed', 3]);
          expect(pod.calls('StartContainer', { container: 'app' }), "the app's starts").to.have.lengthOf(0);
        },
      },
    },
  ),
  ...cases(
    { node: PODS, source: `${DOCS}/concepts/workloads/pods/sidecar-containers/`, needs: ['sidecars'] },
    {
      'sidecar-start-is-awaited': {
        promise: "What follows a sidecar starts when that sidecar's startup probe has passed",
        kills: 'probes-always-pass',
        async steps(t) {
          const { pod, releasedAt } = await t.use(sidecars);
          const times = [releasedAt, calledAt(pod, 'StartContainer', 'agent'), calledAt(pod, 'StartContainer', 'app')];
          expect(times, "the probe's passing, and the later starts").to.eql(times.toSorted((a, b) => a - b));
        },
      },
      'sidecar-outlives-app': {
        promise: 'A sidecar is told to stop only when the app has ended',
        kills: 'sidecars-stop-at-once',
        async steps(t) {
          const stopOf = await t.use(stoppedSidecars);
          expect(stopOf('agent').from - stopOf('app').from, 'ms after the app, which takes 1 s').to.be.above(1000);
        },
      },
      'sidecars-stop-in-reverse': {
        promise: 'Sidecars stop one by one, the last first',
        kills: 'sidecars-stop-at-once',
        async steps(t) {
          const stopOf = await t.use(stoppedSidecars);
          expect(stopOf('proxy').from - stopOf('agent').from, 'ms after the later sidecar, which takes 1 s').to.be.above(1000);
        },
      },
      'sidecar-counts-for-ready': {
        promise: "A pod is Ready only when its sidecar's readiness probe passes",
        kills: 'probes-always-pass',
        steps: async (t) => expect(isReady((await t.use(job)).unready), 'Ready while the probe failed').to.equal(false),
      },
      'sidecar-always-restarts': {
        promise: 'A sidecar that crashes is restarted, even under Never, and the app runs on',
        kills: 'init-not-awaited',
        steps: async (t) =>
          expect((await t.use(job)).pod.calls('StartContainer', { container: 'app' }), "the app's starts").to.have.lengthOf(1),
      },
      'sidecar-heeds-startup': {
        promise: 'A sidecar whose startup probe keeps failing is restarted',
        kills: 'sidecar-startup-unheard',
        steps: async (t) => restartedTo(t, await t.use(probedSidecars), 1, 'starting', after(7, 'probes and grace')),
      },
      'sidecar-heeds-liveness': {
        promise: 'A sidecar whose liveness probe keeps failing is restarted, and the app runs on',
        kills: 'sidecar-liveness-unheard',
        async steps(t) {
          const pod = await t.use(probedSidecars);
          await t.shows(pod, 'runs its app', runs, { within: after(15, "the first sidecar's probes, grace and restart") });
          expect(statusOf(await restartedTo(t, pod, 1, 'living', after(7, 'probes and grace')), 'app')!.restartCount).to.equal(0);
        },
      },
      'startup-probe-has-own-grace': {
        promise: "A startup probe's terminationGracePeriodSeconds holds for the kill that it causes",
        kills: 'startup-grace-ignored',
        async steps(t) {
          const pod = await t.use(probedSidecars);
          await t.until(pod.called('StopContainer'), after(5, 'probes'));
          expect(pod.calls('StopContainer')[0]!.call.timeoutSeconds).to.equal(2);
        },
      },
      'sidecar-lets-job-end': {
        promise: 'A run-once pod has Succeeded when its app has, and its sidecar is stopped',
        kills: 'phase-is-empty',
        async steps(t) {
          const { pod } = await t.use(job);
          await pod.writeScratch('app.exit');
          const shown = await ended(t, pod);
          expect([shown.status!.phase, runs(shown, 'proxy')]).to.eql(['Succeeded', false]);
        },
      },
      'sidecar-has-hooks': {
        promise: "A sidecar's postStart hook ends before the app starts",
        kills: 'hooks-never-run',
        async steps(t) {
          const lifecycle = { postStart: exec('sleep 1; echo hooked > /scratch/hook') };
          const app = container('app', `cat /scratch/hook > /scratch/got; echo >> /scratch/got; ${POLITE}`);
          const pod = await t.create(
            podOf('hooked-sidecar', { initContainers: [sidecar('proxy', POLITE, { lifecycle })], containers: [app] }),
          );
          expect(await read(t, pod, 'got')).to.equal('hooked');
        },
      },
    },
  ),
  ...cases(
    { node: PODS, source: `${DOCS}/concepts/workloads/pods/ephemeral-containers/`, needs: ['ephemeral-containers'] },
    {
      'ephemeral-sees-target': {
        promise: "An ephemeral container runs in a running pod, and sees its target's processes",
        kills: 'ephemeral-has-no-target',
        steps: async (t) => expect(await read(t, await t.use(debugged), 'seen')).to.include('sleep 86400'),
      },
      'ephemeral-is-not-restarted': {
        promise: 'An ephemeral container that fails is not restarted, and its pod stays Ready',
        kills: 'readiness-unreported',
        async steps(t) {
          const pod = await t.use(debugged);
          const shown = await synced(t, pod);
          expect([pod.calls('StartContainer', { container: 'debug' }).length, isReady(shown)], 'its starts, and Ready').to.eql([
            1,
            true,
          ]);
        },
      },
    },
  ),
];
