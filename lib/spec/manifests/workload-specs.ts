// A user's workloads as cases.
import type { V1PodSpec } from '@kubernetes/client-node';
import { killed, stopped, upgradedInPlace } from '../../faults/services.ts';
import type { CaseContext, CaseNode } from '../cases.ts';
import { Life } from '../life.ts';
import type { Need } from '../needs.ts';
import { cases, type Spec } from '../spec.ts';
import { podOf } from '../workloads.ts';
import { fitted, nodesFor } from './capacity.ts';
import { confined } from './confine.ts';
import type { Manifests, Workload } from './read.ts';
import { withRealImages } from './real-images.ts';
import { type StandIn, standIn } from './stand-in.ts';
import { type Trait, traitsOf } from './traits.ts';

const SOURCE = 'https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/';
/** With room for a prefix and a number, within the 63 characters of a hostname. */
const LONGEST_NAME = 45;
const NEEDS: Partial<Record<Trait, Need>> = {
  sidecar: 'sidecars',
  'post-start-sleep': 'sleep-hooks',
  'pre-stop-sleep': 'sleep-hooks',
};

interface Played extends StandIn {
  id: string;
  workload: Workload;
  replaced: string[];
}

function playedOf({ workloads, objects }: Manifests, isReal: boolean): Played[] {
  const taken = new Set<string>();
  return workloads.map((workload) => {
    const base = `${workload.kind}-${workload.name}`
      .toLowerCase()
      .slice(0, LONGEST_NAME)
      .replace(/[^a-z0-9]+/g, '-')
      .replace(/^-|-$/g, '');
    let id = base;
    for (let number = 2; taken.has(id); number++) id = `${base}-${number}`;
    taken.add(id);
    const replaced = new Set<string>();
    const say = (text: string): void => void replaced.add(text);
    const safe = fitted(confined(workload.spec, say), say, !isReal);
    return { id, workload, ...(isReal ? withRealImages(id, safe, objects) : standIn(id, safe, say)), replaced: [...replaced] };
  });
}

interface Routine {
  /** The tag, and with a hyphen the start of each id. */
  tag: string;
  promise: string;
  node: Omit<CaseNode, 'name'>;
  steps: (life: Life, t: CaseContext) => Promise<void>;
}

const LIFE: Routine = {
  tag: 'workload',
  promise: 'starts, recovers from a crash, outlives restarts of the kubelet and the runtime, and goes when it is deleted',
  node: { needs: ['services', 'runtime-edits'], faults: [() => killed('kubelet'), () => stopped('runtime')] },
  async steps(life, t) {
    if (life.restarts) await life.crash();
    for (const service of ['kubelet', 'runtime']) (await life.endure(`a restart of the ${service}`)).forEach(t.note);
    if (!life.restarts) await life.crash();
    await life.end();
  },
};

export const IN_PLACE = 'in-place';

const UPGRADE: Routine = {
  tag: IN_PLACE,
  promise: 'runs on while the kubelet and the runtime are replaced under it',
  node: { needs: ['services'], faults: [upgradedInPlace] },
  async steps(life, t) {
    (await life.endure('the upgrade in place')).forEach(t.note);
    await life.end();
  },
};

function specsOf(manifests: Manifests, isReal: boolean, { tag, promise, node, steps }: Routine): Spec[] {
  const all = playedOf(manifests, isReal);
  const numbers = nodesFor(all.map(({ spec }) => spec));
  const nodes = [...new Set(numbers)].map((number): CaseNode => ({ ...node, name: `${tag}-${number + 1}` }));
  return all.map(({ id, workload, spec, objects, replaced }, index) => {
    const definition = {
      promise: `${workload.kind} ${workload.name} ${promise}`,
      needs: traitsOf(spec).flatMap((trait) => NEEDS[trait] ?? []),
      async steps(t: CaseContext): Promise<void> {
        for (const object of objects) await t.objects.create(object);
        await steps(await Life.begin(t, podOf(id, spec), isReal), t);
      },
    };
    const [made] = cases({ node: nodes[numbers[index]!]!, source: SOURCE }, { [`${tag}-${id}`]: definition }) as [Spec];
    return {
      ...made,
      tags: [tag],
      case: { ...made.case!, location: workload.source },
      workload: { source: workload.source, replaced, shape: workload.spec },
    };
  });
}

export function workloadSpecs(manifests: Manifests, isReal = false): Spec[] {
  return specsOf(manifests, isReal, LIFE);
}

const HTTP = { httpGet: { port: 80 }, periodSeconds: 2, timeoutSeconds: 5 };
const COMMAND = { exec: { command: [] }, periodSeconds: 2, timeoutSeconds: 5 };
const SIZE = { cpu: '100m', memory: '32Mi' };
/** For one who has named no workload. */
const SAMPLES: Record<string, V1PodSpec> = {
  plain: { containers: [{ name: 'app' }] },
  probed: {
    initContainers: [{ name: 'init' }],
    containers: [{ name: 'app', startupProbe: HTTP, readinessProbe: COMMAND, livenessProbe: HTTP }],
  },
  guaranteed: {
    containers: [{ name: 'app', resources: { limits: SIZE }, volumeMounts: [{ name: 'settings', mountPath: '/settings' }] }],
    volumes: [{ name: 'settings', configMap: {} }],
  },
  'with-sidecar': {
    initContainers: [{ name: 'proxy', restartPolicy: 'Always', startupProbe: HTTP }],
    containers: [{ name: 'app' }],
  },
};

export function inPlaceSpecs(manifests: Manifests | undefined, isReal = false): Spec[] {
  if (manifests) return specsOf(manifests, isReal, UPGRADE).map((each) => ({ ...each, workload: undefined }));
  const workloads = Object.entries(SAMPLES).map(([name, spec]) => ({ kind: 'Pod', name, source: '', spec }));
  return inPlaceSpecs({ workloads, objects: [] });
}
