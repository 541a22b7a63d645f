import type { V1Volume, V1VolumeMount } from '@kubernetes/client-node';
import {
  type CaseContext,
  cases,
  container,
  expect,
  type Fixture,
  type Pod,
  podOf,
  POLITE,
  politePod,
  withVolume,
} from '../../lib/index.ts';
import { CONTAINERS, HURRIED } from './nodes.ts';
import { DOCS, VOLUMES } from './sources.ts';
import { after, fact, read, ready, reporting, sharedPod } from './steps.ts';

const LABELS = { items: [{ path: 'labels', fieldRef: { fieldPath: 'metadata.labels' } }] };

/** A pod with each volume at the folder of its name. */
function mounting(t: CaseContext, name: string, script: string, volumes: V1Volume[], more: V1VolumeMount[] = []): Promise<Pod> {
  const manifest = podOf(
    name,
    { containers: [container('app', script, { env: [{ name: 'PART', value: 'part' }] })] },
    { labels: { tier: 'web' } },
  );
  const pod = volumes.reduce((each, volume) => withVolume(each, volume, { mountPath: `/${volume.name}` }), manifest);
  pod.spec!.containers[0]!.volumeMounts!.push(...more);
  return t.create(pod);
}

const filled: Fixture<Pod> = async (t) => {
  await t.objects.create({
    kind: 'ConfigMap',
    metadata: { name: 'files' },
    data: { one: 'first', two: 'second' },
    binaryData: { raw: 'AAH/' },
  });
  await t.objects.create({ kind: 'Secret', metadata: { name: 'keys' }, stringData: { key: 'sesame' } });
  const volumes: V1Volume[] = [
    { name: 'map', configMap: { name: 'files' } },
    { name: 'picked', configMap: { name: 'files', items: [{ key: 'two', path: 'deep/file', mode: 0o400 }] } },
    { name: 'optional', configMap: { name: 'absent', optional: true } },
    { name: 'secret', secret: { secretName: 'keys', defaultMode: 0o440 } },
    { name: 'downward', downwardAPI: LABELS },
    {
      name: 'projected',
      projected: { sources: [{ configMap: { name: 'files' } }, { secret: { name: 'keys' } }, { downwardAPI: LABELS }] },
    },
    { name: 'disk', emptyDir: {} },
    { name: 'memory', emptyDir: { medium: 'Memory', sizeLimit: '4Mi' } },
  ];
  const facts = {
    map: 'cat /map/one; echo; busybox xxd -p /map/raw',
    picked: 'ls /picked; cat /picked/deep/file; echo; busybox stat -Lc %a /picked/deep/file',
    optional: 'ls /optional; echo empty',
    secret: 'cat /secret/key; echo; busybox stat -Lc %a /secret/key; busybox stat -fc %T /secret',
    write: 'touch /map/new',
    downward: 'cat /downward/labels',
    projected: 'ls /projected',
    disk: 'busybox stat -c %a /disk; ls /disk/x 2> /dev/null',
    memory: 'busybox df -k /memory | tail -n 1',
    single: 'cat /single',
    expanded: 'touch /expanded/file; ls /disk/part',
    locked: 'touch /locked/file',
  };
  return mounting(t, 'filled', reporting('app', facts), volumes, [
    { name: 'map', mountPath: '/single', subPath: 'two' },
    { name: 'disk', mountPath: '/expanded', subPathExpr: '$(PART)' },
    { name: 'disk', mountPath: '/locked', readOnly: true },
  ]);
};

