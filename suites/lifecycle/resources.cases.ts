import type { V1Pod, V1PodSpec, V1ResourceRequirements } from '@kubernetes/client-node';
import {
  type CaseContext,
  cases,
  container,
  expect,
  type Fixture,
  imageName,
  type Pod,
  podOf,
  POLITE,
  politePod,
  statusOf,
} from '../../lib/index.ts';
import { CONTAINERS, PODS } from './nodes.ts';
import { awaiting } from './scripts.ts';
import { DOCS, EVICTION, RESOURCES } from './sources.ts';
import { after, ended, exitOf, fact, read, ready, reporting, restartedTo, sharedPod, waitsFor } from './steps.ts';

/** The first file is that of cgroup v2. */
const cgroup = (v2: string, v1: string): string => `cat /sys/fs/cgroup/${v2} 2> /dev/null || cat /sys/fs/cgroup/${v1}`;
const MEMORY = cgroup('memory.max', 'memory/memory.limit_in_bytes');
const QUOTA = cgroup('cpu.max', 'cpu/cpu.cfs_quota_us');
const FACTS = {
  memory: MEMORY,
  quota: QUOTA,
  weight: cgroup('cpu.weight', 'cpu/cpu.shares'),
  oom: 'cat /proc/self/oom_score_adj',
};
const MEBIBYTE = 2 ** 20;

const sized = (name: string, resources: V1ResourceRequirements): Fixture<Pod> =>
  sharedPod(podOf(name, { containers: [container('app', reporting('app', FACTS), { resources })] }));
const bestEffort = sized('best-effort', {});
const burstable = sized('burstable', { requests: { cpu: '250m', memory: '32Mi' }, limits: { cpu: '500m', memory: '64Mi' } });
const guaranteed = sized('guaranteed', { limits: { cpu: '200m', memory: '48Mi' } });

/** The folder of the pod's cgroup. */
async function cgroupOf(t: CaseContext, from: Fixture<Pod>): Promise<string | undefined> {
  const { metadata } = await ready(t, await t.use(from));
  return (await t.inventory()).cgroups.find((path) => path.replaceAll('_', '-').includes(metadata!.uid!));
}

const resized: Fixture<Pod> = async (t) => {
  const size = (cpu: string, memory: string): V1ResourceRequirements => ({
    requests: { cpu: '10m', memory: '16Mi' },
    limits: { cpu, memory },
  });
  const resizePolicy = [{ resourceName: 'memory', restartPolicy: 'RestartContainer' }];
  const containers = [
    container('app', `${awaiting('go')}; ${reporting('app', FACTS)}`, { resources: size('300m', '32Mi') }),
    container('restarting', POLITE, { resources: size('300m', '32Mi'), resizePolicy }),
  ];
  const pod = await t.create(podOf('resized', { containers }));
  await ready(t, pod);
  await pod.patchAt('resize', {
    spec: { containers: containers.map(({ name }) => ({ name, resources: size('400m', '64Mi') })) },
  });
  await t.shows(pod, 'shows its new limits', (shown) => statusOf(shown, 'app')?.resources?.limits?.memory === '64Mi', {
    within: after(15, "a failed sync's back-off"),
  });
  await pod.writeScratch('go');
  return pod;
};

const rejected = (name: string, spec: Partial<V1PodSpec>, reason: string) => async (t: CaseContext) => {
  const pod = await t.create(politePod(name, spec));
  const { status }: V1Pod = await t.shows(pod, 'runs or has ended', (shown) => shown.status?.phase !== 'Pending');
  expect([status!.phase, status!.reason, pod.calls('RunPodSandbox').length]).to.eql(['Failed', reason, 0]);
};
const asking = (requests: Record<string, string>): Partial<V1PodSpec> => ({
  containers: [container('app', POLITE, { resources: { requests } })],
});

/** Two pods that each ask for most of the node's memory, of which the second is critical. */
const contenders: Fixture<{ ordinary: Pod; critical: Pod }> = async (t) => {
  const { memory } = (await t.nodeObject.read()).status!.allocatable!;
  const most = asking({ memory: memory!.replace(/^\d+/, (amount) => String(Math.round(Number(amount) * 0.6))) });
  const ordinary = await t.create(politePod('ordinary', { ...most, terminationGracePeriodSeconds: 2 }));
  await ready(t, ordinary);
  return { ordinary, critical: await t.create(politePod('critical', { ...most, priorityClassName: 'system-node-critical' })) };
};

async function pulling(t: CaseContext, name: string, imagePullPolicy: string, role = name): Promise<Pod> {
  return t.create(podOf(name, { containers: [container('app', POLITE, { image: imageName(role), imagePullPolicy })] }));
}

const pulled: Fixture<Pod> = async (t) => {
  await t.node.registry.offer('pulled');
  const pod = await pulling(t, 'pulled', 'IfNotPresent');
  await ready(t, pod);
  return pod;
};

