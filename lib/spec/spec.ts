import type { Defect } from '../faults/defects.ts';
import type { InvariantId } from '../judge/invariants/invariants.ts';
import type { Signature } from '../recording/signature.ts';
import type { Setup } from '../node/provider.ts';
import type { Upgrade } from '../judge/verdict/remedy.ts';
import type { Case, CaseDefinition, CaseGroup } from './cases.ts';
import { callerLocation } from './location.ts';
import type { SpecContext } from './context.ts';
import type { Need } from './needs.ts';
import type { V1PodSpec } from '@kubernetes/client-node';

/** A real release, in the words of `--kubelet` and `--runtime`. */
export interface ProofAgent {
  kubelet: string;
  runtime: string;
  /** For a release in which a feature that the spec needs is still off by default. */
  featureGates?: Record<string, boolean>;
}

/** A change to a node's configuration that spares it the bug. `prove` runs the affected release with it, which must then pass. */
export interface Workaround {
  advice: string;
  /** In place of the spec's own. */
  setup?: Setup;
  /** Runs before the body, for what is no setting of the kubelet or the runtime, such as a static pod. */
  prepare?: (context: SpecContext) => Promise<void>;
}

/** The `upstream` of a bug of which no report was found. */
export const UNREPORTED = 'an unreported bug';

/** All that a spec of the catalogue's says of itself. A user's own needs only `id` and `title`. */
export interface SpecDefinition<Check extends string = string> {
  id: string;
  title: string;
  /** The bug, in about two sentences. */
  story?: string;
  /** What its victims see, with the very words of any error message, so that a search finds it. */
  symptom?: string;
  /** `owner/repository#number` on GitHub, or `UNREPORTED`. */
  upstream?: string;
  /** What may help on any release. Reports mark it as not tried. It may be empty beside a `workaround`. */
  remedy?: string;
  workaround?: Workaround;
  /** The releases that cure it, oldest first. A report adds to the remedy those that the agent does not have yet. */
  upgrades?: Upgrade[];
  /** How the bug's cause shows. Without one, every failure of the spec is taken for its bug. */
  signature?: Signature;
  /** The invariants that the bug breaks, in the pods in which its signature shows. Any other violation is a failure of its own. */
  breaks?: InvariantId[];
  tags?: string[];
  needs?: Need[];
  setup?: Setup;
  /** It touches nothing but its own pods and holds up no loop of the kubelet's, so it may run beside others on one cluster. */
  sharesCluster?: boolean;
  /** It works through the API alone, and cannot harm even a kubelet that has its bug, so it may run on a node that is in use. */
  apiOnly?: boolean;
  /** A runtime that ends unasked is restarted and left to the spec's checks. Otherwise the round ends there, and fails `agent-stays-up`. */
  judgesRuntimeExit?: boolean;
  /** What each named check expects. The spec passes only if all of them ran. Without this, it may make checks of any id. */
  checks?: Record<Check, string>;
  /** Checks that count against an agent only where they hold on the reference. `prove` leaves them out. */
  relative?: NoInfer<Check>[];
  /** Checks that upstream's releases fail. Failing these alone, with the signature, gives `known`. */
  known?: NoInfer<Check>[];
  /** The releases that have the bug, as a range such as `>=1.35.0 <1.37.0`. On any other, and past an upgrade, a known check counts. */
  knownIn?: { kubelet: string } | { containerd: string };
  proof?: {
    affected: ProofAgent;
    /** A release without the bug: a later one or, for a regression, an earlier one. Null if there is none. The affected release must then pass the control, in which the body leaves out the trigger. */
    fixed: ProofAgent | null;
    fails: NoInfer<Check>;
    /** The control's `setup`, where the trigger is a setting. */
    controlSetup?: Setup;
    /** The reference agent must fail the same check with this defect, and pass without it. */
    injected?: Defect;
  };
}

type Defaulted = 'story' | 'symptom' | 'upstream' | 'remedy' | 'tags' | 'needs' | 'checks';

export interface Spec extends Omit<SpecDefinition, Defaulted>, Required<Pick<SpecDefinition, Defaulted>> {
  body: (context: SpecContext) => Promise<void>;
  /** Of a user's own spec, as they named it. */
  file?: string;
  /** It loads the node to measure how long things take, so the invariants' deadlines do not apply. */
  timesLoad?: true;
  /** It plays a search's scenarios, each of which answers for its own faults and its own end. */
  ofSearch?: true;
  /** It plays the cases of one node. */
  ofCases?: true;
  /** Of a case that plays a user's pod. `shape` is that of the manifest as it was given. */
  workload?: { source: string; replaced: string[]; shape: V1PodSpec };
  /** Of the lifecycle suite. The pool plays it with the others of its node, in place of `body`. */
  case?: Case & { location?: string };
}

/** Each spec's file exports one of these as its default. */
export function spec<Check extends string>(
  definition: SpecDefinition<Check>,
  body: (context: SpecContext<Check>) => Promise<void>,
): Spec {
  return { story: '', symptom: '', upstream: '', remedy: '', tags: [], needs: [], checks: {}, ...definition, body };
}

/** The cases of the lifecycle suite that one source makes promises for, by their ids. */
export function cases({ node, source, needs = [] }: CaseGroup, definitions: Record<string, CaseDefinition>): Spec[] {
  const location = callerLocation();
  return Object.entries(definitions).map(([id, { promise, kills, steps, needs: own = [] }]) => ({
    ...spec({ id, title: promise, checks: { [id]: promise }, setup: node.setup }, () =>
      Promise.reject(new Error('A case has no body.')),
    ),
    tags: ['lifecycle'],
    needs: ['fast-api-client', 'cri-faults', 'pod-files', ...(node.needs ?? []), ...needs, ...own],
    case: { node, source, kills, steps, location },
  }));
}
