// npm run docs [-- FOLDER...]: takes in the cells of those matrices and the findings of those searches, then writes the generated pages and the profiles' schema.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { profileJsonSchema } from '../../lib/agent/profile-schema.ts';
import { referenceAgent } from '../../lib/agent/profile.ts';
import { loadCatalogue } from '../../lib/spec/catalogue/catalogue.ts';
import { FINDINGS_FILE, MATRIX_FILE, REPORT_FILES } from '../../lib/report/store/files.ts';
import { readExploration } from '../../lib/runner/search/saved.ts';
import type { Matrix } from '../../lib/report/write-matrix.ts';
import type { AgentReport, Run } from '../../lib/judge/results.ts';
import { cataloguePage, type Grid, OTHER_CAUSE } from './catalogue-page.ts';
import { invariantsPage } from './invariants-page.ts';
import { type Searches, searchesPage } from './searches-page.ts';
import { triedPage } from './tried-page.ts';
import { bugsIndex } from './bugs-index.ts';

const [GRID, DURATIONS, PAGE] = ['docs/grid.json', 'suites/durations.json', 'docs/catalogue.md'];
const SEARCHES = 'docs/searches.json';
const read = (path: string) => JSON.parse(readFileSync(path, 'utf8'));
const readYaml = (path: string) => parse(readFileSync(path, 'utf8'));

const specs = await loadCatalogue();
const grid: Grid = read(GRID);
const searches: Searches = read(SEARCHES);
const durations: Record<string, number> = read(DURATIONS);
const { kubelet, runtime } = referenceAgent() as Record<string, { name?: string; version: string }>;
const reference = `${kubelet.version} ${runtime.name}@${runtime.version}`;

function columnOf(agent: AgentReport): string {
  const { name, asked, version } = agent.runtime;
  const profile = agent.label.match(/, as in (\w+)$/)?.[1];
  return `${agent.kubelet.asked} ${name}@${asked.includes('/') ? version : asked}${profile ? `+${profile}` : ''}`;
}

async function takeInSearch(dir: string) {
  const { agent, seed, durationMs, tally, findings } = await readExploration(dir);
  const known = findings.flatMap(({ knownSpec }) => knownSpec ?? []);
  searches[columnOf(agent)] = { seed, durationMs, played: tally.played, known, others: findings.length - known.length };
}

function takeInMatrix(dir: string) {
  const { columns }: Matrix = read(join(dir, MATRIX_FILE));
  for (const { folder, agent } of columns) {
    const { results }: Run = read(join(dir, folder, REPORT_FILES.results));
    const column = columnOf(agent);
    for (const { spec, verdict, blame, checks, durationMs } of results) {
      const hasBug = blame?.cause !== 'other' || checks.some(({ causes }) => causes?.includes(spec));
      (grid[spec] ??= {})[column] = ['fail', 'known'].includes(verdict) && !hasBug ? OTHER_CAUSE : verdict;
      if (column === reference) durations[spec] = Math.round(durationMs / 1000);
    }
  }
}

for (const dir of process.argv.slice(2)) await (existsSync(join(dir, FINDINGS_FILE)) ? takeInSearch(dir) : takeInMatrix(dir));

/** A line for each spec that there still is. */
function writeBySpec(path: string, values: Record<string, unknown>) {
  const lines = specs.filter(({ id }) => id in values).map(({ id }) => `  "${id}": ${JSON.stringify(values[id])}`);
  writeFileSync(path, `{\n${lines.join(',\n')}\n}\n`);
}

writeBySpec(GRID, grid);
writeBySpec(DURATIONS, durations);
writeFileSync('suites/bugs.json', bugsIndex(specs, grid));
writeFileSync('clusters/profile.schema.json', profileJsonSchema());
writeFileSync('docs/invariants.md', invariantsPage());
writeFileSync(SEARCHES, `${JSON.stringify(searches, null, 2)}\n`);
writeFileSync('docs/found-again.md', searchesPage(specs, grid, searches));
writeFileSync('docs/tried.md', triedPage(readYaml('docs/tried.yaml'), grid));
writeFileSync(PAGE, cataloguePage(specs, grid, readYaml('docs/findings.yaml')));
