import type { Defect } from '../faults/defects.ts';
import type { Ability } from '../node/node.ts';
import type { Setup } from '../node/provider.ts';
import type { SpecContext } from './context.ts';

/** A real release, in the words of `--kubelet` and `--runtime`. */
export interface ProofAgent {
  kubelet: string;
  runtime: string;
}

export interface SpecDefinition<Check extends string = string> {
  id: string;
  title: string;
  /** The bug, in about two sentences. */
  story: string;
  /** `owner/repository#number` on GitHub. */
  upstream: string;
  remedy: string;
  tags: string[];
  needs: Ability[];
  setup?: Setup;
  /** What each named check expects. The spec passes only if all of them ran. */
  checks: Record<Check, string>;
  /** Checks that count against an agent only where they hold on the reference. `prove` leaves them out. */
  relative?: NoInfer<Check>[];
  proof: {
    affected: ProofAgent;
    fixed: ProofAgent;
    fails: NoInfer<Check>;
    /** The reference agent must fail the same check with this defect, and pass without it. */
    injected?: Defect;
  };
}

export interface Spec extends SpecDefinition {
  body: (context: SpecContext) => Promise<void>;
}

/** Each file in `suites/` exports one of these as its default. */
export function spec<Check extends string>(
  definition: SpecDefinition<Check>,
  body: (context: SpecContext<Check>) => Promise<void>,
): Spec {
  return { ...definition, body };
}
