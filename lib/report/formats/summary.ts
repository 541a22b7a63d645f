import { appendFile, mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf, UsageError } from '../../errors.ts';
import { departuresOf, notJudged } from '../remarks.ts';
import { headlineOf, headlineOfAll } from '../headline.ts';
import { outcomeOf } from '../../judge/verdict/policy.ts';
import type { Run, SpecResult } from '../../judge/results.ts';
import { foldedGridOf } from '../store/grid.ts';
import { printable, printableLine } from '../printable.ts';
import { comparisonLabel, duration, explanationText, nameOf, outcomeLabel, SYMBOLS, titleOf } from '../wording.ts';
import { changeLines, changesHeading, workloadLines } from '../changes.ts';
import { upgradeScreen } from './upgrade.ts';

/** GitHub drops a step's whole summary when it is over 1 MiB, and the step may write more than this. */
export const MAX_SUMMARY_BYTES = 512 * 1024;

/** What `report` could not read. A run may have a problem, such as a missing log, and still be readable. */
export interface Unread {
  problems: string[];
  runs: number;
}

/** Adds a Markdown summary of the runs to the end of a file, such as $GITHUB_STEP_SUMMARY. */
export async function appendSummary(file: string, runs: Run[], unread?: Unread): Promise<void> {
  const summary = markdownSummary(runs, unread);
  try {
    await mkdir(dirname(file), { recursive: true });
    await appendFile(file, `\n${summary}\n`);
  } catch (error) {
    throw new UsageError(
      `Cannot write the summary to "${file}" (${messageOf(error)}). Give --summary a file that you can write to.`,
    );
  }
}

/** Text from elsewhere is set as code, the one place where GitHub makes no link, mention or emoji of it. */
export function markdownSummary(runs: Run[], unread: Unread = { problems: [], runs: 0 }): string {
  const only = runs.length === 1 && unread.runs === 0 ? runs[0] : undefined;
  const blocks = [
    `## podproof: ${only ? escaped(headlineOf(only)) : headlineOfAll(runs, unread.runs)}`,
    ...(unread.problems.length > 0 ? [`**Not read**\n\n${fenced(unread.problems.join('\n'))}`] : []),
    ...(only
      ? [
          agents(only),
          only.upgrade ? fenced(upgradeScreen(only)) : '',
          ...departuresOf(only).map(escaped),
          only.upgrade ? '' : changesBlock(only),
          linesBlock('Workloads', workloadLines(only)),
          linesBlock('Not judged', notJudged(only)),
          resultTable(only),
        ]
      : [gridTable(runs), runList(runs)]),
    ...runs.flatMap((run) =>
      run.results.filter((result) => outcomeOf(result) !== 'pass' || result.news).map((result) => explanation(run, result)),
    ),
  ].filter((block) => block !== '');

  let bytes = 0;
  const kept = blocks.filter((block) => (bytes += Buffer.byteLength(block) + 2) <= MAX_SUMMARY_BYTES);
  return [
    ...kept,
    ...(kept.length < blocks.length ? ['The rest is too long for a summary. The HTML report has it all.'] : []),
  ].join('\n\n');
}

function agents({ agent, reference, provider, durationMs }: Run): string {
  const facts = Object.entries({ Agent: agent?.label, Reference: reference?.label, Provider: provider });
  return [...facts.flatMap(([name, text]) => (text ? [`${name}: ${code(text)}`] : [])), `Time: ${duration(durationMs)}`].join(
    ' · ',
  );
}

function linesBlock(heading: string, lines: string[]): string {
  return lines.length > 0 ? `**${heading}**\n\n${fenced(lines.map(printableLine).join('\n'))}` : '';
}

function changesBlock(run: Run): string {
  const heading = changesHeading(run);
  return heading ? linesBlock(heading, changeLines(run)) || `${heading}.` : '';
}

function resultTable(run: Run): string {
  const proving = run.command === 'prove';
  const rows = run.results.map((result) => [
    code(result.spec),
    verdict(run, result),
    result.proof ? `${result.proof.role}: ${code(result.proof.agent.label)}` : comparisonLabel(result),
    result.verdict === 'skipped' ? '–' : duration(result.durationMs),
  ]);
  return table(['Spec', ...(proving ? ['Proof', 'Side'] : ['Verdict', 'Comparison']), 'Time'], rows);
}

function gridTable(runs: Run[]): string {
  const { titles, rows } = foldedGridOf(runs);
  const side = (run: Run, result: SpecResult): string =>
    `${verdict(run, result)}${result.proof ? ` (${result.proof.role})` : ''}`;
  return table(
    ['Spec', ...titles.map(code)],
    rows.map(({ spec, cells }) => [
      code(spec),
      ...cells.map((cell) => cell?.results.map((result) => side(runs[cell.index]!, result)).join(', ') ?? ''),
    ]),
  );
}

function runList(runs: Run[]): string {
  return runs.map((run, index) => `${index + 1}. ${code(titleOf(run))}: ${escaped(headlineOf(run))}`).join('\n');
}

function explanation(run: Run, result: SpecResult): string {
  return `### ${verdict(run, result)}: ${code(nameOf(result))} in ${code(titleOf(run))}\n\n${fenced(explanationText(result))}`;
}

function verdict(run: Run, result: SpecResult): string {
  return `${SYMBOLS[outcomeOf(result, run)]} ${outcomeLabel(result)}`;
}

function table(columns: string[], rows: string[][]): string {
  // A bar ends a cell even within code.
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length > 0 ? [columns, columns.map(() => '---'), ...rows].map(line).join('\n') : '';
}

function code(text: string): string {
  const line = printableLine(text).replace(/[\u2028\u2029]/g, ' ');
  const ticks = ticksAround(line, 1);
  return /^[^` ](.*[^` ])?$/.test(line) ? `${ticks}${line}${ticks}` : `${ticks} ${line} ${ticks}`;
}

export function fenced(text: string): string {
  const lines = printable(text);
  const fence = ticksAround(lines, 3);
  return `${fence}text\n${lines}\n${fence}`;
}

/** Longer than any run of backticks within, so that the text cannot end its own quotation. */
function ticksAround(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least));
}

/** For podproof's own sentences, which may name a spec. */
function escaped(text: string): string {
  return printableLine(text).replace(/[\\`*_~[\]<>&#|!$@]/g, '\\$&');
}
