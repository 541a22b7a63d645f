import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultKind } from '../faults/fault.ts';
import { stretched } from '../judge/checks/deadline.ts';
import type { ClusterAccess } from '../node/provider.ts';
import { recordFile, recordInventory, type Testbed } from '../node/testbed.ts';
import { given, untilGcIsAtLeast, watchDeadline } from './waiting.ts';
import type { SpecContext } from './context.ts';
import { Deployments } from './deployments.ts';
import { Injector } from './injector.ts';
import { kubeletApi } from './kubelet-api.ts';
import { nodeObject } from './node-object.ts';
import { Objects } from './objects.ts';
import { Plugins } from './plugins.ts';
import { Pods } from './pods.ts';
import { StaticPods } from './static-pods.ts';

/** The part of a spec's context that acts on the cluster, and judges nothing. */
export type Tools = Omit<SpecContext, 'control' | 'setup' | 'has' | 'check' | 'sample' | 'excuse' | 'note'>;

/** What a spec has made. */
export interface Made {
  pods: Pods;
  staticPods: StaticPods;
  deployments: Deployments;
  faults: Injector;
}

export function makersFor(testbed: Testbed, access: ClusterAccess, switchedOff: readonly FaultKind[] = []): Made {
  return {
    pods: new Pods(testbed, access),
    staticPods: new StaticPods(testbed, access.namespace),
    deployments: new Deployments(testbed, access),
    faults: new Injector(testbed, switchedOff),
  };
}

export function toolsFor(testbed: Testbed, access: ClusterAccess, made: Made): Tools {
  const { node, recording } = testbed;
  const objects = new Objects(testbed, access);
  return {
    node,
    nodeObject: nodeObject(access),
    kubeletApi: kubeletApi(testbed, access),
    ...made,
    namespace: access.namespace,
    objects,
    plugins: new Plugins(testbed, access, objects),
    entries: recording.entries,
    now: () => recording.now(),
    inventory: () => recordInventory(testbed),
    look: (path) => recordFile(testbed, path),
    given: (moment, patienceMs) => given(testbed, moment, patienceMs),
    watch: (moments, deadline) => watchDeadline(testbed, moments, stretched(deadline)),
    letPass: (ms) => sleep(ms, undefined, { signal: recording.signal }),
    untilGcIsAtLeast: (ms) => untilGcIsAtLeast(testbed, ms),
  };
}
