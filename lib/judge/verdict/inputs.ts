import type { Violation } from '../invariants/invariants.ts';
import type { Sighting } from '../../recording/signature.ts';
import type { AgentReport, CheckResult, Round, Samples, SpecResult } from '../results.ts';
import type { Upgrade } from './remedy.ts';
import type { PodAccount } from '../changes/accounts.ts';

/** What a verdict needs to know of a spec. */
export interface SpecTerms extends Pick<SpecResult, 'title' | 'story' | 'symptom' | 'upstream' | 'remedy'> {
  id: string;
  workaround?: { advice: string };
  upgrades?: Upgrade[];
  signature?: { shows: string };
  breaks?: string[];
  setup?: Partial<Record<'kubelet' | 'containerd' | 'featureGates', Record<string, unknown>>>;
  checks: Record<string, string>;
  relative?: string[];
  known?: string[];
  knownIn?: { kubelet?: string; containerd?: string };
  proof?: { fixed: object | null; fails: string };
}

/** What one playing of a spec saw. It holds no verdict. */
export interface Observations {
  checks: CheckResult[];
  /** The standing checks that this round had to run, besides the spec's own. */
  standing: string[];
  /** The checks that the body left out when it returned. */
  unreached?: string[];
  /** The checks whose moments came, but late, on a busy machine. */
  strained?: string[];
  /** What the recording breaks of the invariants, and the deadlines of theirs that were missed under overload. */
  broken?: Violation[];
  undecided?: Violation[];
  /** The pods that the spec says its bug keeps on the node. */
  excused?: string[];
  /** Of each pod, where the round was asked for that. */
  accounts?: PodAccount[];
  samples: Samples;
  /** Names of samples that lack a moment which never came, and so would understate the time. */
  partialSamples: string[];
  notes: string[];
  faults: SpecResult['faults'];
}

/** The signature of a spec's bug, and where it showed. */
export interface Cause {
  spec: string;
  upstream?: string;
  shows: string;
  sightings: Sighting[];
  /** The invariants that the bug breaks. */
  breaks?: string[];
  /** Upstream's release of the agent's version has the bug. */
  known?: boolean;
}

export interface RoundOutcome extends Observations {
  round: Omit<Round, 'verdict'>;
  /** Why the round did not reach its end, or cannot be trusted. */
  trouble?: string;
  /** That was something which the node did not do, on a machine that was not overloaded. */
  stalled?: boolean;
  agent: AgentReport;
  /** The signatures that showed, of any spec. They are looked for only where the round may count as a failure. */
  causes?: Cause[];
  /** Its provider records no CRI call, without which few signatures can show. */
  blind?: boolean;
  /** The name of the cluster, if it was left up. */
  kept?: string;
  /** The round beside other specs that went before this one. */
  sharedRound?: Round;
}

export type ReferenceUse =
  /** `--reference none`, or one that cannot run this spec, as the note says. */
  | { kind: 'none'; note?: string }
  /**
   * The default reference is trusted: where it fails, the machine or the spec is in doubt. A user's own may well fail, and so may
   * a `stock` image of the agent's minor version.
   */
  | { kind: 'identical' | 'other'; trusted: boolean; stock?: boolean };

/** All that was played of one spec. The reference has rounds only where it is another agent. */
export interface Played<Outcome = RoundOutcome> {
  use: ReferenceUse;
  agent: Outcome[];
  reference: Outcome[];
}
