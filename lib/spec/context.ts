import type { NamedPod } from '../faults/fault.ts';
import type { Deadline } from '../judge/checks/deadline.ts';
import type { CheckOutcome } from '../judge/checks/outcome.ts';
import type { Node } from '../node/node.ts';
import type { Entry, FileState, Inventory } from '../recording/entry.ts';
import type { Moment } from '../recording/moments/moment.ts';
import type { Assert } from './checker.ts';
import type { Seen } from './assertions.ts';
import type { Deployments } from './deployments.ts';
import type { Injector } from './injector.ts';
import type { KubeletApi } from './kubelet-api.ts';
import type { Need } from './needs.ts';
import type { NodeObject } from './node-object.ts';
import type { Objects } from './objects.ts';
import type { Plugins } from './plugins.ts';
import type { Pods } from './pods.ts';
import type { StaticPods } from './static-pods.ts';
import type { Setup } from '../node/provider.ts';

/** What a spec works with. It holds no clean-up code: the harness undoes its faults and removes its pods. */
export interface SpecContext<Check extends string = string> {
  node: Node;
  /** The node's object in the API. */
  nodeObject: NodeObject;
  kubeletApi: KubeletApi;
  /** True in the control of an open bug's proof: the body must leave out the trigger, and nothing else. */
  control: boolean;
  /** The settings that this round runs with: the spec's own, or those of its control or its workaround. */
  setup: Setup;
  /** For a sibling case that takes more than the spec `needs`. */
  has: (need: Need) => boolean;
  pods: Pick<Pods, 'create' | 'start'>;
  staticPods: Pick<StaticPods, 'create' | 'start'>;
  deployments: Pick<Deployments, 'start'>;
  /** The spec's own, in which its pods and objects are made. */
  namespace: string;
  objects: Pick<Objects, 'create'>;
  plugins: Pick<Plugins, 'startCsiDriver' | 'launchCsiDriver' | 'startDevicePlugin'>;
  faults: Pick<Injector, 'apply' | 'inject' | 'arm'>;
  /** The recording so far. */
  entries: readonly Entry[];
  now: () => number;
  /** What the runtime holds at present. */
  inventory: () => Promise<Inventory>;
  /** What is at a path of the node at present. */
  look: (path: string) => Promise<FileState | undefined>;
  /** Waits for a premise, and gives its time. If it does not come, the spec is inconclusive. */
  given: (moment: Moment, patienceMs?: number) => Promise<number>;
  /** Judges a deadline outside any check. Nothing is recorded of the outcome. */
  watch: (moments: Moment[], deadline: Deadline) => Promise<CheckOutcome>;
  /** Lets a set time pass, where the length of a fault is part of the bug's story. */
  letPass: (ms: number) => Promise<void>;
  /** Returns when the kubelet's next container garbage collection is at least this far off. */
  untilGcIsAtLeast: (ms: number) => Promise<void>;
  /** Runs a named check, and tells whether it held. `seen` says in plain words what it saw, in place of chai's. */
  check: (id: Check, assert: Assert, seen?: Seen) => Promise<boolean>;
  /** Times these moments for the report, and for the comparison with the reference. */
  sample: (name: string, moments: Moment | Moment[]) => void;
  /** Leaves a pod out of the checks at the end, if one of the spec's checks has failed. `why` tells how the bug keeps it there. */
  excuse: (pod: NamedPod, why: string) => void;
  /** Adds a fact to the report. */
  note: (text: string) => void;
}
