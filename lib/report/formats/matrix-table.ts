import Table from 'cli-table3';
import picocolors from 'picocolors';
import { VERDICTS_WORST_FIRST } from '../../judge/verdict/policy.ts';
import type { Verdict } from '../../judge/results.ts';
import { columnTitles, gridOf, type NamedRun } from '../store/grid.ts';
import { printableLine } from '../printable.ts';
import { COLOUR_OF, PLAIN_TABLE } from './terminal.ts';
import { SYMBOLS } from '../wording.ts';

/** Specs against agents, a symbol to a cell. A version takes two lines, so that every release fits on a wide screen. */
export function matrixTable(named: NamedRun[], colours = picocolors.createColors()): string {
  const runs = named.map(({ run }) => run);
  const mark = (verdict: Verdict): string => colours[COLOUR_OF[verdict]](SYMBOLS[verdict]);
  const heads = columnTitles(runs).map((title) =>
    printableLine(title)
      .replace(/^(\d+\.\d+)\./, '$1\n.')
      .replace(' on ', '\n'),
  );
  const table = new Table({ ...PLAIN_TABLE, head: ['SPEC', ...heads] });
  for (const { spec, cells } of gridOf(runs))
    table.push([printableLine(spec), ...cells.map((results) => results.map(({ verdict }) => mark(verdict)).join(''))]);
  const legend = VERDICTS_WORST_FIRST.map((verdict) => `${mark(verdict)} ${verdict}`).join('   ');
  return `${table.toString().replace(/ +$/gm, '')}\n\n${legend}`;
}
