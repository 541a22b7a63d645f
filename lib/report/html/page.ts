import { headlineOf, outcomeOf, VERDICTS_WORST_FIRST } from '../../results/outcome.ts';
import type { Run, SpecResult } from '../../results/schema.ts';
import { REPORT_FILES } from '../files.ts';
import { duration, summaryOf } from '../wording.ts';
import { htmlDocument } from './document.ts';
import { type Content, html, type Markup } from './markup.ts';
import { agentCard, fileLink, outcomeBadge, table } from './parts.ts';
import { specSection } from './spec-section.ts';

interface Entry {
  result: SpecResult;
  anchor: string;
}

/** A run's index.html. It links only to the files that its folder `has`. */
export function htmlReport(run: Run, has: (path: string) => boolean = () => true): string {
  const entries = failuresFirst(run.results);
  const sections = entries.map(({ result, anchor }) => specSection(result, anchor, has));
  return htmlDocument(headlineOf(run), header(run, has), [overview(run, entries), sections]);
}

/** A spec's anchor is its id, and the side of its proof if it has one, so that links to it hold from run to run. */
export function failuresFirst(results: SpecResult[]): Entry[] {
  const rank = (result: SpecResult): number => VERDICTS_WORST_FIRST.indexOf(outcomeOf(result));
  const uses = new Map<string, number>();
  const entries = results.map((result) => {
    const name = result.proof ? `${result.spec}-${result.proof.role}` : result.spec;
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return { result, anchor: use > 1 ? `${name}.${use}` : name };
  });
  return entries.sort((a, b) => rank(a.result) - rank(b.result));
}

function header(run: Run, has: (path: string) => boolean): Markup {
  return html`<header>
    <p class="quiet">
      <strong>podproof ${run.command}${run.strict && ' --strict'}${run.failOn === 'regression' && ' --fail-on regression'}</strong> · ${run.provider} provider ·
      <time datetime="${run.startedAt}">${run.startedAt.slice(0, 16).replace('T', ' ')} UTC</time> · ${duration(run.durationMs)}
    </p>
    <h1>${headlineOf(run)}</h1>
    <nav class="files" aria-label="Other formats">
      ${has(REPORT_FILES.allure) && fileLink(REPORT_FILES.allure, 'Allure report')}
      ${fileLink(REPORT_FILES.results)}${fileLink(REPORT_FILES.junit)}
    </nav>
    <div class="agents">
      ${run.agent ? agentCard('Agent', run.agent) : false}${run.reference ? agentCard('Reference', run.reference) : false}
    </div>
  </header>`;
}

function overview({ command }: Run, entries: Entry[]): Content {
  const proving = command === 'prove';
  const rows = entries.map(({ result, anchor }) => [
    html`<a class="name" href="#${anchor}">${result.spec}</a>`,
    outcomeBadge(result),
    proving ? `${result.proof?.role}: ${result.proof?.agent.label}` : (result.comparison ?? '–'),
    summaryOf(result),
  ]);
  return table(['Spec', ...(proving ? ['Proof', 'Side'] : ['Verdict', 'Comparison']), 'Summary'], rows);
}
