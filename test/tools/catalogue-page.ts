// Renders docs/catalogue.md from the specs, the verdicts in docs/grid.json and the notes in docs/findings.yaml.
import semver from 'semver';
import { type Bug, costOf } from '../../lib/bugs/bug.ts';
import { rangesOf } from '../../lib/bugs/releases.ts';
import { printedBy } from '../../lib/report/bugs/facts.ts';
import { bugsIndex } from './bugs-index.ts';
import { referenceAgent } from '../../lib/agent/profile.ts';
import { type ProofAgent, type Spec, UNREPORTED } from '../../lib/spec/spec.ts';
import { SYMBOLS, upstreamUrl } from '../../lib/report/wording.ts';
import { wholeRemedy } from '../../lib/judge/verdict/remedy.ts';
import { VERDICTS_WORST_FIRST } from '../../lib/judge/verdict/policy.ts';
import type { Verdict } from '../../lib/judge/results.ts';

/** By spec, then by agent, as in `1.30.3 containerd@1.7.24`. */
export type Grid = Record<string, Record<string, Verdict | typeof OTHER_CAUSE>>;
export const OTHER_CAUSE = 'fail, for another cause';
const MARKS = { ...SYMBOLS, [OTHER_CAUSE]: '(✗)' };

/** What is known beyond the specs. Its texts are Markdown. */
export interface Findings {
  unreported: Record<string, { foundBy: string; where: string; nearest: string }>;
  notes: { specs: string[]; label: string; says: string }[];
  races: string[];
}

const { runtime } = referenceAgent() as { runtime: { name: string; version: string } };
export const USUAL_RUNTIME = `${runtime.name}@${runtime.version}`;

