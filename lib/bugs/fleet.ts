// The bugs of a cluster's nodes, by their versions.
import { greatest, groups } from 'd3-array';
import semver from 'semver';
import type { Bug, Program } from './bug.ts';
import { standingOf, type Versions } from './releases.ts';

export interface FleetNode {
  name: string;
  versions: Versions;
}

export interface FleetPod {
  /** Such as `shop/Deployment/web`. */
  workload: string;
  node?: string;
  /** By bug, the words for what the pod has of its trigger. */
  triggers: Map<string, string>;
}

export interface Step {
  program: Program;
  to: string;
  removes: string[];
  adds: string[];
}

export interface Group {
  versions: Versions;
  nodes: string[];
  /** Worst first. */
  bugs: { bug: Bug; workloads: { workload: string; through: string }[] }[];
  /** Those for which a version is missing. */
  undecided: string[];
  upgrades: Step[];
}

/** `bugs` are worst first. A pod that is on no node yet may come to any. */
export function groupsOf(nodes: FleetNode[], pods: FleetPod[], bugs: Bug[]): Group[] {
  return groups(nodes, ({ versions }) => JSON.stringify(versions)).map(([, alike]) => {
    const { versions } = alike[0]!;
    const names = new Set(alike.map(({ name }) => name));
    const own = [...new Map(pods.filter(({ node }) => !node || names.has(node)).map((pod) => [pod.workload, pod])).values()];
    const exposedTo = ({ id }: Bug): Group['bugs'][number]['workloads'] =>
      own.flatMap(({ workload, triggers }) => (triggers.has(id) ? { workload, through: triggers.get(id)! } : []));
    return {
      versions,
      nodes: [...names],
      bugs: bugs.filter((bug) => standingOf(bug, versions) === 'has').map((bug) => ({ bug, workloads: exposedTo(bug) })),
      undecided: bugs.filter((bug) => standingOf(bug, versions) === 'unknown').map(({ id }) => id),
      upgrades: (['kubelet', 'containerd'] as const).flatMap((program) => stepsFor(program, versions, bugs)),
    };
  });
}

/** The smallest upgrade that leaves the fewest bugs: within the minor version, and of all. */
function stepsFor(program: Program, versions: Versions, bugs: Bug[]): Step[] {
  const from = semver.coerce(versions[program]);
  if (!from) return [];
  // A kubelet needs a control plane that is no older.
  const bugsAt = (to: string): string[] => {
    const plane = versions['control plane'];
    const isBehind =
      program === 'kubelet' && plane && semver.lt(semver.coerce(plane)!, `${semver.major(to)}.${semver.minor(to)}.0`);
    const after = { ...versions, [program]: to, ...(isBehind && { 'control plane': to }) };
    return bugs.filter((bug) => standingOf(bug, after) === 'has').map(({ id }) => id);
  };
  const now = bugs.filter((bug) => standingOf(bug, versions) === 'has').map(({ id }) => id);
  const ahead = semver
    .sort([...new Set(bugs.flatMap(({ fixedIn }) => fixedIn[program] ?? []))])
    .filter((to) => semver.gt(to, from));
  const steps = ahead.map((to): Step => {
    const then = bugsAt(to);
    return { program, to, removes: now.filter((id) => !then.includes(id)), adds: then.filter((id) => !now.includes(id)) };
  });
  const gain = ({ removes, adds }: Step): number => removes.length - adds.length;
  const best = [steps.filter(({ to }) => semver.satisfies(to, `~${from.version}`)), steps].map((some) => greatest(some, gain));
  return [...new Set(best)].flatMap((step) => (step && gain(step) > 0 ? step : []));
}
