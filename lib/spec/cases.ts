// The lifecycle suite's tests. Each is a spec with one check, and those of one kind of node are played together, in one round.
import type { V1Pod } from '@kubernetes/client-node';
import type { Fault } from '../faults/fault.ts';
import type { Deadline } from '../judge/checks/deadline.ts';
import type { Setup } from '../node/provider.ts';
import type { Moment } from '../recording/moments/moment.ts';
import type { SpecContext } from './context.ts';
import type { Need } from './needs.ts';
import type { PodView } from './pod-view.ts';
import type { Deletion, Pod } from './pods.ts';
import type { StaticPod } from './static-pods.ts';

/** Cases that name the same one share a node. */
export interface CaseNode {
  name: string;
  setup?: Setup;
  needs?: Need[];
  /** Each is made once, when every case has called `during` for it. */
  faults?: (() => Fault)[];
}

/** Pods, or anything else, that several cases look at. It is made once in a round, by the first case that uses it. */
export type Fixture<Made> = (context: CaseContext) => Promise<Made>;

type Tools = Pick<
  SpecContext,
  'node' | 'nodeObject' | 'faults' | 'kubeletApi' | 'namespace' | 'objects' | 'entries' | 'now' | 'inventory' | 'look' | 'letPass'
>;

/** Each wait is part of the promise: one that misses its deadline ends the case, and fails it. */
export interface CaseContext extends Tools {
  use: <Made>(fixture: Fixture<Made>) => Promise<Made>;
  /** Pods take turns to start, so that a node full of them keeps its deadlines. */
  create: (manifest: V1Pod) => Promise<Pod>;
  /** In its turn too, so that the time which it takes is the pod's own. */
  delete: (pod: Pod) => Promise<Deletion>;
  createStatic: (manifest: V1Pod) => Promise<StaticPod>;
  /** Gives the moment's time. Unless it has come already, the deadline runs from now. The default is `UNTIL_SHOWN`. */
  until: (moment: Moment, deadline?: Deadline) => Promise<number>;
  /** The same for `pod.shows`. Gives the first state that fits. */
  shows: (
    pod: PodView,
    what: string,
    holds: (pod: V1Pod) => unknown,
    options?: { since?: number; within?: Deadline },
  ) => Promise<V1Pod>;
  /** Gives the answer to a request, which must come and be no refusal. `what` names it, as in `kubectl logs`. */
  answer: <Answer>(what: string, request: Promise<Answer>) => Promise<Answer>;
  /** Adds a fact to this case's report. */
  note: (text: string) => void;
  /** Runs the steps while the node's next fault is in effect. Gives the time at which that was undone. */
  during: (steps?: () => Promise<unknown>) => Promise<number>;
}

export interface CaseDefinition {
  promise: string;
  /** The mutant of `suites/lifecycle/mutants.yaml` on which it must fail. */
  kills?: string;
  needs?: Need[];
  /** It must wait for something, or make one of chai's assertions. */
  steps: (context: CaseContext) => Promise<unknown>;
}

export interface CaseGroup {
  node: CaseNode;
  /** The page or the field of the API that makes these promises. */
  source: string;
  needs?: Need[];
}

export type Case = Pick<CaseDefinition, 'kills' | 'steps'> & Pick<CaseGroup, 'node' | 'source'>;
