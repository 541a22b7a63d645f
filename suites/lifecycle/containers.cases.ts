import type { V1EnvVar, V1Pod } from '@kubernetes/client-node';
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
  statusOf,
  withVolume,
} from '../../lib/index.ts';
import { CONTAINERS } from './nodes.ts';
import { DOCS, LIFECYCLE, POD_API } from './sources.ts';
import { after, conditionIn, fact, read, ready, reporting, runs, sharedPod, synced, waitsFor } from './steps.ts';

const field = (name: string, fieldPath: string): V1EnvVar => ({ name, valueFrom: { fieldRef: { fieldPath } } });
const printing = (...names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, `echo "\${${name}-unset}"`]));

const configured: Fixture<Pod> = async (t) => {
  await t.objects.create({ kind: 'ConfigMap', metadata: { name: 'settings' }, data: { COLOUR: 'green', SHAPE: 'round' } });
  await t.objects.create({ kind: 'Secret', metadata: { name: 'login' }, stringData: { WORD: 'sesame' } });
  await t.objects.create({ kind: 'Service', metadata: { name: 'backend' }, spec: { ports: [{ port: 1234 }] } });
  const env: V1EnvVar[] = [
    { name: 'PLAIN', value: 'one' },
    { name: 'DEPENDENT', value: '$(PLAIN) $(LATER) $$(PLAIN)' },
    { name: 'LATER', value: 'two' },
    { name: 'SHAPE', value: 'square' },
    { name: 'OF_MAP', valueFrom: { configMapKeyRef: { name: 'settings', key: 'COLOUR' } } },
    { name: 'OF_SECRET', valueFrom: { secretKeyRef: { name: 'login', key: 'WORD' } } },
    { name: 'OPTIONAL', valueFrom: { configMapKeyRef: { name: 'absent', key: 'any', optional: true } } },
    { name: 'NO_KEY', valueFrom: { configMapKeyRef: { name: 'settings', key: 'absent', optional: true } } },
    { name: 'NO_SECRET', valueFrom: { secretKeyRef: { name: 'absent', key: 'any', optional: true } } },
    { name: 'NO_WORD', valueFrom: { secretKeyRef: { name: 'login', key: 'absent', optional: true } } },
    ...Object.entries({
      POD_IPS: 'status.podIPs',
      POD: 'metadata.name',
      SPACE: 'metadata.namespace',
      ID: 'metadata.uid',
      TIER: "metadata.labels['tier']",
    }).map(([name, path]) => field(name, path)),
    ...Object.entries({ NODE: 'spec.nodeName', POD_IP: 'status.podIP', HOST_IP: 'status.hostIP' }).map(([name, path]) =>
      field(name, path),
    ),
    { name: 'MEMORY', valueFrom: { resourceFieldRef: { resource: 'limits.memory', divisor: '1Mi' } } },
    { name: 'CPU', valueFrom: { resourceFieldRef: { resource: 'limits.cpu' } } },
  ];
  const facts = {
    ...printing('PLAIN', 'DEPENDENT', 'SHAPE', 'OF_MAP', 'OF_SECRET', 'COLOUR', 'BACKEND_SERVICE_PORT', 'MEMORY', 'CPU'),
    optional: 'echo ${OPTIONAL-unset} ${NO_KEY-unset} ${NO_SECRET-unset} ${NO_WORD-unset}',
    prefixed: 'echo $MY_WORD $MY_SHAPE',
    metadata: 'echo $POD $SPACE $ID $TIER',
    place: 'echo $NODE $POD_IP $POD_IPS $HOST_IP',
    args: 'echo $ARGS',
    folder: 'pwd',
    hostname: 'busybox hostname',
    hosts: 'cat /etc/hosts',
    resolver: 'cat /etc/resolv.conf',
    address: 'busybox ip -o -4 address show eth0',
    processes: 'ps | grep -c "[s]leep 77[7]"',
  };
  const app = container('app', `ARGS="$0 $1"; sleep 1; ${reporting('app', facts)}`, {
    args: ['first', '$(PLAIN)'],
    workingDir: '/tmp',
    env,
    envFrom: [
      { configMapRef: { name: 'absent', optional: true } },
      { secretRef: { name: 'absent', optional: true } },
      { configMapRef: { name: 'settings' } },
      { configMapRef: { name: 'settings' }, prefix: 'MY_' },
      { secretRef: { name: 'login' }, prefix: 'MY_' },
    ],
    resources: { limits: { memory: '64Mi' } },
  });
  const spec = {
    containers: [container('neighbour', `sleep 777 & ${POLITE}`), app],
    hostname: 'own-name',
    subdomain: 'family',
    hostAliases: [{ ip: '192.0.2.7', hostnames: ['alias.test'] }],
    dnsPolicy: 'None',
    dnsConfig: { nameservers: ['192.0.2.53'], searches: ['one.test'], options: [{ name: 'ndots', value: '3' }] },
  };
  return t.create(podOf('configured', spec, { labels: { tier: 'web' } }));
};

