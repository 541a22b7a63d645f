// What is known of a catalogue's bug without playing it. The browser has this file too, so it imports nothing.

/** Worst first, each with what it means. */
export const IMPACTS = {
  'data-lost': 'Data is lost',
  'workload-down': 'A workload is down',
  'pod-stuck': 'A pod is stuck',
  leak: 'Something leaks',
  'wrong-status': 'A status is wrong',
  slow: 'It is slow',
} as const;

export type Impact = keyof typeof IMPACTS;
export type Program = 'kubelet' | 'containerd' | 'docker' | 'control plane';

/** Something that a node with the bug prints. */
export interface Clue {
  /** Its wordings. Only letters and digits count. `…` stands for any text of the same record, and each `#` for a number or a time. */
  says: string[];
  /** A bug is likely from 3, in all. */
  weight: number;
  /**
   * Without this, it shows at the default verbosity on the affected release, and not on the sound one. `verbose` needs `-v=4`.
   * `trigger` tells of the fault that sets the bug off, so a fixed release prints it too. `reported` is from upstream's reports, and
   * does not come in the spec's run. Neither makes a bug likely. `context` counts only beside another clue, since healthy nodes print it.
   */
  kind?: 'verbose' | 'trigger' | 'context' | 'reported';
  /** A record that has this is no clue. */
  unless?: string;
}

export interface Bug {
  id: string;
  title: string;
  story: string;
  symptom: string;
  upstream: string;
  impact: Impact;
  /** Whether the harm ends with nobody's help. */
  heals: boolean;
  trigger: string;
  /** A node has it if it is within every range of one of these. */
  has: Partial<Record<Program, string>>[];
  /** The releases of `program` on which its spec was run. */
  ran: { program: Program; with: string[]; without: string[] };
  /** The releases with the fix, backports too, and the same in words. */
  fixedIn: Partial<Record<Program, string[]>>;
  fix: string;
  /** What to do until then. */
  remedy: string;
  /** Only a pod that has one trait of each list can meet it. */
  shape?: string[][];
  clues: Clue[];
  /** What else prints the clues, and the command that tells the two apart. */
  also?: string;
  check?: { run: string; means: string };
  /** How to see it with kubectl. */
  show?: { first?: string; manifest: string; then: string };
}

export function worstFirst(a: Pick<Bug, 'impact' | 'heals'>, b: Pick<Bug, 'impact' | 'heals'>): number {
  const order = Object.keys(IMPACTS);
  return order.indexOf(a.impact) - order.indexOf(b.impact) || Number(a.heals) - Number(b.heals);
}

export function costOf({ impact, heals }: Bug): string {
  return `${IMPACTS[impact]}, ${heals ? 'until it heals by itself' : 'and it does not heal by itself'}`;
}

export function impactName(impact: Impact): string {
  return impact.replace('-', ' ');
}
