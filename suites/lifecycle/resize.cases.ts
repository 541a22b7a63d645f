import type { V1ResourceRequirements } from '@kubernetes/client-node';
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
import { after, conditionIn, fact, podLimit, ready, reporting, restartedTo } from './steps.ts';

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
  const resizePolicy = [{ resourceName: 'memory', restartPolicy: 'RestartContainer' }];
  const containers = [
    container('app', later('app'), { resources }),
    container('restarting', POLITE, { resources, resizePolicy }),
  ];
  const pod = await t.create(podOf('grown', { initContainers: [sidecar('proxy', later('proxy'), { resources })], containers }));
  await ready(t, pod);
  await resize(t, pod, size('20m', '400m', '64Mi'));
  return pod;
};

/** Only its CPU has changed, and it restarts only for memory. */
const shrunk: Fixture<Pod> = async (t) => {
  const resizePolicy = [
    { resourceName: 'memory', restartPolicy: 'RestartContainer' },
    { resourceName: 'cpu', restartPolicy: 'NotRequired' },
  ];
  const app = container('app', later('app'), { resources: size('50m', '400m', '32Mi'), resizePolicy });
  const pod = await t.create(podOf('shrunk', { containers: [app] }));
  await ready(t, pod);
  await resize(t, pod, size('25m', '200m', '32Mi'));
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
      steps: async (t) => expect(await podLimit(t, await t.use(grown))).to.equal(3 * 64 * MEBIBYTE),
    },
    'resize-follows-policy': {
      promise: 'A resize restarts only a container whose resizePolicy asks for that',
      kills: 'resize-not-noticed',
      steps: async (t) =>
        expect(statusOf(await restartedTo(t, await t.use(grown), 1, 'restarting'), 'app')!.restartCount).to.equal(0),
    },
    'resize-can-shrink': {
      promise: "A resize lowers a container's CPU request and limit, with no restart for the policy of its memory",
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
