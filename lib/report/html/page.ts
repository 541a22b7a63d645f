import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { headlineOf, outcomeOf, VERDICTS_WORST_FIRST } from '../../results/outcome.ts';
import type { Run, SpecResult } from '../../results/schema.ts';
import { REPORT_FILES } from '../files.ts';
import { duration, summaryOf } from '../wording.ts';
import { type Content, html, Markup } from './markup.ts';
import { agentCard, fileLink, outcomeBadge, table } from './parts.ts';
import { specSection } from './spec-section.ts';

const STYLE = new Markup(readFileSync(new URL('report.css', import.meta.url), 'utf8'));
const STYLE_HASH = createHash('sha256').update(STYLE.source).digest('base64');
const POLICY = `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; base-uri 'none'; form-action 'none'`;

interface Entry {
  result: SpecResult;
  anchor: string;
}

/** index.html: one file that loads nothing. */
export function htmlReport(run: Run): string {
  const entries = failuresFirst(run.results);
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${POLICY}">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>podproof: ${headlineOf(run)}</title>
  <style>${STYLE}</style>
</head>
<body>
  ${header(run)}
  <main>
    ${overview(run, entries)}
    ${entries.map(({ result, anchor }) => specSection(result, anchor))}
  </main>
</body>
</html>
`.source;
}

/** A spec's anchor is its id, and the side of its proof if it has one, so that links to it hold from run to run. */
function failuresFirst(results: SpecResult[]): Entry[] {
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

function header(run: Run): Markup {
  return html`<header>
    <p class="quiet">
      <strong>podproof ${run.command}${run.strict && ' --strict'}</strong> · ${run.provider} provider ·
      <time datetime="${run.startedAt}">${run.startedAt.slice(0, 16).replace('T', ' ')} UTC</time> · ${duration(run.durationMs)}
    </p>
    <h1>${headlineOf(run)}</h1>
    <nav class="files" aria-label="Other formats">
      ${fileLink(REPORT_FILES.allure, 'Allure report')}${fileLink(REPORT_FILES.results)}${fileLink(REPORT_FILES.junit)}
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