/** Its objects and labels have changed since it started. It copies its files to `/scratch` every second. */
const refreshed: Fixture<Pod> = async (t) => {
  const map = await t.objects.create({ kind: 'ConfigMap', metadata: { name: 'changing' }, data: { key: 'old', dropped: 'old' } });
  const secret = await t.objects.create({ kind: 'Secret', metadata: { name: 'changing' }, stringData: { key: 'old' } });
  const volumes: V1Volume[] = [
    { name: 'map', configMap: { name: 'changing' } },
    { name: 'secret', secret: { secretName: 'changing' } },
    { name: 'projected', projected: { sources: [{ configMap: { name: 'changing' } }] } },
    { name: 'downward', downwardAPI: LABELS },
    { name: 'optional', configMap: { name: 'coming', optional: true } },
  ];
  const copy = 'grep . /map/key /secret/key /projected/key /downward/labels /optional/key /single; echo keys: $(ls /map)';
  const script = `trap 'exit 0' TERM; while :; do (${copy}) > /scratch/next 2>&1; mv /scratch/next /scratch/files; sleep 1; done`;
  const pod = await mounting(t, 'refreshed', script, volumes, [{ name: 'map', mountPath: '/single', subPath: 'key' }]);
  await read(t, pod, 'files');
  await pod.patch({ metadata: { labels: { tier: 'new' } } });
  // That change makes the kubelet sync the pod. Those that follow must be found by its own period.
  await t.letPass(2000);
  await map.patch({ data: { key: 'new', dropped: null } });
  await secret.patch({ stringData: { key: 'new' } });
  await t.objects.create({ kind: 'ConfigMap', metadata: { name: 'coming' }, data: { key: 'new' } });
  return pod;
};

const refreshes = (pattern: RegExp) => async (t: CaseContext) =>
  read(t, await t.use(refreshed), 'files', pattern, after(5, 'a sync period'));

