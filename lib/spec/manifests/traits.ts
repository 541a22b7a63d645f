// What a pod has that bears on the kubelet. The names are those of a scenario's features, where it has one.
import type { V1Container, V1PodSpec, V1Probe } from '@kubernetes/client-node';
import { BUGS } from '../../bugs/catalogue.ts';
import { type FeatureName, FEATURES, isSoundShape, type Shape } from '../scenarios/shapes.ts';

const sidecarsOf = ({ initContainers = [] }: V1PodSpec): V1Container[] =>
  initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always');
const initsOf = (spec: V1PodSpec): number => (spec.initContainers?.length ?? 0) - sidecarsOf(spec).length;
const claimsOf = ({ volumes = [] }: V1PodSpec): string[] =>
  volumes.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []);
const probesOf = (container: V1Container): V1Probe[] =>
  [container.startupProbe, container.readinessProbe, container.livenessProbe].filter((probe) => probe !== undefined);

const any = (has: (container: V1Container) => unknown) => (spec: V1PodSpec) =>
  [...(spec.initContainers ?? []), ...spec.containers].some(has);
const mounts = (kind: 'configMap' | 'secret') => (spec: V1PodSpec) =>
  spec.volumes?.some((volume) => volume[kind] ?? volume.projected?.sources?.some((source) => source[kind]));

/** Each has the words for it, and its test. */
const TRAITS = {
  init: ['an init container', (spec) => initsOf(spec) > 0],
  'second-init': ['several init containers', (spec) => initsOf(spec) > 1],
  sidecar: ['a sidecar', (spec) => sidecarsOf(spec).length > 0],
  'second-sidecar': ['several sidecars', (spec) => sidecarsOf(spec).length > 1],
  'probed-sidecar': ["a sidecar's startup probe", (spec) => sidecarsOf(spec).some(({ startupProbe }) => startupProbe)],
  'watched-sidecar': ["a sidecar's probe", (spec) => sidecarsOf(spec).some((each) => each.readinessProbe ?? each.livenessProbe)],
  'hooked-sidecar': ["a sidecar's hook", (spec) => sidecarsOf(spec).some(({ lifecycle }) => lifecycle)],
  'second-app': ['several containers', ({ containers }) => containers.length > 1],
  'startup-probe': ['a startup probe', any(({ startupProbe }) => startupProbe)],
  'readiness-probe': ['a readiness probe', any(({ readinessProbe }) => readinessProbe)],
  'liveness-probe': ['a liveness probe', any(({ livenessProbe }) => livenessProbe)],
  'exec-probe': ['an exec probe', any((each) => probesOf(each).some(({ exec }) => exec))],
  'http-probes': ['an HTTP probe', any((each) => probesOf(each).some(({ httpGet }) => httpGet))],
  'tcp-probes': ['a TCP probe', any((each) => probesOf(each).some(({ tcpSocket }) => tcpSocket))],
  'grpc-probes': ['a gRPC probe', any((each) => probesOf(each).some(({ grpc }) => grpc))],
  'host-port': ['a hostPort', any(({ ports }) => ports?.some(({ hostPort }) => hostPort))],
  'probe-grace': [
    "a probe's own grace period",
    any((each) => probesOf(each).some((probe) => probe.terminationGracePeriodSeconds)),
  ],
  'post-start': ['a postStart hook', any(({ lifecycle }) => lifecycle?.postStart?.exec ?? lifecycle?.postStart?.httpGet)],
  'post-start-sleep': ['a postStart sleep', any(({ lifecycle }) => lifecycle?.postStart?.sleep)],
  'pre-stop': ['a preStop hook', any(({ lifecycle }) => lifecycle?.preStop?.exec ?? lifecycle?.preStop?.httpGet)],
  'pre-stop-sleep': ['a preStop sleep', any(({ lifecycle }) => lifecycle?.preStop?.sleep)],
  'http-hook': ['an httpGet hook', any(({ lifecycle }) => lifecycle?.postStart?.httpGet ?? lifecycle?.preStop?.httpGet)],
  'on-failure': ['the restartPolicy OnFailure', ({ restartPolicy }) => restartPolicy === 'OnFailure'],
  never: ['the restartPolicy Never', ({ restartPolicy }) => restartPolicy === 'Never'],
  'csi-volume': ['a claim', (spec) => claimsOf(spec).length > 0],
  'claim-twice': ['one claim in two volumes', (spec) => new Set(claimsOf(spec)).size < claimsOf(spec).length],
  'sub-path': ['a subPath', any(({ volumeMounts }) => volumeMounts?.some((mount) => mount.subPath ?? mount.subPathExpr))],
  'secret-volume': ['a Secret volume', mounts('secret')],
  'config-volume': ['a ConfigMap volume', mounts('configMap')],
  'secret-env': [
    'a variable from a Secret',
    any(
      ({ env = [], envFrom = [] }) => env.some((each) => each.valueFrom?.secretKeyRef) || envFrom.some((each) => each.secretRef),
    ),
  ],
  device: ['a device', any(({ resources }) => Object.keys(resources?.limits ?? {}).some((name) => name.includes('/')))],
  'memory-limit': ['a memory limit', any(({ resources }) => resources?.limits?.memory)],
  'storage-limit': ['a limit on ephemeral storage', any(({ resources }) => resources?.limits?.['ephemeral-storage'])],
  'pulled-image': ['the imagePullPolicy Always', any(({ imagePullPolicy }) => imagePullPolicy === 'Always')],
  'host-network': ["the node's network", ({ hostNetwork }) => hostNetwork],
  'node-selector': [
    'a choice of nodes by label',
    (spec) => spec.nodeSelector ?? spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution,
  ],
} satisfies Record<string, [string, (spec: V1PodSpec) => unknown]>;

export type Trait = keyof typeof TRAITS;
export const TRAIT_NAMES = Object.keys(TRAITS) as Trait[];

export function traitsOf(spec: V1PodSpec): Trait[] {
  return TRAIT_NAMES.filter((name) => TRAITS[name][1](spec));
}

/** The nearest that a scenario can have. Of two features that do not go together, the first stays. */
export function shapeOf(spec: V1PodSpec): Shape {
  const features = traitsOf(spec).filter((name): name is Trait & FeatureName => name in FEATURES);
  return features.reduce<Shape>((shape, name) => (isSoundShape([...shape, name]) ? [...shape, name] : shape), []);
}

/** By spec, the words for what the pod has of its bug's trigger. */
export function triggersIn(spec: V1PodSpec): Map<string, string> {
  const traits = traitsOf(spec);
  const met = BUGS.flatMap(({ id, shape }): [string, string][] => {
    const found = shape?.map((choices) => traits.find((each) => choices.includes(each)));
    return !found || found.includes(undefined) ? [] : [[id, found.map((trait) => TRAITS[trait!][0]).join(' and ')]];
  });
  return new Map(met);
}
