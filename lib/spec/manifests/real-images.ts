// A user's pod with its own images, and the ConfigMaps and Secrets that came with it.
import type { V1Container, V1PodSpec, V1Secret } from '@kubernetes/client-node';
import { WITHHELD } from '../../node/names.ts';
import type { Manifest } from '../objects.ts';
import type { Manifests } from './read.ts';
import type { StandIn } from './stand-in.ts';

/** Shorter ones, such as `admin`, would be found in any text. */
const SHORTEST_SECRET = 6;
const CREDENTIAL = /TOKEN|PASS|SECRET|KEY|CREDENTIAL|DSN/i;

/** Each object gets the pod's name before its own, since pods of several namespaces share one here. */
export function withRealImages(name: string, given: V1PodSpec, objects: Manifests['objects']): StandIn {
  const used = new Map<string, Manifest>();
  const KINDS: Record<string, string> = {
    configMap: 'ConfigMap',
    configMapRef: 'ConfigMap',
    configMapKeyRef: 'ConfigMap',
    secret: 'Secret',
    secretRef: 'Secret',
    secretKeyRef: 'Secret',
  };
  const spec = JSON.parse(JSON.stringify(given), (key, value: unknown) => {
    if (!Object.hasOwn(KINDS, key)) return value;
    const reference = value as { name?: string; secretName?: string };
    const field = reference.secretName ? 'secretName' : 'name';
    const object: V1Secret | undefined = objects.find(
      ({ kind, metadata }) => kind === KINDS[key] && metadata?.name === reference[field],
    );
    const metadata = { name: `${name}-${reference[field]}` };
    if (object) used.set(`${KINDS[key]} ${metadata.name}`, { ...object, kind: KINDS[key]!, metadata });
    return { ...reference, [field]: metadata.name };
  }) as V1PodSpec;

  // A pod's spec is recorded, and the kubelet may log it. A Secret is neither.
  const values: Record<string, string> = {};
  const hidden = (container: V1Container): V1Container => {
    const env = (container.env ?? []).map((variable, index) => {
      if (!variable.value || variable.value.includes('$(')) return variable;
      const key = `${container.name}-${index}`;
      values[key] = variable.value;
      return { name: variable.name, valueFrom: { secretKeyRef: { name, key } } };
    });
    return { ...container, env: [...env, { name: WITHHELD, value: '1' }] };
  };
  return {
    spec: { ...spec, containers: spec.containers.map(hidden), initContainers: spec.initContainers?.map(hidden) },
    objects: [...used.values(), { kind: 'Secret', metadata: { name }, stringData: values }],
  };
}

/** A real program may print these. */
export function secretsIn({ objects, workloads }: Manifests): string[] {
  const ofSecrets = objects
    .filter(({ kind }) => kind === 'Secret')
    .flatMap(({ data = {}, stringData = {} }: V1Secret) => [
      ...Object.values(data).map((text) => Buffer.from(String(text), 'base64').toString()),
      ...Object.values(stringData).map(String),
    ]);
  const ofVariables = workloads
    .flatMap(({ spec }) => [...(spec.initContainers ?? []), ...spec.containers])
    .flatMap(({ env = [] }) => env.flatMap(({ name, value = '' }) => (CREDENTIAL.test(name) ? value : [])));
  return [...ofSecrets, ...ofVariables].filter((text) => text.length >= SHORTEST_SECRET);
}
