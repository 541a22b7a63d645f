// The first file, so that its pods are gone by the kubelet's first garbage collection.
import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import {
  type CaseContext,
  cases,
  container,
  CONTAINER_GC,
  type Deadline,
  expect,
  fileGone,
  fileShows,
  type Fixture,
  inventoryShows,
  type Pod,
  podOf,
  POLITE,
  politePod,
  WORK,
} from '../../lib/index.ts';
import { HURRIED } from './nodes.ts';
import { awaiting, counting, FAILS_WHEN_TOLD } from './scripts.ts';
import { DOCS, RESOURCES } from './sources.ts';
import { after, ended, eventsOf, ready, restartedTo, synced } from './steps.ts';

const UNTIL_COLLECTED: Deadline = { ms: CONTAINER_GC + WORK, why: 'a garbage collection, and 10 s of work' };

const departed: Fixture<{ pod: Pod; folder: string; logs: string }> = async (t) => {
  const pod = await t.create(politePod('departed', { terminationGracePeriodSeconds: 2 }));
  await ready(t, pod);
  const [folder, logs] = [pod.folder(), pod.logFolder().replace(/\/app$/, '')];
  await t.until((await pod.delete()).gone);
  return { pod, folder, logs };
};

/** It has crashed twice, and its third run lasts. */
const crashed: Fixture<Pod> = async (t) => {
  const script = `${counting('app')}; echo "out of run $run"; echo "error of run $run" >&2; [ $run -le 2 ] && exit 1; ${POLITE}`;
  const pod = await t.create(podOf('crashed', { containers: [container('app', script)] }));
  await restartedTo(t, pod, 2, 'app', after(15, 'back-off'));
  return pod;
};

/** It logs 12 KiB in each 3 s, with the text of `/scratch/word`. */
const chatty: Fixture<Pod> = async (t) => {
  const script = `trap 'exit 0' TERM; while :; do cat /scratch/word 2> /dev/null; busybox seq 100; sleep 1; done`;
  const pod = await t.create(podOf('chatty', { containers: [container('app', script)] }));
  await ready(t, pod);
  return pod;
};

/** Waits until the container's log has been rotated so many times, and gives its folder's names. */
async function rotated(t: CaseContext, times: number): Promise<string[]> {
  const pod = await t.use(chatty);
  await t.until(pod.answered('ReopenContainerLog', { nth: times }), after(10 * times, "the kubelet's looks at the logs"));
  return (await t.look(pod.logFolder()))?.names ?? [];
}

const WRITE = (path: string): string => `${awaiting('go')}; dd if=/dev/zero of=${path} bs=1k count=600; ${FAILS_WHEN_TOLD}`;
const limited = (script: string, limit: string, name = 'app'): V1Container =>
  container(name, script, { resources: { limits: { 'ephemeral-storage': limit } } });
const onDisk = (sizeLimit?: string): Pick<V1PodSpec, 'volumes'> => ({ volumes: [{ name: 'scratch', emptyDir: { sizeLimit } }] });

async function writer(t: CaseContext, name: string, spec: V1PodSpec): Promise<Pod> {
  const pod = await t.create(podOf(name, { terminationGracePeriodSeconds: 2, ...spec }));
  await ready(t, pod);
  await pod.writeScratch('go');
  return pod;
}

async function evicted(t: CaseContext, pod: Pod, words: RegExp): Promise<void> {
  await t.until(pod.event('Evicted'), after(20, 'two looks at its storage'));
  expect(eventsOf(t, pod, 'Evicted')[0]).to.match(words);
  await ended(t, pod);
}

const overflowing: Fixture<Pod> = (t) =>
  writer(t, 'full-dir', { ...onDisk('256Ki'), containers: [container('app', WRITE('/scratch/file'))] });

