import Table from 'cli-table3';
import { groups } from 'd3-array';
import picocolors from 'picocolors';
import { departuresOf, notJudged } from '../remarks.ts';
import { headlineOf } from '../headline.ts';
import { outcomeOf } from '../../judge/verdict/policy.ts';
import type { Run, SpecResult } from '../../judge/results.ts';
import { printable, printableLine } from '../printable.ts';
import {
  comparisonLabel,
  configurationSummary,
  duration,
  explanationOf,
  nameOf,
  outcomeLabel,
  repeatsOf,
  SYMBOLS,
} from '../wording.ts';
import { IMPACTS } from '../../bugs/bug.ts';
import { changeLines, changesHeading, someOf, workloadLines } from '../changes.ts';
import { bugBehind, worstResultFirst } from '../severity.ts';

type Colours = ReturnType<typeof picocolors.createColors>;

export const COLOUR_OF = { pass: 'green', fail: 'red', known: 'yellow', inconclusive: 'magenta', skipped: 'dim' } as const;
const LABEL_WIDTH = 'reproduce'.length;

const BORDERS =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';
export const PLAIN_TABLE = {
  chars: { ...Object.fromEntries(BORDERS.split(' ').map((border) => [border, ''])), middle: '  ' },
  style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
};

/** The end of a run: a row for each result, the reasons for all but the passes, and the headline. It has no final newline. */
export function verdictTable(run: Run, { colour }: { colour: boolean }): string {
  const colours = picocolors.createColors(colour);
  const explained = run.results
    .filter((result) => outcomeOf(result) !== 'pass' || result.verdict !== 'pass' || result.news)
    .sort(worstResultFirst);
  // A node that cannot start gives every spec the same reason.
  const unplayed = explained.filter((result) => outcomeOf(result) === 'skipped' || isUnplayed(result));
  const known = explained.filter(
    (result) => result.verdict === 'known' && !result.baseline?.standing && outcomeOf(result, run) === 'known',
  );
  // Whoever runs one such spec wants to see it.
  const quiet = known.length > 1 && !run.search ? known : [];
  const accepted = explained.filter(({ baseline }) => baseline?.standing === 'accepted');
  return [
    ...(run.results.length > 0 ? [table(run, colours)] : []),
    ...groups(unplayed, ({ verdict, reason }) => `${verdict} ${reason}`).map(([, alike]) => explanation(alike, colours)),
    ...(quiet.length > 0 ? [knownLine(quiet, colours)] : []),
    ...explained
      .filter((result) => ![...unplayed, ...quiet, ...accepted].includes(result))
      .map((result) => explanation([result], colours)),
    ...block(colours.bold('Workloads:'), workloadLines(run)),
    ...changesBlock(run, colours),
    ...departuresOf(run).map(printableLine),
    ...(run.agent?.configuration ? [configurationSummary(run.agent.configuration)] : []),
    ...block(
      colours.bold('Not judged:'),
      notJudged(run).map((line) => `- ${line}`),
    ),
    colours.bold(printableLine(headlineOf(run))),
  ].join('\n\n');
}

export function printVerdicts(run: Run): void {
  console.log(`\n${verdictTable(run, { colour: picocolors.isColorSupported })}`);
}

function table({ command, results }: Run, colours: Colours): string {
  const cell = (text: string | undefined): string => printableLine(text ?? '-');
  const columns: Record<string, (result: SpecResult) => string> =
    command === 'prove'
      ? {
          SIDE: ({ proof }) => cell(proof?.role),
          AGENT: ({ proof }) => cell(proof?.agent.label),
          EXPECTED: ({ proof }) => cell(proof?.expects),
          VERDICT: ({ verdict }) => verdict,
          PROOF: (result) => badge(result, colours),
        }
      : { VERDICT: (result) => badge(result, colours), COMPARISON: comparisonLabel };
  if (results.some(({ repeats }) => repeats)) columns['FLAKE RATE'] = ({ repeats }) => cell(repeats && repeatsOf(repeats));

  const rows = new Table({ ...PLAIN_TABLE, head: ['SPEC', ...Object.keys(columns), 'TIME'].map(colours.dim) });
  for (const result of results) {
    const time = result.verdict === 'skipped' ? '-' : duration(result.durationMs);
    rows.push([cell(result.spec), ...Object.values(columns).map((column) => column(result)), time]);
  }
  return rows
    .toString()
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n');
}

function isUnplayed({ verdict, checks, faults }: SpecResult): boolean {
  return verdict === 'inconclusive' && checks.length === 0 && faults.length === 0;
}

function block(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [[heading, ...lines.map((line) => `  ${printableLine(line)}`)].join('\n')] : [];
}

function changesBlock(run: Run, colours: Colours): string[] {
  const heading = changesHeading(run);
  if (!heading) return [];
  return run.changes!.length > 0 ? block(colours.bold(`${heading}:`), changeLines(run)) : [`${heading}.`];
}

function knownLine(known: SpecResult[], colours: Colours): string {
  const bugs = [...new Set(known.flatMap((result) => bugBehind(result) ?? []))];
  return [
    `${badge(known[0]!, colours)}  ${known.length} specs show bugs that upstream's releases have too. The report tells what each saw.`,
    ...groups(bugs, ({ impact }) => impact).map(
      ([impact, alike]) => `  ${IMPACTS[impact]}: ${someOf(alike.map(({ id }) => id))}`,
    ),
  ].join('\n');
}

function badge(result: SpecResult, colours: Colours): string {
  const outcome = outcomeOf(result);
  return colours[COLOUR_OF[outcome]](`${SYMBOLS[outcome]} ${outcomeLabel(result)}`);
}

/** Of one result, or of several that were not played for one reason. */
function explanation(results: SpecResult[], colours: Colours): string {
  const result = results[0]!;
  const holds = result.proof?.holds === true;
  // A failure that was wanted needs its evidence, and no advice.
  const facts = explanationOf(result).filter(([label]) => !holds || (label !== 'remedy' && label !== 'reproduce'));
  // The bar keeps a log's line from starting with `::`, which CI runners take for a command.
  const continuation = `\n  ${' '.repeat(LABEL_WIDTH)}  | `;
  const title = holds ? `${result.verdict}, as expected` : result.title;
  return [
    `${badge(result, colours)}  ${colours.bold(printableLine(results.map(nameOf).join(', ')))}${results.length > 1 ? '' : `: ${printableLine(title)}`}`,
    ...facts.map(
      ([label, text]) => `  ${colours.dim(label.padEnd(LABEL_WIDTH))}  ${printable(text).replaceAll('\n', continuation)}`,
    ),
  ].join('\n');
}
