import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultKind } from '../faults/fault.ts';
import type { ClusterAccess } from '../node/provider.ts';
import { recordFile, recordInventory, type Scene } from '../node/scene.ts';
import { untilGcIsAtLeast } from './container-gc.ts';
import type { SpecContext } from './context.ts';
import { Deployments } from './deployments.ts';
import type { Made } from './end-of-round.ts';
import { Injector } from './injector.ts';
import { nodeObject } from './node-object.ts';
import { Objects } from './objects.ts';
import { Plugins } from './plugins.ts';
import { Pods } from './pods.ts';
import { StaticPods } from './static-pods.ts';
import { given } from './waiting.ts';

/** The part of a spec's context that acts on the cluster, and judges nothing. */
export type Tools = Omit<SpecContext, 'control' | 'setup' | 'has' | 'check' | 'sample' | 'excuse' | 'note'>;

export function makersFor(scene: Scene, access: ClusterAccess, switchedOff: readonly FaultKind[] = []): Made {
  return {
    pods: new Pods(scene, access),
    staticPods: new StaticPods(scene, access.namespace),
    deployments: new Deployments(scene, access),
    faults: new Injector(scene, switchedOff),
  };
}

export function toolsFor(scene: Scene, access: ClusterAccess, made: Made): Tools {
  const { node, recording } = scene;
  const objects = new Objects(scene, access);
  return {
    node,
    nodeObject: nodeObject(access),
    ...made,
    namespace: access.namespace,
    objects,
    plugins: new Plugins(scene, access, objects),
    entries: recording.entries,
    now: () => recording.now(),
    inventory: () => recordInventory(scene),
    look: (path) => recordFile(scene, path),
    given: (moment, patienceMs) => given(scene, moment, patienceMs),
    letPass: (ms) => sleep(ms, undefined, { signal: recording.signal }),
    untilGcIsAtLeast: (ms) => untilGcIsAtLeast(scene, ms),
  };
}