export default [
  ...cases(
    { node: CONTAINERS, source: `${RESOURCES}#how-pods-with-resource-limits-are-run` },
    {
      'memory-limit-is-set': {
        promise: "A container's cgroup has its memory limit",
        kills: 'no-container-limits',
        steps: fact(burstable, ['app', 'memory'], String(64 * MEBIBYTE)),
      },
      'cpu-limit-is-set': {
        promise: "A container's cgroup has its CPU limit as a quota",
        kills: 'no-cpu-quota',
        steps: fact(burstable, ['app', 'quota'], /^50000\b/),
      },
      'no-limit-is-no-quota': {
        promise: 'A container with no CPU limit has no quota',
        steps: fact(bestEffort, ['app', 'quota'], /^(max|-1)\b/),
      },
      'cpu-request-is-weight': {
        promise: 'A larger CPU request gives a larger share of the CPU',
        kills: 'no-container-limits',
        async steps(t) {
          const weightOf = async (from: Fixture<Pod>): Promise<number> =>
            Number(/weight=(\d+)/.exec(await read(t, await t.use(from), 'app.facts', /^end$/m))?.[1]);
          expect(await weightOf(burstable)).to.be.above(await weightOf(bestEffort));
        },
      },
      'memory-limit-kills': {
        promise: 'A container that takes more memory than its limit ends as OOMKilled',
        kills: 'no-container-limits',
        async steps(t) {
          const containers = [
            container('app', 'sleep 2; exec dd if=/dev/zero of=/dev/null bs=200M count=1', {
              resources: { limits: { memory: '48Mi' } },
            }),
            // So that the pod as a whole has no limit.
            container('unlimited', 'true'),
          ];
          expect(await exitOf(t, await t.create(podOf('greedy', { restartPolicy: 'Never', containers })))).to.include({
            exitCode: 137,
            reason: 'OOMKilled',
          });
        },
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${EVICTION}#node-out-of-memory-behavior` },
    {
      'best-effort-is-killed-first': {
        promise: 'A BestEffort container has the oom_score_adj 1000',
        kills: 'no-oom-scores',
        steps: fact(bestEffort, ['app', 'oom'], '1000'),
      },
      'burstable-is-killed-next': {
        promise: 'A Burstable container with a small request has one just below that',
        kills: 'no-oom-scores',
        steps: fact(burstable, ['app', 'oom'], /^9\d\d$/),
      },
      'guaranteed-is-killed-last': {
        promise: 'A Guaranteed container is given the oom_score_adj -997',
        kills: 'oom-scores-alike',
        async steps(t) {
          // What the kubelet asks for, since a node that is not the machine's root cannot lower a score.
          const pod = await t.use(guaranteed);
          await ready(t, pod);
          expect(pod.calls('CreateContainer')[0]!.call.resources?.oomScoreAdj).to.equal(-997);
        },
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${DOCS}/concepts/workloads/pods/pod-qos/` },
    {
      'qos-class-has-cgroup': {
        promise: "A pod's cgroup lies in that of its QoS class",
        kills: 'burstable-is-classless',
        async steps(t) {
          const paths = [await cgroupOf(t, bestEffort), await cgroupOf(t, burstable), await cgroupOf(t, guaranteed)];
          expect(paths.map((path) => path && (/besteffort|burstable/.exec(path)?.[0] ?? 'none'))).to.eql([
            'besteffort',
            'burstable',
            'none',
          ]);
        },
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${DOCS}/tasks/configure-pod-container/resize-container-resources/`, needs: ['pod-resize'] },
    {
      'resize-sets-memory': {
        promise: "A resize changes a container's memory limit",
        kills: 'resize-not-applied',
        steps: fact(resized, ['app', 'memory'], String(64 * MEBIBYTE)),
      },
      'resize-sets-cpu': {
        promise: "A resize changes a container's CPU limit",
        kills: 'resize-not-applied',
        steps: fact(resized, ['app', 'quota'], /^40000\b/),
      },
      'resize-follows-policy': {
        promise: 'A resize restarts only a container whose resizePolicy asks for that',
        kills: 'resize-not-noticed',
        steps: async (t) =>
          expect(statusOf(await restartedTo(t, await t.use(resized), 1, 'restarting'), 'app')!.restartCount).to.equal(0),
      },
    },
  ),
  ...cases(
    { node: PODS, source: `${DOCS}/tasks/administer-cluster/guaranteed-scheduling-critical-addon-pods/` },
    {
      'critical-pod-is-admitted': {
        promise: 'A critical pod runs on a node that has no room for it',
        kills: 'nothing-is-critical',
        steps: async (t) => ready(t, (await t.use(contenders)).critical),
      },
      'critical-pod-preempts': {
        promise: 'The pod that is in the way of a critical one is stopped, with an Event that says why',
        kills: 'nothing-is-preempted',
        async steps(t) {
          const { ordinary } = await t.use(contenders);
          await t.until(ordinary.event('Preempting'));
          await ended(t, ordinary);
        },
      },
    },
  ),
  ...cases(
    { node: PODS, source: `${DOCS}/concepts/scheduling-eviction/assign-pod-node/#nodename` },
    {
      'too-much-cpu-is-rejected': {
        promise: 'A pod that asks for more CPU than the node has fails with OutOfcpu',
        kills: 'admits-anything',
        steps: rejected('cpu-hog', asking({ cpu: '10000' }), 'OutOfcpu'),
      },
      'too-much-memory-is-rejected': {
        promise: 'A pod that asks for more memory than the node has fails with OutOfmemory',
        kills: 'admits-anything',
        steps: rejected('memory-hog', asking({ memory: '100Ti' }), 'OutOfmemory'),
      },
      'wrong-node-is-rejected': {
        promise: 'A pod whose nodeSelector the node does not fit fails with NodeAffinity',
        kills: 'admits-anything',
        steps: rejected('misplaced', { nodeSelector: { 'podproof.test/absent': 'yes' } }, 'NodeAffinity'),
      },
      'wrong-os-is-rejected': {
        promise: 'A pod for another operating system fails with PodOSNotSupported',
        kills: 'admits-any-os',
        steps: rejected('foreign', { os: { name: 'windows' } }, 'PodOSNotSupported'),
      },
      'unsafe-sysctl-is-rejected': {
        promise: 'A pod with a sysctl that the node does not allow fails with SysctlForbidden',
        kills: 'admits-any-sysctl',
        steps: rejected(
          'unsafe',
          { securityContext: { sysctls: [{ name: 'kernel.msgmax', value: '65536' }] } },
          'SysctlForbidden',
        ),
      },
      'taken-port-is-rejected': {
        promise: 'A pod whose hostPort another pod has fails with NodePorts',
        kills: 'admits-anything',
        async steps(t) {
          const spec = {
            hostNetwork: true,
            containers: [container('app', POLITE, { ports: [{ containerPort: 18_080, hostPort: 18_080 }] })],
          };
          await ready(t, await t.create(politePod('port-owner', spec)));
          await rejected('port-rival', spec, 'NodePorts')(t);
        },
      },
    },
  ),
  ...cases(
    { node: PODS, source: `${DOCS}/concepts/containers/images/#image-pull-policy`, needs: ['registry'] },
    {
      'missing-image-is-pulled': {
        promise: 'Under IfNotPresent, an image that the node lacks is pulled, with the Events Pulling and Pulled',
        kills: 'pull-events-lost',
        async steps(t) {
          const pod = await t.use(pulled);
          for (const reason of ['Pulling', 'Pulled']) await t.until(pod.event(reason));
        },
      },
      'present-image-is-not-pulled': {
        promise: 'Under IfNotPresent, an image that the node has is not pulled',
        kills: 'images-seem-absent',
        async steps(t) {
          await t.use(pulled);
          const pod = await pulling(t, 'not-pulled', 'IfNotPresent', 'pulled');
          await ready(t, pod);
          expect(pod.calls('PullImage'), 'its pulls').to.have.lengthOf(0);
        },
      },
      'always-pulls': {
        promise: 'Under Always, the registry is asked even for an image that the node has',
        async steps(t) {
          await t.use(pulled);
          await t.until((await pulling(t, 'pulled-again', 'Always', 'pulled')).answered('PullImage'));
        },
      },
      'never-does-not-pull': {
        promise: 'Under Never, a container whose image is missing waits with ErrImageNeverPull',
        kills: 'waiting-reasons-lost',
        async steps(t) {
          await t.node.registry.offer('unpulled');
          const pod = await pulling(t, 'unpulled', 'Never');
          await t.shows(pod, 'has an ErrImageNeverPull', (shown) => waitsFor(shown) === 'ErrImageNeverPull');
          expect(pod.calls('PullImage'), 'its pulls').to.have.lengthOf(0);
        },
      },
      'failed-pull-is-retried': {
        promise: 'A pull that fails shows as ErrImagePull or ImagePullBackOff, and is tried again after a back-off',
        kills: 'waiting-reasons-lost',
        async steps(t) {
          const pod = await pulling(t, 'late-image', 'IfNotPresent');
          await t.shows(pod, 'shows a failed pull', (shown) => /ErrImagePull|ImagePullBackOff/.test(waitsFor(shown) ?? ''));
          await t.node.registry.offer('late-image');
          await ready(t, pod, after(35, 'back-off'));
          const [first, second] = pod.calls('PullImage');
          expect(second!.t - first!.t, 'ms between the pulls').to.be.above(9000);
        },
      },
      'new-image-restarts': {
        promise: 'A container whose image is changed is restarted with the new one',
        kills: 'changes-unnoticed',
        async steps(t) {
          await t.use(pulled);
          const pod = await t.create(politePod('upgraded', { terminationGracePeriodSeconds: 2 }));
          await ready(t, pod);
          await pod.patchAt('', { spec: { containers: [{ name: 'app', image: imageName('pulled') }] } });
          expect(statusOf(await restartedTo(t, pod, 1), 'app')!.image).to.equal(imageName('pulled'));
        },
      },
    },
  ),
];