export default [
  ...cases(
    { node: CONTAINERS, source: `${VOLUMES}#configmap` },
    {
      'config-map-gives-files': {
        promise: 'A ConfigMap volume has a file for each key, of text or of bytes',
        kills: 'config-maps-empty',
        steps: fact(filled, ['app', 'map'], 'first 0001ff'),
      },
      'config-map-picks-items': {
        promise: 'With items, it has only those keys, at their paths and with their modes',
        kills: 'config-maps-empty',
        steps: fact(filled, ['app', 'picked'], 'deep second 400'),
      },
      'optional-volume-is-empty': {
        promise: 'An optional ConfigMap that is missing gives an empty volume',
        kills: 'volumes-not-mounted',
        steps: fact(filled, ['app', 'optional'], 'empty'),
      },
      'config-map-is-read-only': {
        promise: 'A ConfigMap volume is read-only',
        kills: 'volumes-not-mounted',
        steps: fact(filled, ['app', 'write'], /Read-only/),
      },
      'volume-awaits-object': {
        promise: 'A pod whose ConfigMap is missing gets the Event FailedMount, and starts only when that is there',
        kills: 'mounts-not-awaited',
        async steps(t) {
          const pod = await t.create(withVolume(politePod('unmounted'), { name: 'data', configMap: { name: 'late-files' } }));
          await t.until(pod.event('FailedMount'));
          expect(pod.calls('RunPodSandbox'), 'its sandboxes by then').to.have.lengthOf(0);
          await t.objects.create({ kind: 'ConfigMap', metadata: { name: 'late-files' } });
          await ready(t, pod, after(16, "the mount's back-off"));
        },
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${VOLUMES}#volume-types` },
    {
      'secret-gives-files': {
        promise: 'A Secret volume has its keys, with its defaultMode, in memory',
        kills: 'secrets-empty',
        steps: fact(filled, ['app', 'secret'], 'sesame 440 tmpfs'),
      },
      'downward-gives-files': {
        promise: "A downwardAPI volume has the pod's labels",
        kills: 'downward-volumes-empty',
        steps: fact(filled, ['app', 'downward'], 'tier="web"'),
      },
      'projected-joins-sources': {
        promise: 'A projected volume has the files of all its sources',
        kills: 'projected-volumes-empty',
        steps: fact(filled, ['app', 'projected'], 'key labels one raw two'),
      },
      'token-is-projected': {
        promise: "A projected volume has a token of the pod's service account",
        kills: 'projected-volumes-empty',
        async steps(t) {
          await t.objects.create({ kind: 'ServiceAccount', metadata: { name: 'worker' } });
          const script = reporting('app', { parts: 'busybox tr -cd . < /data/token' });
          const manifest = podOf('tokened', { serviceAccountName: 'worker', containers: [container('app', script)] });
          const volume = { name: 'token', projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } };
          // Only the dots between its three parts are read.
          await fact(sharedPod(withVolume(manifest, volume)), ['app', 'parts'], '..')(t);
        },
      },
      'empty-dir-is-open': {
        promise: 'Any user can write to an emptyDir',
        kills: 'volumes-not-mounted',
        steps: fact(filled, ['app', 'disk'], '777'),
      },
      'memory-dir-has-size': {
        promise: 'An emptyDir in memory is a tmpfs of its sizeLimit',
        kills: 'memory-dirs-unsized',
        steps: fact(filled, ['app', 'memory'], /^tmpfs +4096 /),
      },
      'host-path-type-is-checked': {
        promise: 'A hostPath of the type Directory that is missing keeps its pod from starting',
        kills: 'host-paths-unchecked',
        async steps(t) {
          const pod = await t.create(
            withVolume(politePod('no-such-path'), {
              name: 'data',
              hostPath: { path: '/var/lib/kubelet/podproof-absent', type: 'Directory' },
            }),
          );
          await t.until(pod.event('FailedMount'));
          expect(pod.calls('RunPodSandbox'), 'its sandboxes').to.have.lengthOf(0);
        },
      },
      'host-path-is-shared': {
        promise: 'A hostPath of the type DirectoryOrCreate is made, and what a container writes there is on the node',
        kills: 'volumes-not-mounted',
        async steps(t) {
          const path = `/var/lib/kubelet/podproof-${t.namespace}`;
          const manifest = podOf('host-path', {
            containers: [container('app', `echo shared > /data/file; echo > /scratch/done; ${POLITE}`)],
          });
          await read(
            t,
            await t.create(withVolume(manifest, { name: 'data', hostPath: { path, type: 'DirectoryOrCreate' } })),
            'done',
          );
          const text = await t.node.readFile(`${path}/file`);
          await t.node.run(['rm', '-r', path]);
          expect(text).to.equal('shared\n');
        },
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${VOLUMES}#using-subpath` },
    {
      'sub-path-mounts-one-file': {
        promise: 'A subPath mounts one file of a volume',
        kills: 'config-maps-empty',
        steps: fact(filled, ['app', 'single'], 'second'),
      },
      'sub-path-expr-is-expanded': {
        promise: 'A subPathExpr has its variables filled in, and its folder is made',
        kills: 'sub-path-exprs-ignored',
        steps: fact(filled, ['app', 'expanded'], 'file'),
      },
      'mount-can-be-read-only': {
        promise: 'A readOnly mount cannot be written to, though another of the same volume can',
        kills: 'volumes-not-mounted',
        steps: fact(filled, ['app', 'locked'], /Read-only/),
      },
    },
  ),
  ...cases(
    { node: HURRIED, source: `${DOCS}/concepts/configuration/configmap/#mounted-configmaps-are-updated-automatically` },
    {
      'config-map-is-refreshed': {
        promise: 'A ConfigMap volume follows its ConfigMap',
        kills: 'volumes-stale',
        steps: refreshes(/\/map\/key:new/),
      },
      'removed-key-is-removed': {
        promise: 'The file of a key that is removed goes',
        kills: 'removed-keys-stay',
        steps: refreshes(/^keys: key$/m),
      },
      'secret-is-refreshed': {
        promise: 'A Secret volume follows its Secret',
        kills: 'secret-volumes-stale',
        steps: refreshes(/\/secret\/key:new/),
      },
      'projected-is-refreshed': {
        promise: 'A projected volume follows its sources',
        kills: 'projected-volumes-stale',
        steps: refreshes(/\/projected\/key:new/),
      },
      'downward-is-refreshed': {
        promise: "A downwardAPI volume follows the pod's labels",
        kills: 'downward-volumes-stale',
        steps: refreshes(/tier="new"/),
      },
      'optional-volume-is-filled': {
        promise: 'An optional ConfigMap that is made later fills its volume',
        kills: 'no-periodic-sync',
        steps: refreshes(/\/optional\/key:new/),
      },
      'sub-path-is-not-refreshed': {
        promise: 'A file that is mounted by subPath stays as it was',
        kills: 'volumes-stale',
        steps: async (t) => expect(await refreshes(/\/map\/key:new/)(t)).to.include('/single:old'),
      },
    },
  ),
];
