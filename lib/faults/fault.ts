import { withSlack } from '../judge/checks/load.ts';
import type { Moment } from '../recording/moments/moment.ts';
import type { Testbed } from '../node/testbed.ts';

export const FAULT_KINDS = [
  'prune-image',
  'refuse-image',
  'disk-pressure',
  'remove-manifest',
  'remove-sandbox',
  'stop-service',
  'kill-service',
  'fail-cri',
  'delay-cri',
  'hold-cri',
  'stop-sandbox',
  'prune-container',
  'cut-api',
  'fail-cni',
  'lose-reply',
  'fail-api',
  'kill-shim',
  'freeze-shim',
  'stall-oci',
  'stall-cni',
  'slow-registry',
  'fill-volume',
  'lose-file',
  'stop-plugin',
  'power-off',
  'shutdown',
  'change-kubelet',
  'memory-pressure',
  'kill-container',
  'upgrade',
  'leave-cgroups',
] as const;

export type FaultKind = (typeof FAULT_KINDS)[number];

export interface Fault {
  kind: FaultKind;
  /** What it is aimed at, such as a pod's or an image's name. */
  target: string;
  /** The one pod that it touches. Without this it excuses every pod of the node while it lasts. */
  pod?: string;
  apply(testbed: Testbed): Promise<void>;
  /**
   * Waits for proof that it landed, and describes it, or gives undefined. The proof comes from the node or the recording,
   * never from `apply`, so it is missing when the fault is switched off.
   */
  evidence(testbed: Testbed, since: number): Promise<string | undefined>;
  undo(testbed: Testbed): Promise<void>;
}

/** What a moment of the recording states, if it has come or comes within this long from now. */
export async function evidenceOf({ recording }: Testbed, moment: Moment, patienceMs: number): Promise<string | undefined> {
  const at = await recording.until(moment, recording.now() - moment.since + withSlack(patienceMs));
  return at === undefined ? undefined : moment.what;
}

/** A pod, by the name that the API server and the runtime both know. */
export interface NamedPod {
  readonly name: string;
}
