// When a failed check is excused as a bug that upstream has. The excuse covers that one bug.
import semver from 'semver';
import type { AgentReport } from '../results.ts';
import { invariantOf } from '../invariants/invariants.ts';
import { failedChecks, failedIds } from '../result-queries.ts';
import type { RoundOutcome, SpecTerms } from './inputs.ts';
import { hasFix, versionOf } from './remedy.ts';
import { assess } from './round.ts';

type Terms = Pick<SpecTerms, 'id' | 'checks' | 'known' | 'knownIn' | 'upgrades' | 'signature' | 'breaks'>;

/** Whether upstream's release of the agent's version has the bug. Undefined where the version does not tell. */
export function isAmongKnown({ knownIn, upgrades = [] }: Terms, agent: AgentReport): boolean | undefined {
  if (upgrades.some((upgrade) => upgrade.advice === undefined && hasFix(upgrade, agent))) return false;
  if (!knownIn) return undefined;
  if (knownIn.containerd && agent.runtime.name !== 'containerd') return false;
  const version = versionOf(knownIn.kubelet ? 'kubelet' : 'containerd', agent);
  return version && semver.satisfies(version, knownIn.kubelet ?? knownIn.containerd!, { includePrerelease: true });
}

/** Whether the spec's bug is one that this agent may be excused. */
export function isKnownOn(spec: Terms, agent: AgentReport): boolean {
  return Boolean(spec.known?.length) && isAmongKnown(spec, agent) !== false;
}

/** The checks that failed in this round for known bugs alone: the spec's own or, for an invariant, any of the catalogue's. */
export function knownChecks(spec: Terms, outcome: RoundOutcome): string[] {
  const isKnown = (id: string, cause: string): boolean =>
    cause === spec.id
      ? isKnownOn(spec, outcome.agent) &&
        (spec.known!.includes(id) || (invariantOf(id) !== undefined && !Object.hasOwn(spec.checks, id)))
      : Boolean(outcome.causes?.some((each) => each.spec === cause && each.known));
  const failed = failedChecks(assess(spec, outcome).checks);
  const unknown = failedIds(failed.filter(({ id, causes = [] }) => !causes.every((cause) => isKnown(id, cause))));
  return failedIds(failed).filter((id) => !unknown.includes(id));
}

/** Why a check that is declared as known, and failed in this round, was not excused. */
export function knownNote(spec: Terms, outcome: RoundOutcome): string | undefined {
  if (isAmongKnown(spec, outcome.agent) === false)
    return "Upstream's release of this version is not known to have this bug, so the failure counts.";
  if (!knownChecks(spec, outcome).some((id) => spec.known?.includes(id)))
    return "The known bug's cause did not show, so the failure counts.";
  return undefined;
}

/** Whether the round's known failure rests on the check alone, since the provider cannot see causes. */
export function isKnownUnseen(spec: Terms, { causes = [], blind }: RoundOutcome): boolean {
  return blind === true && spec.signature !== undefined && !causes.some((cause) => cause.spec === spec.id);
}
