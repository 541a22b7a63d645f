import { headlineOf, outcomeOf } from '../../results/outcome.ts';
import type { SpecResult } from '../../results/schema.ts';
import { REPORT_FILES, RUNS_FOLDER } from '../files.ts';
import { columnTitles, gridOf, type NamedRun } from '../grid.ts';
import { printableLine } from '../printable.ts';
import { duration, outcomeLabel, summaryOf, titleOf } from '../wording.ts';
import { htmlDocument } from './document.ts';
import { type Content, html, type Markup } from './markup.ts';
import { failuresFirst } from './page.ts';
import { badge, fileLink, table } from './parts.ts';

/** The index.html of a merged report: specs against runs, where a cell opens that run's section on the spec. */
export function mergedHtmlReport(headline: string, runs: NamedRun[], problems: string[], files: string[] = []): string {
  const header = html`<header>
    <p class="quiet"><strong>podproof report</strong></p>
    <h1>${headline}</h1>
    <nav class="files" aria-label="Other formats">${[...files, REPORT_FILES.junit].map((path) => fileLink(path, path))}</nav>
  </header>`;
  const unread = html`<section class="spec fail"><h2>Not read</h2><ul>${problems.map((text) => html`<li>${text}</li>`)}</ul></section>`;
  return htmlDocument(headline, header, [
    problems.length > 0 && unread,
    html`<div class="grid">${grid(runs)}</div>`,
    overview(runs),
  ]);
}

function grid(runs: NamedRun[]): Content {
  const links = runs.map(linker);
  const rows = gridOf(runs.map(({ run }) => run)).map(({ spec, cells }) => [
    html`<span class="name">${spec}</span>`,
    ...cells.map((results, index) =>
      results.length > 0 ? results.map(links[index]!) : html`<span class="quiet">not in this run</span>`,
    ),
  ]);
  return table(['Spec', ...columnTitles(runs.map(({ run }) => run))], rows);
}

function linker({ name, run }: NamedRun): (result: SpecResult) => Markup {
  const anchors = new Map(failuresFirst(run.results).map(({ result, anchor }) => [result, anchor]));
  return (result) => {
    const target = `./${RUNS_FOLDER}/${name}/${REPORT_FILES.html}#${encodeURIComponent(printableLine(anchors.get(result) ?? ''))}`;
    const mark = badge(outcomeOf(result, run), outcomeLabel(result));
    return html`<p><a href="${target}" title="${summaryOf(result)}">${mark}</a> ${result.proof?.role ?? result.comparison}</p>`;
  };
}

function overview(runs: NamedRun[]): Content {
  const rows = runs.map(({ name, run }, index) => [
    fileLink(`${RUNS_FOLDER}/${name}/${REPORT_FILES.html}`, `${index + 1}. ${titleOf(run)}`),
    run.reference?.label ?? '–',
    `${run.startedAt.slice(0, 16).replace('T', ' ')} UTC`,
    duration(run.durationMs),
    headlineOf(run),
  ]);
  return table(['Run', 'Reference', 'Started', 'Time', 'Outcome'], rows);
}
