// Renders docs/found-again.md from the specs, the verdicts in docs/grid.json and the searches in docs/searches.json.
import { duration } from '../../lib/report/wording.ts';
import type { Spec } from '../../lib/spec/spec.ts';
import { byRelease, type Grid, table, USUAL_RUNTIME } from './catalogue-page.ts';

/** By agent, as the grid names it. `known` has the catalogue's specs that were found. */
export type Searches = Record<string, { seed: number; durationMs: number; played: number; known: string[]; others: number }>;

const shortName = (agent: string) => agent.replace(` ${USUAL_RUNTIME}`, '').replace(' ', ' on ').replace('@', ' ');

/** The searched agents, by what the grid and the search say of one spec. */
export function sightingsOf({ id }: Spec, grid: Grid, searches: Searches) {
  const agents = Object.keys(searches).sort(byRelease);
  const where = (verdicts: string[], isFound: boolean) =>
    agents.filter((agent) => verdicts.includes(grid[id]?.[agent]) && searches[agent].known.includes(id) === isFound);
  return {
    found: where(['fail', 'known'], true),
    missed: where(['fail', 'known'], false),
    absent: where(['pass'], false),
    wrong: where(['pass'], true),
  };
}

export function searchesPage(specs: Spec[], grid: Grid, searches: Searches): string {
  const rows = specs.filter(({ breaks }) => breaks).map((spec) => ({ spec, ...sightingsOf(spec, grid, searches) }));
  const count = (holds: (row: (typeof rows)[number]) => unknown) => rows.filter(holds).length;
  const names = (agents: string[]) => agents.map(shortName).join(', ');
  return `${[
    "# The catalogue's bugs that a search finds again",
    '<!-- npm run docs writes this page from suites/, docs/grid.json and docs/searches.json. -->',
    'Each search is one run of [`podproof explore`](explore.md) with `--provider native --budget 10m --reference none`, on two cores. ' +
      `The runtime is ${USUAL_RUNTIME.replace('@', ' ')} unless another is named. No spec takes part in choosing scenarios, but ` +
      'how often each kind of pod is drawn was set with the triggers of these bugs in view. Each search shared the machine with the last ' +
      'minute or so of another. Those of 1.18.4, 1.20.1, 1.30.3 and 1.32.2 drew pods with fewer features than a search does today.',
    table([
      ['Kubelet', 'Seed', 'Took', 'Scenarios', "Of the catalogue's", 'Other findings'],
      ...Object.entries(searches).map(([agent, { seed, durationMs, played, known, others }]) =>
        [shortName(agent), seed, duration(durationMs), played, known.length, others].map(String),
      ),
    ]),
    `They found **${count(({ found }) => found.length)}** of the ${count(({ found, missed }) => found.length + missed.length)} bugs ` +
      `that these releases have and that break an [invariant](invariants.md). Findings that bore the name of a bug on a ` +
      `release that passes its spec: ${count(({ wrong }) => wrong.length)}. The catalogue's other ${specs.length - rows.length} bugs break no invariant, so no search can find them.`,
    table([
      ['Spec', 'Found on', 'Missed on', 'Rightly not found on'],
      ...rows
        .toSorted((a, b) => Math.sign(b.found.length) - Math.sign(a.found.length) || a.spec.id.localeCompare(b.spec.id))
        .map(({ spec: { id }, found, missed, absent }) => [`[${id}](catalogue.md#${id})`, ...[found, missed, absent].map(names)]),
    ]),
  ].join('\n\n')}\n`;
}
