import { INVARIANTS } from '../../lib/judge/invariants/invariants.ts';
import { ACTIONS } from '../../lib/spec/scenarios/actions.ts';
import { NODE_FAULTS } from '../../lib/spec/scenarios/node-faults.ts';
import { POD_FAULTS } from '../../lib/spec/scenarios/pod-faults.ts';
import { FEATURES } from '../../lib/spec/scenarios/shapes.ts';

function table(columns: string[], rows: string[][]) {
  return [columns, columns.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

const parts = (heading: string, all: Record<string, { says: string }>) =>
  table(
    [heading, 'Meaning'],
    Object.entries(all).map(([name, { says }]) => [`\`${name}\``, says[0].toUpperCase() + says.slice(1)]),
  );

/** The text of docs/invariants.md. */
export function invariantsPage() {
  const rows = Object.entries(INVARIANTS).map(([id, { holds, source, excuses }]) => [`[\`${id}\`](${source})`, holds, excuses]);
  return `<!-- Written by npm run docs. -->

# Invariants

An *invariant* is a rule that every recording must keep, whatever was done to the node. [\`podproof explore\`](explore.md) searches for
scenarios that break one. They are also applied to each spec's recording, where a broken one is [a failed check](verdicts.md#invariants).
\`podproof judge DIR\` applies them to a saved run too.

Each id links to the page of Kubernetes' documentation that it rests on.

${table(['Id', 'Holds when', 'It excuses'], rows)}

An invariant reports only what the recording proves. With Docker or on an existing cluster there are no CRI calls, so most say little.

Where one needs a deadline, that runs only while the pod is *quiet*: no fault is in effect, nothing is asked of the pod, no pull fails, and none of its
containers starts or ends. The deadline allows for one failed sync and 10 s of work, and comes to between 11 and 38 s besides any grace
period or back-off. It does not allow for the kubelet's periodic sync, so a pod that waits a minute for that counts as stuck. A missed
deadline is excused when [the canary](verdicts.md#deadlines) saw work run six times slower than usual.

## The parts of a scenario

${parts('Feature', FEATURES)}

${parts('Action', ACTIONS)}

${parts('Fault of one pod', POD_FAULTS)}

${parts('Fault of the node', NODE_FAULTS)}
`;
}
