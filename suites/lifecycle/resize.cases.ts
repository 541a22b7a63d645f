import type { V1Pod, V1ResourceRequirements } from '@kubernetes/client-node';
import {
  type CaseContext,
  cases,
  container,
  expect,
  type Fixture,
  type Pod,
  podOf,
  POLITE,
  sidecar,
  statusOf,
} from '../../lib/index.ts';
import { CONTAINERS } from './nodes.ts';
import { awaiting, FACTS, MEBIBYTE } from './scripts.ts';
import { DOCS } from './sources.ts';
import { after, conditionIn, fact, mostMemory, podLimit, read, ready, reporting, restartedTo, synced } from './steps.ts';

const RESIZE = { within: after(15, "a failed sync's back-off") };

function size(request: string, cpu: string, memory: string): V1ResourceRequirements {
  return { requests: { cpu: request, memory: '16Mi' }, limits: { cpu, memory } };
}

/** It reports when the case has written `NAME.go`. */
const later = (name: string): string => `${awaiting(`${name}.go`)}; ${reporting(name, FACTS)}`;

async function resize(t: CaseContext, pod: Pod, resources: V1ResourceRequirements): Promise<void> {
  const { containers, initContainers } = pod.latest()!.spec!;
  const resized = ({ name }: { name: string }): object => ({ name, resources });
  await pod.patchAt('resize', { spec: { containers: containers.map(resized), initContainers: initContainers?.map(resized) } });
  for (const { name } of [...containers, ...(initContainers ?? [])]) {
    const wanted = JSON.stringify([resources.requests, resources.limits]);
    const inEffect = ({ requests, limits }: V1ResourceRequirements = {}): boolean =>
      JSON.stringify([requests, limits]) === wanted;
    await t.shows(
      pod,
      `shows the new resources of container ${name}`,
      (shown) => inEffect(statusOf(shown, name)?.resources),
      RESIZE,
    );
    await pod.writeScratch(`${name}.go`);
  }
}

const grown: Fixture<Pod> = async (t) => {
  const resources = size('10m', '300m', '32Mi');
  const containers = [container('app', later('app'), { resources })];
  const pod = await t.create(podOf('grown', { initContainers: [sidecar('proxy', later('proxy'), { resources })], containers }));
  await ready(t, pod);
  await resize(t, pod, size('20m', '400m', '64Mi'));
  return pod;
};

const shrunk: Fixture<Pod> = async (t) => {
  const app = container('app', later('app'), { resources: size('50m', '400m', '32Mi') });
  const pod = await t.create(podOf('shrunk', { containers: [app] }));
  await ready(t, pod);
  await resize(t, pod, size('25m', '200m', '32Mi'));
  return pod;
};

const VALUES = ['limits.memory', 'requests.memory', 'limits.cpu', 'requests.cpu'].map(
  (path) => path.split('.') as ['limits' | 'requests', string],
);

/** One value of each container has changed. Those named `own-…` restart for that resource, and `other-…` for the other. */
const mixed: Fixture<Pod> = async (t) => {
  const before = size('10m', '300m', '32Mi');
  const raised: V1ResourceRequirements = { requests: { cpu: '20m', memory: '20Mi' }, limits: { cpu: '400m', memory: '40Mi' } };
  const parts = VALUES.flatMap(([kind, resource]) =>
    ['cpu', 'memory'].map((resourceName) => {
      const name = `${resourceName === resource ? 'own' : 'other'}-${kind}-${resource}`;
      const resizePolicy = [{ resourceName, restartPolicy: 'RestartContainer' }];
      const change = { name, resources: { [kind]: { [resource]: raised[kind]![resource] } } };
      return { change, made: container(name, POLITE, { resources: before, resizePolicy }) };
    }),
  );
  const pod = await t.create(podOf('mixed', { containers: parts.map(({ made }) => made) }));
  await ready(t, pod, after(8, 'eight starts'));
  await pod.patchAt('resize', { spec: { containers: parts.map(({ change }) => change) } });
  return pod;
};

