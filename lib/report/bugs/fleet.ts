import Table from 'cli-table3';
import { impactName } from '../../bugs/bug.ts';
import type { Group, Step } from '../../bugs/fleet.ts';
import { basisOf, type Versions } from '../../bugs/releases.ts';
import { someOf } from '../changes.ts';
import { PLAIN_TABLE } from '../formats/terminal.ts';
import { printableLine } from '../printable.ts';
import { counted } from '../wording.ts';
import { nameOfNode } from './facts.ts';

const CAVEAT =
  "This goes by version alone, and is no verdict: a vendor's build may have other fixes, and a setting may spare a node.";

function commandFor({ kubelet, containerd, docker }: Versions): string {
  const runtime = containerd && containerd !== '*' ? `containerd@${containerd}` : docker && 'docker';
  return `podproof run --skip lifecycle --kubelet ${kubelet}${runtime ? ` --runtime ${runtime}` : ''} --reference none`;
}

export function fleetJson(groups: Group[]): object {
  return {
    caveat: CAVEAT,
    groups: groups.map(({ bugs, ...group }) => ({
      ...group,
      bugs: bugs.map(({ bug, workloads }) => ({
        spec: bug.id,
        impact: bug.impact,
        heals: bug.heals,
        basis: basisOf(bug, group.versions),
        workloads,
      })),
      run: commandFor(group.versions),
    })),
  };
}

export function fleetText(groups: Group[]): string {
  const stepLine = ({ program, to, removes, adds }: Step): string =>
    `Upgrading ${program} to ${to} removes ${removes.length} (${someOf(removes)})${adds.length > 0 ? `, and brings ${adds.length} (${someOf(adds)})` : ''}.`;
  const blocks = groups.map(({ versions, nodes, bugs, undecided, upgrades }) => {
    const table = new Table({ ...PLAIN_TABLE, head: ['BUG', 'IMPACT', 'HEALS', 'KNOWN BY', 'TRIGGER'] });
    for (const { bug, workloads } of bugs) {
      const exposed =
        workloads.length > 0 ? `\nExposed: ${printableLine(someOf(workloads.map(({ workload }) => workload)))}` : '';
      table.push([bug.id, impactName(bug.impact), bug.heals ? 'yes' : 'no', basisOf(bug, versions), `${bug.trigger}${exposed}`]);
    }
    return [
      printableLine(
        `${nameOfNode(versions)}: ${counted(nodes.length, 'node')} (${someOf(nodes)}), ${counted(bugs.length, 'bug')}`,
      ),
      table.toString().replace(/ +$/gm, ''),
      ...(undecided.length > 0
        ? [`${undecided.length} more depend on the runtime's version, which kubectl get nodes -o wide gives.`]
        : []),
      ...upgrades.map(stepLine),
      `For a verdict: ${commandFor(versions)}`,
    ].join('\n');
  });
  return [...blocks, CAVEAT].join('\n\n');
}
