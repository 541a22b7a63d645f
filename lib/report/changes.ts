// The words for what the comparison with the reference found.
import type { Change, Run, SpecResult } from '../judge/results.ts';
import { counted, duration } from './wording.ts';

const MOST_NAMED = 3;

/** Undefined if no reference was played. */
export function changesHeading({ changes, compared }: Run): string | undefined {
  if (!changes || !compared) return undefined;
  if (compared.pods === 0) return 'No pod was compared with the reference';
  return `${changes.length === 0 ? 'No change' : counted(changes.length, 'change')} from the reference, in ${counted(compared.pods, 'pod')} compared`;
}

export function podsOf({ pods, variants }: Change): string {
  return `${counted(pods.length, 'pod')} (${someOf(pods)})${variants ? `, with ${variants} pairs of values` : ''}`;
}

export function someOf(names: string[]): string {
  return `${names.slice(0, MOST_NAMED).join(', ')}${names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : ''}`;
}

/** Each side's value, with the name that this run has for the side. */
export function valuesOf({ upgrade }: Run, { reference, agent }: Change): [side: string, value: string][] {
  return [
    [upgrade ? 'before' : 'reference', reference || 'empty'],
    [upgrade ? 'after' : 'agent', agent || 'empty'],
  ];
}

export function changeLines(run: Run): string[] {
  return (run.changes ?? []).flatMap((change) => [
    `${change.field}, in ${podsOf(change)}`,
    ...valuesOf(run, change).map(([side, value]) => `  ${side.padEnd('reference'.length)}  ${value}`),
  ]);
}

/** Such as `1.2s (reference: 1.1s)`. */
export function lifeTime({ workload }: SpecResult, time: 'readyMs' | 'goneMs'): string {
  const [ours, theirs] = [workload?.agent?.[time], workload?.reference?.[time]];
  return `${ours === undefined ? '–' : duration(ours)}${theirs === undefined ? '' : ` (reference: ${duration(theirs)})`}`;
}

export function workloadLines({ results }: Run): string[] {
  return results.flatMap((result) => {
    const { spec, workload } = result;
    if (!workload) return [];
    const bugs = workload.exposedTo?.map((bug) => bug.spec).join(', ');
    return [
      `${spec}: ready in ${lifeTime(result, 'readyMs')}, gone in ${lifeTime(result, 'goneMs')}.${bugs ? ` Exposed to ${bugs}.` : ''}`,
    ];
  });
}