export default cases(
  { node: CONTAINERS, source: `${DOCS}/tasks/configure-pod-container/resize-container-resources/`, needs: ['pod-resize'] },
  {
    'resize-sets-memory': {
      promise: "A resize changes a container's memory limit",
      kills: 'resize-not-applied',
      steps: fact(grown, ['app', 'memory'], String(64 * MEBIBYTE)),
    },
    'resize-sets-cpu': {
      promise: "A resize changes a container's CPU limit",
      kills: 'resize-not-applied',
      steps: fact(grown, ['app', 'quota'], /^40000\b/),
    },
    'resize-reaches-sidecar': {
      promise: "A resize changes a sidecar's limits",
      kills: 'resize-not-applied',
      steps: fact(grown, ['proxy', 'memory'], String(64 * MEBIBYTE)),
    },
    'resize-reaches-pod': {
      promise: "A resize changes the limit of the pod's cgroup",
      kills: 'resize-not-noticed',
      steps: async (t) => expect(await podLimit(t, await t.use(grown))).to.equal(2 * 64 * MEBIBYTE),
    },
    'resize-follows-policy': {
      promise: 'A resize of a request or a limit restarts only a container whose resizePolicy asks that for the resource',
      kills: 'resize-not-noticed',
      async steps(t) {
        const pod = await t.use(mixed);
        const own = VALUES.map(([kind, resource]) => `own-${kind}-${resource}`);
        for (const name of own) await restartedTo(t, pod, 1, name, RESIZE.within);
        expect(
          pod.calls('StopContainer').map(({ call }) => call.container),
          'those stopped',
        ).to.have.members(own);
      },
    },
    'restarting-resize-reaches-pod': {
      promise: "A resize that restarts its container changes the pod's cgroup too",
      kills: 'restarting-resize-skips-pod',
      async steps(t) {
        const resizePolicy = ['cpu', 'memory'].map((resourceName) => ({ resourceName, restartPolicy: 'RestartContainer' }));
        const containers = [container('app', POLITE, { resources: size('10m', '300m', '32Mi'), resizePolicy })];
        const pod = await t.create(podOf('restarted', { containers }));
        await ready(t, pod);
        await resize(t, pod, size('20m', '400m', '64Mi'));
        await synced(t, pod);
        expect(await podLimit(t, pod)).to.equal(64 * MEBIBYTE);
      },
    },
    'deferred-resize-is-made': {
      promise: 'A resize that does not fit yet is shown as Deferred, and is made when another pod has gone',
      kills: 'pending-resize-is-hidden',
      needs: ['prompt-resize-retry'],
      async steps(t) {
        const start = async (name: string, memory: string): Promise<Pod> => {
          const pod = await t.create(
            podOf(name, { containers: [container('app', POLITE, { resources: { requests: { memory } } })] }),
          );
          await ready(t, pod);
          return pod;
        };
        const most = await mostMemory(t);
        const [hoarder, pod] = await Promise.all([start('hoarder', most), start('deferred', '16Mi')]);
        await pod.resize('app', { requests: { memory: most } });
        await t.shows(
          pod,
          'shows its resize as Deferred',
          (shown) => conditionIn(shown, 'PodResizePending')?.reason === 'Deferred',
        );
        const { at: since } = await hoarder.delete();
        const isMade = (shown: V1Pod): boolean =>
          statusOf(shown, 'app')?.allocatedResources?.memory !== '16Mi' && !conditionIn(shown, 'PodResizePending');
        await t.shows(pod, 'has been resized', isMade, { since, within: after(10, "the other pod's end") });
      },
    },
    'resize-spares-used-memory': {
      promise: 'A memory limit is not lowered below what the container uses, and the pod says why',
      kills: 'resize-is-unchecked',
      needs: ['memory-shrinking'],
      async steps(t) {
        const script = `dd if=/dev/zero of=/scratch/ballast bs=1M count=40; echo > /scratch/full; ${POLITE}`;
        const containers = [container('app', script, { resources: size('10m', '400m', '96Mi') }), container('unlimited', POLITE)];
        const pod = await t.create(podOf('squeezed', { containers }));
        await read(t, pod, 'full');
        await ready(t, pod);
        // The kubelet's figure for the usage may be 15 s old.
        await t.letPass(16_000);
        await pod.resize('app', size('10m', '400m', '24Mi'));
        await t.shows(
          pod,
          'shows an error in its resize',
          (shown) => conditionIn(shown, 'PodResizeInProgress')?.reason === 'Error',
        );
        expect(pod.calls('UpdateContainerResources'), 'the changes of its limits').to.have.lengthOf(0);
      },
    },
    'infeasible-resize-waits': {
      promise: 'A resize that the node could never hold is refused or shown as Infeasible, and is not made',
      kills: 'pending-resize-is-hidden',
      async steps(t) {
        const pod = await t.create(
          podOf('overreaching', { containers: [container('app', POLITE, { resources: size('10m', '400m', '32Mi') })] }),
        );
        await ready(t, pod);
        // From 1.36 the API server refuses it.
        const isTaken = await pod.resize('app', size('10000', '20000', '32Mi')).catch((error: Error) => {
          if (!/enough allocatable/.test(error.message)) throw error;
        });
        if (isTaken)
          await t.shows(
            pod,
            'shows its resize as Infeasible',
            (shown) => conditionIn(shown, 'PodResizePending')?.reason === 'Infeasible',
          );
        expect(statusOf(await synced(t, pod), 'app')!.resources?.limits?.cpu, 'its limit').to.equal('400m');
      },
    },
    'resize-can-shrink': {
      promise: "A resize lowers a container's CPU request and limit, with no restart",
      kills: 'resize-not-applied',
      async steps(t) {
        const pod = await t.use(shrunk);
        await fact(shrunk, ['app', 'quota'], /^20000\b/)(t);
        expect([
          pod.calls('UpdateContainerResources').at(-1)?.call.resources?.cpuShares,
          pod.calls('StartContainer').length,
        ]).to.eql([25, 1]);
      },
    },
    'finished-resize-is-not-shown': {
      promise: 'A resize that is over leaves no condition PodResizeInProgress',
      kills: 'resize-never-ends',
      async steps(t) {
        const pod = await t.use(grown);
        await t.shows(
          pod,
          'has no resize in progress',
          (shown) => statusOf(shown, 'app')?.resources?.limits?.cpu === '400m' && !conditionIn(shown, 'PodResizeInProgress'),
          RESIZE,
        );
      },
    },
  },
);
