import { posix } from 'node:path';
import { headlineOf } from '../headline.ts';
import { outcomeOf, VERDICTS_WORST_FIRST } from '../../judge/verdict/policy.ts';
import type { SpecResult } from '../../judge/results.ts';
import { ALLURE_FOLDER, REPORT_FILES, RUNS_FOLDER } from '../store/files.ts';
import { type FoldedGrid, foldedGridOf, type NamedRun } from '../store/grid.ts';
import { printableLine } from '../printable.ts';
import { comparisonLabel, duration, outcomeLabel, summaryOf, SYMBOLS, titleOf } from '../wording.ts';
import { htmlDocument, styleSheet } from './document.ts';
import { type Content, html, type Markup } from './markup.ts';
import { failuresFirst } from './page.ts';
import { badge, fileLink, table } from './parts.ts';

/** With more columns than this, a cell shows its verdict's symbol without the word. */
const WORDED_COLUMNS = 6;

const STYLE = styleSheet('grid.css');

/** The index.html of a merged report: specs against runs, where a cell opens that run's section on the spec. */
export function mergedHtmlReport(headline: string, runs: NamedRun[], problems: string[], files: string[] = []): string {
  const unread = html`<section class="spec fail"><h2>Not read</h2><ul>${problems.map((text) => html`<li>${text}</li>`)}</ul></section>`;
  const links = [...files, REPORT_FILES.junit].map((path) => fileLink(path, path));
  const main = [
    problems.length > 0 && unread,
    grid(runs),
    html`<nav class="files matrix-files" aria-label="Other formats">${links}</nav>`,
    overview(runs),
  ];
  return htmlDocument(headline, header(headline), main, { style: STYLE });
}

/** Stands as allure/index.html in a run that was joined from shards, each of which has a report of its own. */
export function allureIndex(pages: string[]): string {
  const links = pages.map((path) => html`<li>${fileLink(posix.relative(ALLURE_FOLDER, path))}</li>`);
  return htmlDocument('Allure reports', header('An Allure report for each shard'), html`<ul>${links}</ul>`);
}

function header(headline: string): Markup {
  return html`<header>
    <p class="quiet"><strong>podproof report</strong></p>
    <h1>${headline}</h1>
  </header>`;
}

function grid(runs: NamedRun[]): Markup {
  const { titles, rows } = foldedGridOf(runs.map(({ run }) => run));
  const links = runs.map(linker);
  const rank = ({ cells }: FoldedGrid['rows'][number]): number => {
    const outcomes = cells.flatMap((cell) => cell?.results.map((result) => outcomeOf(result, runs[cell.index]!.run)) ?? []);
    return VERDICTS_WORST_FIRST.findIndex((verdict) => outcomes.includes(verdict));
  };
  const body = rows
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ spec, cells }) => {
      const shown = cells.map(
        (cell) => cell?.results.map(links[cell.index]!) ?? html`<span class="word quiet">not in this run</span>`,
      );
      return html`<tr><th scope="row">${spec}</th>${shown.map((cell) => html`<td>${cell}</td>`)}</tr>`;
    });
  const legend = VERDICTS_WORST_FIRST.map((verdict) => badge(verdict));
  return html`<p class="matrix-key">${legend} <span class="quiet">Failures come first. A cell opens its spec.</span></p>
    <div class="matrix${titles.length > WORDED_COLUMNS && ' dense'}"><table>
      <thead><tr><th scope="col">Spec</th>${titles.map((title) => html`<th scope="col"><span>${title}</span></th>`)}</tr></thead>
      <tbody>${body}</tbody>
    </table></div>`;
}

function linker({ name, run }: NamedRun): (result: SpecResult) => Markup {
  const anchors = new Map(failuresFirst(run.results).map(({ result, anchor }) => [result, anchor]));
  return (result) => {
    const target = `./${RUNS_FOLDER}/${name}/${REPORT_FILES.html}#${encodeURIComponent(printableLine(anchors.get(result) ?? ''))}`;
    const outcome = outcomeOf(result, run);
    const words = [outcomeLabel(result), result.proof?.role ?? (result.comparison && comparisonLabel(result))]
      .filter(Boolean)
      .join(', ');
    const hint = `${result.proof?.agent.label ?? titleOf(run)}: ${words}\n${summaryOf(result)}`;
    return html`<a class="${outcome}" href="${target}" title="${hint}"><span aria-hidden="true">${SYMBOLS[outcome]}</span><span class="word"> ${words}</span></a>`;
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