export default [
  ...cases(
    { node: HURRIED, source: `${DOCS}/concepts/architecture/garbage-collection/#containers-images` },
    {
      'deleted-pod-loses-folder': {
        promise: "A deleted pod's folder on the node is removed, with its volumes",
        kills: 'pod-folders-stay',
        steps: async (t) => t.until(fileGone((await t.use(departed)).folder, t.now(), "The pod's folder")),
      },
      'deleted-pod-loses-containers': {
        promise: "A deleted pod's containers are removed",
        kills: 'containers-stay',
        async steps(t) {
          const { name } = (await t.use(departed)).pod;
          const gone = inventoryShows(`pod ${name} has no container`, t.now(), ({ containers }) =>
            containers.every(({ pod }) => pod.name !== name),
          );
          await t.until(gone, UNTIL_COLLECTED);
        },
      },
      'deleted-pod-loses-sandbox': {
        promise: "A deleted pod's sandbox is removed",
        kills: 'sandboxes-stay',
        steps: async (t) => t.until((await t.use(departed)).pod.answered('RemovePodSandbox'), UNTIL_COLLECTED),
      },
      'deleted-pod-loses-logs': {
        promise: "A deleted pod's folder of logs is removed",
        kills: 'log-folders-stay',
        steps: async (t) =>
          t.until(fileGone((await t.use(departed)).logs, t.now(), "The folder of the pod's logs"), UNTIL_COLLECTED),
      },
      'old-runs-are-removed': {
        promise: "Of a container's ended runs, only the last is kept",
        kills: 'containers-stay',
        async steps(t) {
          const pod = await t.use(crashed);
          const kept = inventoryShows(
            `pod ${pod.name} has one ended container`,
            t.now(),
            ({ containers }) => containers.filter((each) => each.pod.name === pod.name && each.state === 'exited').length === 1,
          );
          await t.until(kept, UNTIL_COLLECTED);
        },
      },
    },
  ),
  ...cases(
    { node: HURRIED, source: `${DOCS}/concepts/cluster-administration/logging/#how-nodes-handle-container-logs` },
    {
      'log-has-both-streams': {
        promise: "A container's log has its standard output and its standard error",
        kills: 'restart-counts-reset',
        async steps(t) {
          const pod = await t.use(crashed);
          for (const line of [/stdout F out of run 3/, /stderr F error of run 3/]) await t.until(pod.logs(line, { run: 2 }));
        },
      },
      'last-run-keeps-log': {
        promise: 'The log of the run before a restart is kept',
        kills: 'restart-counts-reset',
        steps: async (t) => t.until((await t.use(crashed)).logs(/out of run 2/, { run: 1 })),
      },
      'log-has-link': {
        promise: 'A running container has a link to its log in /var/log/containers',
        kills: 'no-log-links',
        async steps(t) {
          const { name } = await t.use(chatty);
          const isOwn = (link: string): boolean => link.startsWith(`${name}_${t.namespace}_app-`);
          await t.until(
            fileShows(
              '/var/log/containers',
              `pod ${name} has a link to its log`,
              t.now(),
              (found) => found?.names?.some(isOwn) ?? false,
            ),
          );
        },
      },
      'log-is-rotated': {
        promise: 'A log that outgrows containerLogMaxSize is rotated, and the container logs on',
        kills: 'logs-never-rotate',
        async steps(t) {
          expect((await rotated(t, 1)).length, 'its files').to.be.above(1);
          await t.until((await t.use(chatty)).logs(/F 100\n/, { since: t.now() }));
        },
      },
      'follower-survives-rotation': {
        promise: 'kubectl logs --follow goes on when the log is rotated',
        kills: 'logs-never-rotate',
        needs: ['kubelet-api'],
        async steps(t) {
          const pod = await t.use(chatty);
          const nextRotation = (): Promise<number> =>
            t.until(pod.answered('ReopenContainerLog', { since: t.now() }), after(10, "the kubelet's look at the logs"));
          // A request that comes during a rotation finds no file, and fails.
          await nextRotation();
          const lines = (await t.answer('kubectl logs --follow', t.kubeletApi.follow(pod)))[Symbol.asyncIterator]();
          await nextRotation();
          await pod.writeScratch('word', 'rotated\n');
          const awaitWord = async (): Promise<unknown> => {
            for (let next = await lines.next(); !next.done; next = await lines.next())
              if (next.value === 'rotated') return next.value;
            return undefined;
          };
          expect(await t.answer('kubectl logs --follow', awaitWord())).to.equal('rotated');
        },
      },
      'rotated-logs-are-few': {
        promise: 'A container has containerLogMaxFiles logs at most',
        kills: 'rotated-logs-stay',
        steps: async (t) =>
          expect((await rotated(t, 4)).filter((name) => !name.endsWith('.tmp')).length, 'its files').to.be.at.most(3),
      },
    },
  ),
  ...cases(
    { node: HURRIED, source: `${RESOURCES}#resource-emphemeralstorage-consumption` },
    {
      'full-empty-dir-evicts': {
        promise: 'A pod whose emptyDir outgrows its sizeLimit is evicted',
        kills: 'empty-dir-unlimited',
        steps: async (t) => evicted(t, await t.use(overflowing), /EmptyDir/),
      },
      'full-pod-is-evicted': {
        promise: "A pod whose volumes outgrow its containers' limits of ephemeral-storage is evicted",
        kills: 'pod-storage-unlimited',
        steps: async (t) =>
          evicted(
            t,
            await writer(t, 'full-pod', { ...onDisk(), containers: [limited(WRITE('/scratch/file'), '256Ki')] }),
            /total limit/,
          ),
      },
      'full-container-is-evicted': {
        promise: 'A pod is evicted when one container logs more than its own limit',
        kills: 'container-storage-unlimited',
        async steps(t) {
          const containers = [
            limited(`${awaiting('go')}; busybox seq 20000; ${FAILS_WHEN_TOLD}`, '256Ki'),
            limited(POLITE, '100Mi', 'roomy'),
          ];
          await evicted(t, await writer(t, 'full-container', { containers }), /Container app exceeded/);
        },
      },
      'storage-within-limit-stays': {
        promise: 'A pod that stays within those limits is not evicted',
        kills: 'storage-always-evicts',
        async steps(t) {
          const pod = await writer(t, 'roomy', { ...onDisk('10Mi'), containers: [limited(WRITE('/scratch/file'), '20Mi')] });
          await ended(t, await t.use(overflowing), after(20, 'two looks at its storage'));
          await synced(t, pod);
          expect(pod.harm()).to.eql([]);
        },
      },
    },
  ),
];
