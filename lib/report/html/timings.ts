import { max, min } from 'd3-array';
import { MEASURES, percentileOf, PERCENTILES, type Time, timeText } from '../../judge/checks/latency.ts';
import type { Percentiles, Samples, SpecResult } from '../../judge/results.ts';
import type { Series } from '../evidence/figures.ts';
import { type Content, html } from './markup.ts';
import { comparisonLabel } from '../wording.ts';
import { figure, table } from './parts.ts';

/** More than these are summed up, and plotted. */
const MAX_LISTED = 5;

const SIDES = { agent: 'Agent', reference: 'Reference' } as const;

/** The p50 of `podproof latency`, so that a page has one kind of median. `values` must not be empty. */
export function medianOf(values: number[]): Time {
  return percentileOf(values.map(exactly), 'p50');
}

/** A result's samples, beside the reference's. */
export function timings(result: SpecResult): Content {
  const { comparison, percentiles } = result;
  const { measures, series } = percentiles ? ofLatency(result, percentiles) : ofSamples(result);
  const plot = series.some(({ ms }) => ms.length > MAX_LISTED) && figure({ kind: 'distributions', series });
  const basis = result.referenceSamples && html` <span class="quiet">The comparison is of means over the rounds.</span>`;
  const verdict = comparison && html`<p>Against the reference: <strong>${comparisonLabel(result)}</strong>.${basis}</p>`;
  return (measures || verdict) && [verdict, measures, plot];
}

interface Shown {
  measures: Content;
  series: Series[];
}

/** The rows of the terminal's table. Nothing is worked out again here. */
function ofLatency({ samples, referenceSamples = {} }: SpecResult, percentiles: Percentiles): Shown {
  const rows = MEASURES.flatMap((measure) =>
    (['agent', 'reference'] as const).flatMap((side) => {
      const distribution = percentiles[side][measure];
      const ms = valuesOf(side === 'agent' ? samples : referenceSamples, `${measure}Ms`);
      return distribution ? { name: measure, side: SIDES[side], ms, distribution } : [];
    }),
  );
  return {
    measures: table(
      ['Measure', 'Side', ...PERCENTILES, 'Pods'],
      rows.map(({ name, side, distribution }) => [
        ...[name, side],
        ...PERCENTILES.map((percentile) => timeText(distribution[percentile])),
        distribution.n,
      ]),
    ),
    series: rows.map(({ distribution: { p50 }, ...row }) => ({ ...row, median: { ms: p50.ms, text: timeText(p50) } })),
  };
}

function ofSamples({ samples, referenceSamples }: SpecResult): Shown {
  const sides = Object.entries({ Agent: samples, ...(referenceSamples && { Reference: referenceSamples }) });
  const names = Object.keys({ ...samples, ...referenceSamples });
  const rows = names.map((name) => [html`<code>${name}</code>`, ...sides.map(([, of]) => listOf(name, valuesOf(of, name)))]);
  const seriesOf = (name: string, side: string, ms: number[]): Series => {
    const median = ms.length > 0 ? medianOf(ms) : undefined;
    return { name, side, ms, median: median && { ms: median.ms, text: timeText(median) } };
  };
  return {
    measures: table(['Measure', ...sides.map(([side]) => side)], rows),
    series: names
      .filter((name) => name.endsWith('Ms'))
      .flatMap((name) => sides.map(([side, of]) => seriesOf(name, side, valuesOf(of, name)))),
  };
}

function exactly(ms: number): Time {
  return { ms, atLeast: false };
}

function valuesOf(samples: Samples, name: string): number[] {
  return Object.hasOwn(samples, name) ? samples[name]! : [];
}

function listOf(name: string, values: number[]): string {
  const text = (value = 0): string => (name.endsWith('Ms') ? timeText(exactly(value)) : String(value));
  if (values.length <= MAX_LISTED) return values.map((value) => text(value)).join(', ') || '–';
  return `${values.length} from ${text(min(values))} to ${text(max(values))}, with a median of ${text(medianOf(values).ms)}`;
}
