import type { V1Pod } from '@kubernetes/client-node';
import {
  cases,
  conditionOf,
  container,
  expect,
  type Fixture,
  isTerminal,
  type Pod,
  podOf,
  POLITE,
  statusOf,
} from '../../lib/index.ts';
import { PODS } from './nodes.ts';
import { awaiting, counting } from './scripts.ts';
import { DOCS, LIFECYCLE } from './sources.ts';
import {
  after,
  calledAt,
  conditionIn,
  ended,
  exitOf,
  expectOneSandbox,
  read,
  restartedTo,
  runs,
  sharedPod,
  synced,
  waitsFor,
  withLastRun,
} from './steps.ts';

const CRASHES = `${counting('app')}; [ -e /tmp/seen ] && touch /scratch/stale; touch /tmp/seen; echo "log of run $run"
  [ $run -le 3 ] && printf "run $run" > /dev/termination-log && exit $((run + 10)); ${POLITE}`;
const crashing = sharedPod(podOf('crashing', { containers: [container('app', CRASHES), container('neighbour', POLITE)] }));

/** It has crashed three times, and its fourth run lasts. */
const recovered: Fixture<Pod> = async (t) => {
  const pod = await t.use(crashing);
  await restartedTo(t, pod, 3, 'app', after(40, 'back-off'));
  return pod;
};

const once = (name: string, code: number, then: string): string => `${counting(name)}; [ $run = 1 ] && exit ${code}; ${then}`;
const onFailure = sharedPod(
  podOf('on-failure', {
    restartPolicy: 'OnFailure',
    containers: [container('flaky', once('flaky', 1, 'exit 0')), container('good', 'true')],
  }),
);

const fromLogs = { terminationMessagePolicy: 'FallbackToLogsOnError' };
const never = sharedPod(
  podOf('never', {
    restartPolicy: 'Never',
    containers: [
      container('app', 'printf "in the file" > /dev/termination-log; echo "in the log"; exit 7', fromLogs),
      container('logged', 'for n in $(busybox seq 100); do echo "line $n"; done; exit 1', fromLogs),
      container('quiet', 'echo "all is well"', fromLogs),
      container('moved', 'printf elsewhere > /tmp/last-words', { terminationMessagePath: '/tmp/last-words' }),
      container('wordy', 'busybox seq 3000 > /dev/termination-log'),
    ],
  }),
);

/** `halfway` is the pod when one container had failed, and the other ran on. */
const halfEnded: Fixture<{ pod: Pod; halfway: V1Pod }> = async (t) => {
  const containers = [container('app', 'exit 1'), container('slow', awaiting('go'))];
  const pod = await t.create(podOf('half-ended', { restartPolicy: 'Never', containers }));
  await t.shows(pod, 'runs one container of two', (each) => statusOf(each, 'app')?.state?.terminated && runs(each, 'slow'));
  const halfway = await synced(t, pod);
  await pod.writeScratch('go');
  await ended(t, pod);
  return { pod, halfway };
};

