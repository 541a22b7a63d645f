// Renders docs/tried.md from docs/tried.yaml and the verdicts in docs/grid.json.
import { byRelease, type Grid, table } from './catalogue-page.ts';

export interface Tried {
  /** How a build was made, by the start of its kubelet's or its runtime's name in the grid. */
  unofficial: Record<string, string>;
  /** What has no result has not been tried. */
  areas: Record<string, { what: string; result?: string }[]>;
}

export function triedPage({ unofficial, areas }: Tried, grid: Grid): string {
  const specs = Object.values(grid);
  const agents = [...new Set(specs.flatMap(Object.keys))].sort(byRelease);
  const rowOf = (agent: string) => {
    const builds = Object.keys(unofficial).filter((start) => agent.split(' ').some((name) => name.startsWith(start)));
    const name = `Kubelet ${agent.replace(' ', ' on ').replace('@', ' ').replace('+', ', with ')}`;
    const count = (holds: (verdict: string) => boolean) => specs.filter((cells) => agent in cells && holds(cells[agent])).length;
    const skipped = count((verdict) => verdict === 'skipped');
    return [
      'Native',
      builds.length > 0 ? `${name}. **Unofficial:** ${builds.map((start) => unofficial[start]).join(', and ')}` : name,
      `${count((verdict) => verdict !== 'skipped')} of ${specs.length} specs ran${skipped > 0 ? ` (${skipped} skipped)` : ''}`,
    ];
  };
  return `${[
    '# What has been tried',
    '<!-- npm run docs writes this page from docs/tried.yaml and docs/grid.json. -->',
    'podproof has code for more places than it has run in. This table says which are which. The last rows count the specs that ran on ' +
      'each agent with the native provider, and [the catalogue](catalogue.md#releases) has their verdicts.',
    table([
      ['Area', 'What', 'Result'],
      ...Object.entries(areas).flatMap(([area, rows]) => rows.map(({ what, result }) => [area, what, result ?? '**Not tried**'])),
      ...agents.map(rowOf),
    ]),
  ].join('\n\n')}\n`;
}
