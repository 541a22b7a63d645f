import type { V1Container } from '@kubernetes/client-node';
import { amountOf } from '../../quantity.ts';
import { type Call, named } from '../../recording/history/calls.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { uidOnNode } from '../../recording/moments/pod-moments.ts';
import { capitalised, DOCS, inEachPod, type Invariant, inWords } from './invariant.ts';

interface Asked {
  mounts?: { containerPath: string; readOnly?: boolean }[];
  env?: { name: string }[];
}

export const specIsDelivered: Invariant = {
  holds: 'Each run of a container gets the volumes, the variables and the memory limit of its spec',
  source: `${DOCS}/reference/kubernetes-api/workload-resources/pod-v1/#Container`,
  excuses: 'A variable from a ConfigMap or a Secret. A limit that the pod had before or after a resize',
  find: inEachPod((pod) =>
    named(pod.criCalls, 'CreateContainer').flatMap((call) => {
      const versions = call.config ? versionsOf(pod, call) : [];
      const lacks = versions.map((container) => lackIn(call, container));
      if (lacks.length === 0 || lacks.includes(undefined)) return [];
      const words = `was made without ${lacks[0]}`;
      return { how: `a container ${words}`, at: call.began, seen: `${capitalised(inWords(pod, call.container!))} ${words}` };
    }),
  ),
};

/** The container as each state of its pod has it. */
function versionsOf({ states }: PodTrace, call: Call): V1Container[] {
  return states
    .filter(({ pod }) => uidOnNode(pod) === call.pod!.uid)
    .flatMap(({ pod: { spec } }) => [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])])
    .filter(({ name }) => name === call.container);
}

function lackIn({ config, resources }: Call, container: V1Container): string | undefined {
  const { mounts = [], env = [] } = config as Asked;
  for (const { mountPath, readOnly } of container.volumeMounts ?? []) {
    const mount = mounts.find(({ containerPath }) => containerPath.replace(/^\//, '') === mountPath.replace(/^\//, ''));
    if (!mount) return 'one of its volumes';
    if (readOnly && !mount.readOnly) return 'the readOnly of one of its volumes';
  }
  if (container.env?.some(({ name, valueFrom }) => !valueFrom && env.every((each) => each.name !== name)))
    return 'one of its variables';
  const limit = Math.ceil(amountOf(container.resources?.limits?.memory));
  return limit > 0 && Math.abs((resources?.memoryLimit ?? 0) - limit) > 1 ? 'its memory limit' : undefined;
}