export default [
  ...cases(
    { node: PODS, source: `${LIFECYCLE}#restart-policy` },
    {
      'always-restarts-failure': {
        promise: 'Under Always, a container that fails is restarted',
        kills: 'nothing-restarts',
        steps: async (t) => t.until((await t.use(crashing)).called('StartContainer', { container: 'app', nth: 2 })),
      },
      'always-restarts-success': {
        promise: 'Under Always, a container that exits with 0 is restarted',
        kills: 'nothing-restarts',
        async steps(t) {
          const pod = await t.create(podOf('succeeding', { containers: [container('app', once('app', 0, POLITE))] }));
          await restartedTo(t, pod, 1);
          expectOneSandbox(pod);
        },
      },
      'on-failure-restarts-failure': {
        promise: 'Under OnFailure, a container that fails is restarted until it succeeds',
        kills: 'nothing-restarts',
        async steps(t) {
          const shown = await ended(t, await t.use(onFailure));
          expect([shown.status!.phase, statusOf(shown, 'flaky')!.restartCount]).to.eql(['Succeeded', 1]);
          expectOneSandbox(await t.use(onFailure));
        },
      },
      'on-failure-leaves-success': {
        promise: 'Under OnFailure, a container that succeeds is not restarted',
        kills: 'everything-restarts',
        async steps(t) {
          const pod = await t.use(onFailure);
          await ended(t, pod);
          expect(pod.calls('StartContainer', { container: 'good' }), 'its starts').to.have.lengthOf(1);
        },
      },
      'never-leaves-failure': {
        promise: 'Under Never, a container that fails is not restarted, and its pod has Failed',
        kills: 'everything-restarts',
        async steps(t) {
          const { pod } = await t.use(halfEnded);
          expect(pod.latest()!.status!.phase).to.equal('Failed');
          expect(pod.calls('StartContainer', { container: 'app' }), 'its starts').to.have.lengthOf(1);
        },
      },
      'restart-keeps-sandbox': {
        promise: "A container restarts in its pod's sandbox, and the other containers run on",
        kills: 'nothing-restarts',
        async steps(t) {
          const pod = await t.use(recovered);
          const starts = [pod.calls('RunPodSandbox').length, pod.calls('StartContainer', { container: 'neighbour' }).length];
          expect(starts, 'the starts of the sandbox and of the neighbour').to.eql([1, 1]);
        },
      },
      'restart-is-counted': {
        promise: 'restartCount counts each restart once',
        kills: 'restart-counts-reset',
        async steps(t) {
          const pod = await t.use(recovered);
          await read(t, pod, 'app.runs', /^\n{4}/);
          expect(pod.calls('StartContainer', { container: 'app' }).length - 1).to.equal(
            statusOf(pod.latest(), 'app')!.restartCount,
          );
        },
      },
      'last-state-has-last-exit': {
        promise: "lastState has the exit code and the message of the container's run before this one",
        kills: 'no-termination-message',
        async steps(t) {
          const standIn = podOf('crashing-again', { containers: [container('app', CRASHES)] });
          const pod = await withLastRun(t, await t.use(recovered), standIn, after(40, 'back-off'));
          const { terminated } = statusOf(pod.latest(), 'app')!.lastState!;
          expect(terminated).to.include({ exitCode: 13, message: 'run 3', reason: 'Error' });
        },
      },
    },
  ),
  ...cases(
    { node: PODS, source: `${LIFECYCLE}#container-restarts` },
    {
      'back-off-delays-restart': {
        promise: 'A container that crashes again waits 10 s for its restart',
        kills: 'no-back-off',
        async steps(t) {
          const pod = await t.use(recovered);
          expect(calledAt(pod, 'StartContainer', 'app', 3) - calledAt(pod, 'StartContainer', 'app', 2), 'ms').to.be.above(9000);
        },
      },
      'back-off-doubles': {
        promise: 'The next restart waits twice as long',
        kills: 'no-back-off',
        async steps(t) {
          const pod = await t.use(recovered);
          expect(calledAt(pod, 'StartContainer', 'app', 4) - calledAt(pod, 'StartContainer', 'app', 3), 'ms').to.be.above(19_000);
        },
      },
      'back-off-is-shown': {
        promise: 'A container in back-off waits with the reason CrashLoopBackOff',
        kills: 'waiting-reasons-lost',
        steps: async (t) =>
          t.shows(await t.use(crashing), 'is in CrashLoopBackOff', (pod) => waitsFor(pod) === 'CrashLoopBackOff', {
            within: after(30, 'back-off'),
          }),
      },
      'back-off-has-event': {
        promise: 'A pod in back-off gets the Event BackOff',
        kills: 'no-back-off',
        steps: async (t) => t.until((await t.use(crashing)).event('BackOff')),
      },
      'restart-has-clean-files': {
        promise: "A restarted container has its image's files again, and its emptyDir as it left it",
        kills: 'volumes-not-mounted',
        async steps(t) {
          const pod = await t.use(recovered);
          await read(t, pod, 'app.runs', /^\n{4}/);
          expect(await pod.readScratch('stale'), 'the sign of an earlier run in its own files').to.equal(undefined);
        },
      },
    },
  ),
  ...cases(
    { node: PODS, source: `${LIFECYCLE}#pod-phase` },
    {
      'crash-loop-is-running': {
        promise: 'A pod in a crash loop is Running, and not Ready',
        kills: 'phase-is-empty',
        async steps(t) {
          const pod = await t.use(recovered);
          const down = pod
            .history()
            .flatMap(({ pod: shown }) => (statusOf(shown, 'app')?.restartCount && !runs(shown) ? shown : []));
          expect([...new Set(down.map((shown) => `${shown.status!.phase} ${conditionOf(shown, 'Ready')}`))]).to.eql([
            'Running False',
          ]);
        },
      },
      'phase-awaits-last-container': {
        promise: 'A pod with a failed container is Running until its last container has ended',
        kills: 'phase-is-empty',
        async steps(t) {
          const { pod, halfway } = await t.use(halfEnded);
          expect([halfway.status!.phase, pod.latest()!.status!.phase]).to.eql(['Running', 'Failed']);
        },
      },
      'ended-pod-is-unready': {
        promise: 'A pod that has Succeeded is not Ready, for the reason PodCompleted',
        kills: 'phase-is-empty',
        steps: async (t) =>
          expect(conditionIn(await ended(t, await t.use(onFailure)), 'Ready')).to.include({
            status: 'False',
            reason: 'PodCompleted',
          }),
      },
      'failed-pod-is-unready': {
        promise: 'A pod that has Failed is not Ready, for the reason PodFailed, and no longer ready to start containers',
        kills: 'phase-is-empty',
        needs: ['sandbox-condition'],
        async steps(t) {
          const pod = await t.use(never);
          expect(conditionIn(await ended(t, pod), 'Ready')).to.include({ status: 'False', reason: 'PodFailed' });
          await t.shows(
            pod,
            'has ended with no sandbox',
            (shown) => isTerminal(shown) && conditionOf(shown, 'PodReadyToStartContainers') === 'False',
          );
        },
      },
      'ended-pod-loses-sandbox': {
        promise: 'The sandbox of a pod that has ended is stopped',
        kills: 'pods-never-killed',
        steps: async (t) => t.until((await t.use(never)).answered('StopPodSandbox')),
      },
    },
  ),
  ...cases(
    { node: PODS, source: `${LIFECYCLE}#container-state-terminated` },
    {
      'exit-is-reported': {
        promise: 'An ended container has its exit code, a reason, and the times of its start and its end',
        kills: 'phase-is-empty',
        async steps(t) {
          const pod = await t.use(never);
          const [failed, good] = [await exitOf(t, pod), await exitOf(t, pod, 'quiet')];
          expect([failed.exitCode, failed.reason, good.exitCode, good.reason]).to.eql([7, 'Error', 0, 'Completed']);
          // containerd notes a start once it has made it, which for a container that ends at once may be after its end.
          const { pod: lasting } = await t.use(halfEnded);
          const { startedAt, finishedAt } = await exitOf(t, lasting, 'slow');
          const times = [lasting.latest()!.metadata!.creationTimestamp, startedAt, finishedAt].map((time) =>
            Number(new Date(time!)),
          );
          expect(times, 'its creation, start and end').to.eql(times.toSorted());
          expect(statusOf(await ended(t, pod), 'app')!.restartCount).to.equal(0);
        },
      },
      'bad-command-is-reported': {
        promise: 'A container whose command does not exist shows an error that names it',
        async steps(t) {
          const containers = [container('app', '', { command: ['/no-such-program'] })];
          const pod = await t.create(podOf('bad-command', { restartPolicy: 'Never', containers }));
          // containerd finds out as it starts the container, and CRI-O as it makes it.
          const errorIn = (shown: V1Pod): { message?: string; exitCode?: number } | undefined => {
            const { terminated, waiting } = statusOf(shown, 'app')?.state ?? {};
            return waiting?.reason === 'CreateContainerError' ? waiting : terminated;
          };
          const { exitCode, message } = errorIn(await t.shows(pod, 'shows an error for container app', errorIn))!;
          expect(exitCode).to.not.equal(0);
          expect(message).to.include('/no-such-program');
        },
      },
    },
  ),
  ...cases(
    { node: PODS, source: `${DOCS}/tasks/debug/debug-application/determine-reason-pod-failure/` },
    {
      'message-comes-from-file': {
        promise: 'The termination message is what the container wrote to /dev/termination-log, even with a fallback to its log',
        kills: 'no-termination-message',
        steps: async (t) => expect((await exitOf(t, await t.use(never))).message).to.equal('in the file'),
      },
      'message-path-is-used': {
        promise: 'terminationMessagePath moves that file',
        kills: 'no-termination-message',
        steps: async (t) => expect((await exitOf(t, await t.use(never), 'moved')).message).to.equal('elsewhere'),
      },
      'message-falls-back-to-log': {
        promise: 'With FallbackToLogsOnError, a failed container that wrote no message has the last 80 lines of its log',
        kills: 'no-message-from-log',
        async steps(t) {
          const lines = (await exitOf(t, await t.use(never), 'logged')).message?.trim().split('\n') ?? [];
          expect([lines[0], lines.at(-1)]).to.eql(['line 21', 'line 100']);
        },
      },
      'success-has-no-log-message': {
        promise: 'With FallbackToLogsOnError, a container that succeeds has no message',
        kills: 'messages-from-good-logs',
        steps: async (t) => expect((await exitOf(t, await t.use(never), 'quiet')).message).to.equal(undefined),
      },
      'messages-share-limit': {
        promise: "A pod's termination messages have 12 KiB in all, shared equally among its containers",
        kills: 'messages-are-uncut',
        steps: async (t) =>
          expect((await exitOf(t, await t.use(never), 'wordy')).message?.length, 'the length of one of five').to.equal(
            Math.floor((12 * 1024) / 5),
          ),
      },
      'message-is-cut': {
        promise: 'A termination message has 4096 bytes at most',
        kills: 'no-termination-message',
        async steps(t) {
          const containers = [container('app', 'busybox seq 3000 > /dev/termination-log')];
          const { message = '' } = await exitOf(t, await t.create(podOf('long-message', { restartPolicy: 'Never', containers })));
          expect(message.length, 'its length').to.equal(4096);
        },
      },
    },
  ),
];
