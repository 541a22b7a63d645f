// When a failed check is excused as a bug that upstream has. The excuse covers that one bug.
import semver from 'semver';
import type { AgentReport } from '../results/schema.ts';
import type { RoundOutcome, SpecTerms } from './inputs.ts';
import { hasFix, versionOf } from './remedy.ts';

type Terms = Pick<SpecTerms, 'id' | 'known' | 'knownIn' | 'upgrades' | 'signature'>;

/** Whether upstream's release of the agent's version has the bug. Undefined where the version does not tell. */
export function isAmongKnown({ knownIn, upgrades = [] }: Terms, agent: AgentReport): boolean | undefined {
  if (upgrades.some((upgrade) => upgrade.advice === undefined && hasFix(upgrade, agent))) return false;
  if (!knownIn) return undefined;
  if (knownIn.containerd && agent.runtime.name !== 'containerd') return false;
  const version = versionOf(knownIn.kubelet ? 'kubelet' : 'containerd', agent);
  return version && semver.satisfies(version, knownIn.kubelet ?? knownIn.containerd!, { includePrerelease: true });
}

/** The checks whose failure in this round is known. A reference's causes are not looked for, since it gets no verdict. */
export function knownChecks(spec: Terms, { agent, causes = [], blind, round }: RoundOutcome): string[] {
  const showed =
    !spec.signature || blind === true || round.side === 'reference' || causes.some((cause) => cause.spec === spec.id);
  return showed && isAmongKnown(spec, agent) !== false ? (spec.known ?? []) : [];
}

/** Why a check that is declared as known, and failed in this round, was not excused. */
export function knownNote(spec: Terms, outcome: RoundOutcome): string | undefined {
  if (isAmongKnown(spec, outcome.agent) === false)
    return "Upstream's release of this version is not known to have this bug, so the failure counts.";
  if (knownChecks(spec, outcome).length === 0) return "The known bug's cause did not show, so the failure counts.";
  return undefined;
}

/** Whether the round's known failure rests on the check alone, since the provider cannot see causes. */
export function isKnownUnseen(spec: Terms, { causes = [], blind }: RoundOutcome): boolean {
  return blind === true && spec.signature !== undefined && !causes.some((cause) => cause.spec === spec.id);
}