const text = (words: string) => words.replace(/[\\`*<[|]|\b_|_\b/g, '\\$&');
const link = ({ id }: Spec) => `[${id}](#${id})`;
const kubeletOf = (agent: string) => agent.split(' ')[0];
const runtimeOf = (agent: string) => agent.split(' ')[1];
export const byRelease = (a: string, b: string) => semver.compare(kubeletOf(a), kubeletOf(b)) || a.localeCompare(b);
const words = ({ kubelet, runtime }: ProofAgent) => `${kubelet} on ${runtime.replace('@', ' ')}`;
export const table = (rows: string[][]) =>
  [rows[0], rows[0].map(() => '---'), ...rows.slice(1)].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

export function cataloguePage(specs: Spec[], grid: Grid, findings: Findings): string {
  const agents = [...new Set(Object.values(grid).flatMap(Object.keys))].sort(byRelease);
  const releases = agents.filter((agent) => runtimeOf(agent) === USUAL_RUNTIME);
  const others = agents.filter((agent) => !releases.includes(agent));
  const gridOf = (columns: string[], heading: (agent: string) => string) =>
    table([
      ['Spec', ...columns.map(heading)],
      ...specs
        .filter(({ id }) => columns.some((agent) => grid[id]?.[agent]))
        .map((spec) => [link(spec), ...columns.map((agent) => MARKS[grid[spec.id][agent]] ?? '')]),
    ]);
  const bugs: Bug[] = JSON.parse(bugsIndex(specs, grid));
  const families = [...new Set(specs.map(familyOf))];
  const paired = specs.filter(({ proof }) => proof.fixed).length;

  return `${[
    '# The catalogue',
    '<!-- npm run docs writes this page from suites/, docs/grid.json and docs/findings.yaml. -->',
    `${paired} specs are proven on a release with the bug and one without it. ${specs.length - paired} more are of open bugs, ` +
      'and are proven by a [control](verdicts.md#proofs). To find the bug behind an error, use [`diagnose`](on-call.md). ' +
      'It ends with the [bugs with no report](#bugs-with-no-report), and those [seen with no spec](#seen-with-no-spec).',
    '## Releases',
    `From runs of \`podproof matrix --provider native\` on two cores, with ${USUAL_RUNTIME.replace('@', ' ')}. ` +
      `${[...VERDICTS_WORST_FIRST, OTHER_CAUSE].map((verdict) => `${MARKS[verdict]} ${verdict}`).join(', ')}. ` +
      "Each spec's entry explains the cells that upstream's history does not.",
    gridOf(releases, (agent) => kubeletOf(agent).replace(/\.(?=\d+$)/, '<br>.')),
    ...(others.length > 0
      ? [
          'On other runtimes. Kubernetes after 1.34.3, containerd 2.3 and CRI-O were [not the official builds](tried.md):',
          gridOf(others, (agent) => `${kubeletOf(agent)}<br>${runtimeOf(agent).replace('@', ' ').replace('+', '<br>')}`),
        ]
      : []),
    ...families.flatMap((family) => [
      `## Tag \`${family}\``,
      ...specs
        .filter((spec) => familyOf(spec) === family)
        .map((spec) => entry(spec, bugs, releases, grid[spec.id] ?? {}, findings)),
    ]),
    ...beyondUpstream(specs, findings),
  ].join('\n\n')}\n`;
}

function beyondUpstream(specs: Spec[], { unreported, races }: Findings): string[] {
  return [
    '## Bugs with no report',
    "A search of upstream's issues and pull requests found no report of these. Kubernetes 1.36.3 and containerd 2.3.4 still have them. " +
      "Their entries name files under Kubernetes' `pkg/kubelet`, unless they name another project.",
    specs
      .filter(({ id }) => id in unreported)
      .map((spec) => `- ${link(spec)}, found by ${unreported[spec.id].foundBy}`)
      .join('\n'),
    '## Seen with no spec',
    'These are races, with no known way to make them certain. A [search](explore.md) that meets one exits 1.',
    races.map((race) => `- ${race}`).join('\n'),
  ];
}

function familyOf({ tags }: Spec) {
  return tags.find((tag) => tag !== 'core' && tag !== 'open');
}

function entry(spec: Spec, bugs: Bug[], releases: string[], verdicts: Grid[string], { unreported, notes }: Findings): string {
  const { affected, fixed, fails, injected } = spec.proof;
  const bug = bugs.find(({ id }) => id === spec.id);
  const facts = {
    Impact: `${costOf(bug)}.`,
    Trigger: text(`${bug.trigger}.`),
    Symptom: text(spec.symptom),
    'It prints': printedBy(bug)
      .map((line) => `\`${line}\``)
      .join('; '),
    Releases: rangesOf(bug),
    Upstream: spec.upstream === UNREPORTED ? 'No report was found' : `[${spec.upstream}](${upstreamUrl(spec.upstream)})`,
    'In the source': unreported[spec.id]?.where,
    'The nearest reports': unreported[spec.id]?.nearest,
    Signature: spec.signature && text(`${spec.signature.shows}.`),
    Remedy: text(wholeRemedy(spec)),
    'Kubelets that fail': spans(
      releases.filter((agent) => verdicts[agent] !== OTHER_CAUSE),
      (agent) => ['fail', 'known'].includes(verdicts[agent]),
    ),
    Proof: `\`${fails}\` fails on ${words(affected)}. ${fixed ? `${words(fixed)} passes.` : 'Without the trigger it passes.'}`,
    'Injected proof': injected && text(injected.description),
    'On a node that is in use': spec.apiOnly && 'It can run with [`--provider existing`](providers.md#existing).',
  };
  const noted = notes.filter(({ specs }) => specs.includes(spec.id)).map(({ label, says }) => [label, says]);
  const list = [...Object.entries(facts), ...noted].flatMap(([name, fact]) => (fact ? [`- **${name}:** ${fact}`] : []));
  return [`### ${spec.id}`, `**${text(spec.title)}.** ${text(spec.story)}`, list.join('\n')].join('\n\n');
}

/** Such as `1.17.2 to 1.20.1, 1.30.3`. */
export function spans(releases: string[], holds: (agent: string) => boolean): string {
  const runs: string[][] = [];
  for (const [index, agent] of releases.entries()) {
    if (!holds(agent)) continue;
    if (index === 0 || !holds(releases[index - 1])) runs.push([]);
    runs.at(-1).push(kubeletOf(agent));
  }
  return runs.map((run) => (run.length > 1 ? `${run[0]} to ${run.at(-1)}` : run[0])).join(', ');
}
