import type { V1PodSpec, V1ResourceRequirements } from '@kubernetes/client-node';
import { type CaseContext, cases, container, expect, type Fixture, type Pod, podOf, POLITE, politePod } from '../../lib/index.ts';
import { CONTAINERS, PODS } from './nodes.ts';
import { FACTS, MEBIBYTE } from './scripts.ts';
import { DOCS, EVICTION, RESOURCES } from './sources.ts';
import { admitted, cgroupOf, ended, exitOf, fact, mostMemory, podLimit, read, ready, reporting, sharedPod } from './steps.ts';

const sized = (name: string, resources: V1ResourceRequirements): Fixture<Pod> =>
  sharedPod(podOf(name, { containers: [container('app', reporting('app', FACTS), { resources })] }));
const bestEffort = sized('best-effort', {});
const burstable = sized('burstable', { requests: { cpu: '250m', memory: '32Mi' }, limits: { cpu: '500m', memory: '64Mi' } });
const guaranteed = sized('guaranteed', { limits: { cpu: '200m', memory: '48Mi' } });

const pooled = sharedPod(
  podOf('pooled', {
    resources: { limits: { cpu: '300m', memory: '80Mi' }, requests: { cpu: '10m' } },
    containers: [container('app', reporting('app', FACTS))],
  }),
);

const rejected = (name: string, spec: Partial<V1PodSpec>, reason: string) => async (t: CaseContext) => {
  const pod = await t.create(politePod(name, spec));
  const { status } = await admitted(t, pod);
  expect([status!.phase, status!.reason, pod.calls('RunPodSandbox').length]).to.eql(['Failed', reason, 0]);
};
const asking = (requests: Record<string, string>): Partial<V1PodSpec> => ({
  containers: [container('app', POLITE, { resources: { requests } })],
});

/** Two pods that each ask for most of the node's memory, of which the second is critical. */
const contenders: Fixture<{ ordinary: Pod; critical: Pod }> = async (t) => {
  const most = asking({ memory: await mostMemory(t) });
  const ordinary = await t.create(politePod('ordinary', { ...most, terminationGracePeriodSeconds: 2 }));
  await ready(t, ordinary);
  return { ordinary, critical: await t.create(politePod('critical', { ...most, priorityClassName: 'system-node-critical' })) };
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
        kills: 'no-limit-is-least-quota',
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
      'cpu-request-gives-shares': {
        promise: 'A container has 1024 shares for each CPU that it requests, whatever its limit',
        kills: 'shares-follow-limit',
        async steps(t) {
          const pod = await t.use(burstable);
          await ready(t, pod);
          expect(pod.calls('CreateContainer')[0]!.call.resources?.cpuShares).to.equal(256);
        },
      },
      'pod-has-sum-of-limits': {
        promise: "A pod's cgroup has the sum of its containers' memory limits",
        kills: 'pods-have-no-limits',
        steps: async (t) => expect(await podLimit(t, await t.use(burstable))).to.equal(64 * MEBIBYTE),
      },
      'pod-limit-holds-containers': {
        promise: "A container with no limits of its own has those of the pod's spec.resources",
        kills: 'pod-resources-ignored',
        needs: ['pod-resources'],
        async steps(t) {
          await fact(pooled, ['app', 'memory'], String(80 * MEBIBYTE))(t);
          await fact(pooled, ['app', 'quota'], /^30000\b/)(t);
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
          const paths = await Promise.all(
            [bestEffort, burstable, guaranteed].map(async (from) => cgroupOf(t, await t.use(from))),
          );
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
      'too-much-disk-is-rejected': {
        promise: 'A pod that asks for more ephemeral-storage than the node has fails with OutOfephemeral-storage',
        kills: 'admits-anything',
        steps: rejected('disk-hog', asking({ 'ephemeral-storage': '100Pi' }), 'OutOfephemeral-storage'),
      },
      'cluster-resource-is-admitted': {
        promise: 'A pod may ask for an extended resource that is not of its node, such as one of the whole cluster',
        kills: 'cluster-resources-reject',
        async steps(t) {
          const containers = [container('app', POLITE, { resources: { limits: { 'podproof.test/licence': '1' } } })];
          expect((await admitted(t, await t.create(podOf('licensed', { containers })))).status!.phase).to.equal('Running');
        },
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
];