const STATUS = (name: string): string => `grep ^${name}: /proc/self/status`;
const confined = sharedPod(
  podOf('confined', {
    shareProcessNamespace: true,
    securityContext: {
      ...{ runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
      ...{ runAsUser: 1000, runAsGroup: 2000, fsGroup: 3000, supplementalGroups: [4000] },
      sysctls: [{ name: 'net.ipv4.ip_local_port_range', value: '20000 30000' }],
    },
    containers: [
      container(
        'app',
        reporting('app', {
          user: 'busybox id -u; busybox id -g',
          groups: STATUS('Groups'),
          owner: 'busybox stat -c %g /scratch',
          ports: 'busybox xargs < /proc/sys/net/ipv4/ip_local_port_range',
          pid: 'echo ${$}',
          seccomp: STATUS('Seccomp'),
          filters: STATUS('Seccomp_filters'),
          kernel: 'grep " /proc/sys " /proc/mounts',
        }),
      ),
      container(
        'strict',
        reporting('strict', {
          user: 'busybox id -u',
          write: 'touch /tmp/file',
          privileges: STATUS('NoNewPrivs'),
          filters: STATUS('Seccomp_filters'),
          capabilities: STATUS('CapBnd'),
        }),
        {
          securityContext: {
            ...{ runAsUser: 1001, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false },
            capabilities: { drop: ['ALL'], add: ['NET_BIND_SERVICE'] },
            seccompProfile: { type: 'Unconfined' },
          },
        },
      ),
    ],
  }),
);

const PID_NAMESPACE = ['readlink', '/proc/self/ns/pid'];
const onHost = sharedPod(
  podOf('on-host', {
    hostNetwork: true,
    hostPID: true,
    containers: [
      container('app', reporting('app', { hostname: 'busybox hostname', processes: `busybox ${PID_NAMESPACE.join(' ')}` })),
    ],
  }),
);

/** It starts when the Service and the ConfigMap of `configured` are there. */
const unlinked: Fixture<Pod> = async (t) => {
  await ready(t, await t.use(configured));
  const containers = [
    container(
      'app',
      reporting('app', { ...printing('BACKEND_SERVICE_PORT', 'KUBERNETES_SERVICE_PORT'), hosts: 'cat /etc/hosts' }),
    ),
  ];
  const volume = { name: 'hosts', configMap: { name: 'settings' } };
  return t.create(
    withVolume(podOf('unlinked', { enableServiceLinks: false, containers }), volume, {
      mountPath: '/etc/hosts',
      subPath: 'COLOUR',
    }),
  );
};

async function refused(t: CaseContext, manifest: V1Pod): Promise<void> {
  const shown = await t.shows(
    await t.create(manifest),
    'runs or has met an error',
    (pod) => runs(pod) || /Err/.test(waitsFor(pod) ?? ''),
  );
  expect(waitsFor(shown)).to.equal('CreateContainerConfigError');
}

const ENVIRONMENT = `${POD_API}#environment-variables`;
const SECURITY = `${DOCS}/tasks/configure-pod-container/security-context/`;
const placeOf = ({ spec, status }: V1Pod): string => `${spec!.nodeName} ${status!.podIP} ${status!.podIP} ${status!.hostIP}`;

export default [
  ...cases(
    { node: CONTAINERS, source: ENVIRONMENT },
    {
      'env-has-values': {
        promise: 'A container has the variables of its env',
        kills: 'no-environment',
        steps: fact(configured, ['app', 'PLAIN'], 'one'),
      },
      'env-expands-earlier': {
        promise: '$(NAME) in a value is an earlier variable, and a later or an escaped one stays as it is',
        kills: 'no-environment',
        steps: fact(configured, ['app', 'DEPENDENT'], 'one $(LATER) $(PLAIN)'),
      },
      'env-reads-config-map': {
        promise: "A variable can be a ConfigMap's key",
        kills: 'no-environment',
        steps: fact(configured, ['app', 'OF_MAP'], 'green'),
      },
      'env-reads-secret': {
        promise: "A variable can be a Secret's key",
        kills: 'no-environment',
        steps: fact(configured, ['app', 'OF_SECRET'], 'sesame'),
      },
      'env-skips-optional': {
        promise: 'An optional key, ConfigMap or Secret that is missing leaves its variable unset',
        kills: 'optional-is-required',
        steps: fact(configured, ['app', 'optional'], 'unset unset unset unset'),
      },
      'env-from-takes-all': {
        promise: "envFrom gives each of a ConfigMap's keys",
        kills: 'no-environment',
        steps: fact(configured, ['app', 'COLOUR'], 'green'),
      },
      'env-from-has-prefix': {
        promise: 'envFrom puts its prefix before each key of a Secret or a ConfigMap',
        kills: 'no-environment',
        steps: fact(configured, ['app', 'prefixed'], 'sesame round'),
      },
      'env-beats-env-from': {
        promise: 'env wins over envFrom',
        kills: 'no-environment',
        steps: fact(configured, ['app', 'SHAPE'], 'square'),
      },
      'env-has-services': {
        promise: "A container has variables for its namespace's Services, unless enableServiceLinks is false",
        kills: 'no-service-links',
        async steps(t) {
          await fact(configured, ['app', 'BACKEND_SERVICE_PORT'], '1234')(t);
          await fact(unlinked, ['app', 'BACKEND_SERVICE_PORT'], 'unset')(t);
        },
      },
      'env-has-api-server': {
        promise: "A container has the API server's variables, whatever enableServiceLinks says",
        kills: 'no-service-links',
        steps: fact(unlinked, ['app', 'KUBERNETES_SERVICE_PORT'], '443'),
      },
      'env-needs-key': {
        promise: 'A container that names a missing key waits with CreateContainerConfigError',
        kills: 'missing-key-is-optional',
        async steps(t) {
          await t.use(configured);
          const env = [{ name: 'NEEDED', valueFrom: { secretKeyRef: { name: 'login', key: 'absent' } } }];
          await refused(t, podOf('keyless', { containers: [container('app', POLITE, { env })] }));
        },
      },
      'env-awaits-object': {
        promise: 'A container whose ConfigMap is missing waits with CreateContainerConfigError, and starts when it is there',
        kills: 'no-environment',
        async steps(t) {
          const pod = await t.create(
            podOf('unconfigured', { containers: [container('app', POLITE, { envFrom: [{ configMapRef: { name: 'late' } }] })] }),
          );
          await t.shows(pod, 'has a CreateContainerConfigError', (shown) => waitsFor(shown) === 'CreateContainerConfigError');
          await t.objects.create({ kind: 'ConfigMap', metadata: { name: 'late' } });
          await ready(t, pod, after(15, "a failed sync's back-off"));
        },
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${DOCS}/concepts/workloads/pods/downward-api/` },
    {
      'env-has-metadata': {
        promise: "A variable can be the pod's name, namespace, UID or label",
        kills: 'fields-are-empty',
        steps: fact(configured, ['app', 'metadata'], ({ metadata }) => `configured ${metadata!.namespace} ${metadata!.uid} web`),
      },
      'env-has-place': {
        promise: "A variable can be the node's name, the pod's address or the node's",
        kills: 'runtime-fields-empty',
        steps: fact(configured, ['app', 'place'], placeOf),
      },
      'env-has-limit': {
        promise: "A variable can be the container's limit, in units of its divisor",
        kills: 'resource-fields-empty',
        steps: fact(configured, ['app', 'MEMORY'], '64'),
      },
      'env-has-allocatable': {
        promise: "A limit that the container lacks is given as the node's allocatable",
        kills: 'no-default-limits',
        steps: fact(configured, ['app', 'CPU'], /^[1-9]\d*$/),
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${POD_API}#entrypoint` },
    {
      'args-follow-command': {
        promise: 'args follow the command, with their variables filled in',
        kills: 'no-environment',
        steps: fact(configured, ['app', 'args'], 'first one'),
      },
      'working-dir-is-used': {
        promise: 'A container starts in its workingDir',
        kills: 'working-dir-ignored',
        steps: fact(configured, ['app', 'folder'], '/tmp'),
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${POD_API}#hostname-and-name-resolution` },
    {
      'hostname-is-set': {
        promise: 'A pod has its spec.hostname',
        kills: 'no-hostname',
        steps: fact(configured, ['app', 'hostname'], 'own-name'),
      },
      'hosts-has-pod': {
        promise: "/etc/hosts has the pod's own name",
        kills: 'hosts-file-empty',
        steps: fact(configured, ['app', 'hosts'], /\d\town-name/),
      },
      'hosts-has-subdomain': {
        promise: "With a subdomain, /etc/hosts has the pod's full name",
        kills: 'subdomain-ignored',
        steps: fact(configured, ['app', 'hosts'], /\d\town-name\.family\.\S+\.svc\./),
      },
      'hosts-can-be-mounted': {
        promise: 'A volume that is mounted at /etc/hosts takes the place of that file',
        kills: 'volumes-not-mounted',
        steps: fact(unlinked, ['app', 'hosts'], 'green'),
      },
      'hosts-has-aliases': {
        promise: '/etc/hosts has the hostAliases',
        kills: 'no-host-aliases',
        steps: fact(configured, ['app', 'hosts'], /192\.0\.2\.7\talias\.test/),
      },
      'dns-config-is-used': {
        promise: "Under the dnsPolicy None, the resolver has the dnsConfig's servers, searches and options",
        kills: 'no-dns-config',
        steps: fact(configured, ['app', 'resolver'], /^(?=.*nameserver 192\.0\.2\.53)(?=.*search one\.test)(?=.*ndots:3)/),
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${POD_API}#hosts-namespaces` },
    {
      'host-network-is-shared': {
        promise: "A pod on the host's network has the host's hostname",
        kills: 'no-sandbox-settings',
        steps: async (t) => fact(onHost, ['app', 'hostname'], (await t.node.run(['uname', '-n'])).trim())(t),
      },
      'host-processes-are-shared': {
        promise: "With hostPID, a container sees the node's processes",
        kills: 'namespaces-ignored',
        steps: async (t) => fact(onHost, ['app', 'processes'], (await t.node.run(PID_NAMESPACE)).trim())(t),
      },
      'processes-are-private': {
        promise: "A container does not see its neighbour's processes",
        kills: 'namespaces-ignored',
        steps: fact(configured, ['app', 'processes'], '0'),
      },
      'processes-can-be-shared': {
        promise: "With shareProcessNamespace, a container's first process is not process 1",
        kills: 'processes-never-shared',
        steps: fact(confined, ['app', 'pid'], /^(?!1$)\d+$/),
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: SECURITY },
    {
      'runs-as-user': {
        promise: "A container runs as the pod's runAsUser and runAsGroup",
        kills: 'pod-user-ignored',
        steps: fact(confined, ['app', 'user'], '1000 2000'),
      },
      'container-user-wins': {
        promise: "A container's own runAsUser wins over the pod's",
        kills: 'container-user-ignored',
        steps: fact(confined, ['strict', 'user'], '1001'),
      },
      'has-supplemental-groups': {
        promise: 'A container is in the fsGroup and the supplementalGroups',
        kills: 'groups-ignored',
        steps: fact(confined, ['app', 'groups'], /\b3000\b.*\b4000\b/),
      },
      'fs-group-owns-volume': {
        promise: 'A volume belongs to the fsGroup',
        kills: 'volumes-not-owned',
        steps: fact(confined, ['app', 'owner'], '3000'),
      },
      'root-can-be-read-only': {
        promise: "With readOnlyRootFilesystem, a container cannot write to its image's files",
        kills: 'root-stays-writable',
        steps: fact(confined, ['strict', 'write'], /Read-only/),
      },
      'privileges-cannot-grow': {
        promise: 'Without allowPrivilegeEscalation, a container has no_new_privs',
        kills: 'privileges-can-grow',
        steps: fact(confined, ['strict', 'privileges'], /\s1$/),
      },
      'capabilities-are-set': {
        promise: 'A container has only the capabilities that it adds, if it drops all',
        kills: 'capabilities-ignored',
        steps: fact(confined, ['strict', 'capabilities'], /\s0+400$/),
      },
      'seccomp-is-applied': {
        promise: "A pod's seccomp profile RuntimeDefault is applied",
        kills: 'no-seccomp',
        steps: fact(confined, ['app', 'seccomp'], /\s2$/),
      },
      'container-seccomp-wins': {
        promise: "A container's own seccomp profile wins over the pod's",
        kills: 'container-seccomp-ignored',
        async steps(t) {
          const pod = await t.use(confined);
          // The node may have filters of its own, which every process inherits.
          const filtersOf = async (name: string): Promise<number> =>
            Number(/filters:\s+(\d+)/.exec(await read(t, pod, `${name}.facts`, /^end$/m))?.[1]);
          expect(await filtersOf('strict'), 'the filters of the one that is Unconfined').to.be.below(await filtersOf('app'));
        },
      },
      'kernel-is-read-only': {
        promise: 'A container that is not privileged has /proc/sys read-only',
        kills: 'kernel-stays-writable',
        steps: fact(confined, ['app', 'kernel'], / ro,/),
      },
      'root-is-refused': {
        promise: 'With runAsNonRoot, a container that would run as root is not started',
        kills: 'root-is-allowed',
        steps: (t) => refused(t, politePod('non-root', { securityContext: { runAsNonRoot: true } })),
      },
      'user-zero-is-refused': {
        promise: 'With runAsNonRoot, a container whose runAsUser is 0 is not started',
        kills: 'user-zero-is-allowed',
        steps: (t) => refused(t, politePod('user-zero', { securityContext: { runAsNonRoot: true, runAsUser: 0 } })),
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${DOCS}/tasks/administer-cluster/sysctl-cluster/` },
    {
      'safe-sysctl-is-set': {
        promise: 'A pod has the safe sysctls that it sets',
        kills: 'no-sandbox-settings',
        steps: fact(confined, ['app', 'ports'], '20000 30000'),
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${POD_API}#PodStatus` },
    {
      'status-has-pod-ip': {
        promise: "podIP and podIPs have the address of the pod's interface",
        kills: 'no-pod-ips',
        async steps(t) {
          const { podIP = 'none', podIPs } = (await ready(t, await t.use(configured))).status!;
          expect(podIPs?.[0]?.ip).to.equal(podIP);
          await fact(configured, ['app', 'address'], new RegExp(`inet ${podIP}/`))(t);
        },
      },
      'status-has-host-ip': {
        promise: "hostIP is the node's address, and so is the podIP of a pod on the host's network",
        kills: 'host-pods-lack-address',
        async steps(t) {
          const { hostIP, podIP } = (await ready(t, await t.use(onHost))).status!;
          const address = (await t.nodeObject.read()).status!.addresses!.find(({ type }) => type === 'InternalIP')!.address;
          expect([hostIP, podIP]).to.eql([address, address]);
        },
      },
      'status-names-container': {
        promise: "A container's status has its id in the runtime, and its image's",
        async steps(t) {
          const pod = await t.use(onHost);
          const { containerID, imageID, image } = statusOf(await ready(t, pod), 'app')!;
          expect(containerID).to.match(new RegExp(`^[\\w-]+://${pod.calls('StartContainer')[0]!.call.containerId}$`));
          expect([image, imageID].join(' ')).to.match(/podproof\/workload.* .*[0-9a-f]{64}/);
        },
      },
      'status-has-resources': {
        promise: "A running container's status has the requests and limits that are in effect",
        kills: 'status-lacks-resources',
        needs: ['pod-resize'],
        steps: async (t) =>
          expect(statusOf(await ready(t, await t.use(configured)), 'app')).to.deep.include({
            allocatedResources: { memory: '64Mi' },
            resources: { limits: { memory: '64Mi' }, requests: { memory: '64Mi' } },
          }),
      },
      'start-time-stays': {
        promise: 'startTime is set once',
        kills: 'start-time-moves',
        async steps(t) {
          const pod = await t.use(onHost);
          await ready(t, pod);
          await t.letPass(2000);
          await synced(t, pod);
          expect(
            new Set(pod.history().flatMap((state) => String(state.pod.status?.startTime ?? '') || [])).size,
            'its values',
          ).to.equal(1);
        },
      },
      'generation-is-observed': {
        promise: "observedGeneration follows a change of the pod's spec",
        kills: 'updates-unheard',
        needs: ['observed-generation'],
        async steps(t) {
          const pod = await t.use(confined);
          await ready(t, pod);
          await pod.patch({ spec: { activeDeadlineSeconds: 3600 } });
          await t.shows(pod, 'has the observedGeneration 2', ({ status }) => status?.observedGeneration === 2);
        },
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${LIFECYCLE}#pod-conditions` },
    {
      'running-pod-has-conditions': {
        promise: 'A pod that runs has PodScheduled, PodReadyToStartContainers, Initialized, ContainersReady and Ready, all True',
        kills: 'readiness-unreported',
        needs: ['sandbox-condition'],
        async steps(t) {
          const shown = await ready(t, await t.use(onHost));
          const types = ['PodScheduled', 'PodReadyToStartContainers', 'Initialized', 'ContainersReady', 'Ready'];
          expect(
            types.filter((type) => conditionIn(shown, type)?.status !== 'True'),
            'those that are not',
          ).to.eql([]);
        },
      },
    },
  ),
];
