// Settings whose effect this node may lack the means to show. These cases check what the kubelet asks of the runtime.
import {
  type CaseDefinition,
  cases,
  container,
  expect,
  type Fixture,
  type Pod,
  podOf,
  POLITE,
  withVolume,
} from '../../lib/index.ts';
import { CONTAINERS } from './nodes.ts';
import { DOCS, POD_API, VOLUMES } from './sources.ts';
import { ready } from './steps.ts';

const LONG_NAME = `particular-${'x'.repeat(51)}-and-longer`;

const particular: Fixture<Pod> = async (t) => {
  const app = container('app', POLITE, {
    ports: ['UDP', 'SCTP'].map((protocol) => ({ protocol, containerPort: 5353 })),
    securityContext: { seLinuxOptions: { level: 's0:c3,c4' } },
  });
  const manifest = podOf(LONG_NAME, {
    hostIPC: true,
    securityContext: { seLinuxOptions: { level: 's0:c1,c2' } },
    containers: [app],
  });
  const volume = { name: 'own', emptyDir: {} };
  const pod = await t.create(withVolume(manifest, volume, { mountPropagation: 'HostToContainer' }));
  await ready(t, pod);
  return pod;
};

/** `expected` has paths into the request, such as `security.privileged`, and their values. */
const asks =
  (method: string, expected: object): CaseDefinition['steps'] =>
  async (t) =>
    expect((await t.use(particular)).calls(method)[0]!.call.config, `its ${method}`).to.deep.nested.include(expected);

export default [
  ...cases(
    { node: CONTAINERS, source: `${POD_API}#Container` },
    {
      'ports-keep-protocol': {
        promise: "A sandbox is made with each port's protocol",
        kills: 'no-host-ports',
        steps: asks('RunPodSandbox', { 'ports[0].protocol': 'UDP', 'ports[1].protocol': 'SCTP' }),
      },
      'long-name-is-cut': {
        promise: "A pod's hostname is its name, cut to 63 characters and not ending in a hyphen",
        kills: 'no-hostname',
        steps: asks('RunPodSandbox', { hostname: LONG_NAME.slice(0, 62) }),
      },
      'host-ipc-is-shared': {
        promise: "With hostIPC, a container is put into the node's IPC namespace",
        kills: 'namespaces-ignored',
        steps: asks('CreateContainer', { 'security.namespaces.ipc': 'Node' }),
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${DOCS}/tasks/configure-pod-container/security-context/#assign-selinux-labels-to-a-container` },
    {
      'selinux-level-is-asked-for': {
        promise: "A sandbox is made with the pod's seLinuxOptions, and a container with its own",
        kills: 'no-sandbox-settings',
        async steps(t) {
          await asks('RunPodSandbox', { 'linux.security.selinux.level': 's0:c1,c2' })(t);
          await asks('CreateContainer', { 'security.selinux.level': 's0:c3,c4' })(t);
        },
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${VOLUMES}#mount-propagation` },
    {
      'propagation-is-asked-for': {
        promise: 'A mount is made with its mountPropagation, and is private without one',
        kills: 'volumes-not-mounted',
        steps: asks('CreateContainer', { 'mounts[0].propagation': 'Private', 'mounts[1].propagation': 'HostToContainer' }),
      },
    },
  ),
];
