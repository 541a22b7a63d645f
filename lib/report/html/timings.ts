import { max, median, min } from 'd3-array';
import type { Samples, SpecResult } from '../../results/schema.ts';
import { duration } from '../wording.ts';
import { type Content, html } from './markup.ts';
import { figure, table } from './parts.ts';

/** More than these are summed up, and plotted. */
const MAX_LISTED = 5;

/** A result's samples, beside the reference's. */
export function timings({ comparison, samples, referenceSamples }: SpecResult): Content {
  const sides = Object.entries({ Agent: samples, ...(referenceSamples && { Reference: referenceSamples }) });
  const names = Object.keys({ ...samples, ...referenceSamples });
  const rows = names.map((name) => [html`<code>${name}</code>`, ...sides.map(([, of]) => listOf(name, valuesOf(of, name)))]);
  const series = names
    .filter((name) => name.endsWith('Ms'))
    .flatMap((name) => sides.map(([side, of]) => ({ name, side, ms: valuesOf(of, name) })));
  const measures = table(['Measure', ...sides.map(([side]) => side)], rows);
  const plot = series.some(({ ms }) => ms.length > MAX_LISTED) && figure({ kind: 'distributions', series });
  const verdict = comparison && html`<p>Against the reference: <strong>${comparison}</strong></p>`;
  return (measures || verdict) && [verdict, measures, plot];
}

function valuesOf(samples: Samples, name: string): number[] {
  return Object.hasOwn(samples, name) ? samples[name]! : [];
}

function listOf(name: string, values: number[]): string {
  const text = (value = 0): string => (name.endsWith('Ms') ? duration(value) : String(value));
  if (values.length <= MAX_LISTED) return values.map((value) => text(value)).join(', ') || '–';
  return `${values.length} from ${text(min(values))} to ${text(max(values))}, with a median of ${text(median(values))}`;
}
