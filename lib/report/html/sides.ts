import type { Change, Run, SpecResult } from '../../judge/results.ts';
import type { Evidence, SideEvidence } from '../evidence/gather.ts';

export interface Side extends SideEvidence {
  /** Such as `Agent`. */
  name: string;
  /** The name, and the programs. */
  title: string;
}

const WITHOUT_THE_BUG = { affected: 'fixed', injected: 'control' } as Record<string, string | undefined>;

/** A result's own side, and then the one to hold it against: the reference, or the other half of its proof. */
export function sidesOf(run: Run, result: SpecResult | Change, ofItsSpec: SpecResult[], evidence: Evidence): Side[] {
  const side = (name: string, label: string | undefined, found?: SideEvidence): Side[] =>
    found?.drawn ? [{ ...found, name, title: label ? `${name}: ${label}` : name }] : [];
  const own = evidence.get(result);
  const [ours, theirs] = run.upgrade ? ['After', 'Before'] : ['Agent', 'Reference'];
  if ('example' in result || !result.proof)
    return [...side(ours, run.agent?.label, own?.agent), ...side(theirs, run.reference?.label, own?.reference)];

  const wanted = WITHOUT_THE_BUG[result.proof.role];
  const withRole = (role: string): SpecResult | undefined => ofItsSpec.find(({ proof }) => proof?.role === role);
  const other = wanted ? (withRole(wanted) ?? withRole('control')) : undefined;
  return (other ? [result, other] : [result]).flatMap((half) => {
    const { role, agent } = half.proof!;
    return side(`${role[0]!.toUpperCase()}${role.slice(1)}`, agent.label, evidence.get(half)?.agent);
  });
}
