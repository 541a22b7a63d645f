import { sort } from 'd3-array';
import type { LogExcerpt, LogLine } from '../evidence/log-lines.ts';
import { html, type Markup } from './markup.ts';

const MAX_TELLING = 8;
const MAX_ORDINARY = 3;
const LASTING_MS = 10_000;
const SIGNS = { fatal: '✗ fatal', error: '✗ error', warning: '! warning', info: '' };

/** The lines that are likeliest to name the cause, and then all of them in order. `zero` is that of the timeline's axis. */
export function logPane({ lines, leftOut }: LogExcerpt, zero: number): Markup {
  const timeOf = (t: number): string => `${((t - zero) / 1000).toFixed(1)} s`;
  const item = ({ source, t, level, text, count, lastT }: LogLine): Markup =>
    html`<li>
      <span class="quiet">${t !== undefined && timeOf(t)} ${source}</span> <strong class="${level}">${SIGNS[level]}</strong>
      ${count > 1 && html`<strong>${count}×${lastT !== undefined && `, until ${timeOf(lastT)}`}</strong>`}
      <code>${text}</code>
    </li>`;
  const telling = mostTelling(lines);
  const inOrder = html`<details ${telling.length === 0 && 'open'}>
    <summary>All ${lines.length}, in order</summary><ol>${sort(lines, ({ t }) => t).map(item)}</ol>
  </details>`;
  return html`<aside class="log" tabindex="0" aria-label="Log lines around the violation">
    <h4>Log lines around the violation</h4>
    ${lines.length === 0 && html`<p class="quiet">There is no error or warning, and no line about its pods.</p>`}
    <ol>${telling.map(item)}</ol>
    ${lines.length > telling.length && inOrder}
    ${leftOut > 0 && html`<p class="quiet">${leftOut} more are only in the logs, which are linked below.</p>`}
  </aside>`;
}

/** Last words, then what was repeated for long, which is what the node was stuck on, then errors that came and went. */
export function mostTelling(lines: LogLine[]): LogLine[] {
  const lastedMs = ({ t = 0, lastT = t }: LogLine): number => lastT - t;
  const lasting = sort(lines, ({ count }) => -count).filter((line) => lastedMs(line) >= LASTING_MS);
  const isNewError = ({ level, usual }: LogLine): boolean => level === 'error' && !usual;
  const ranked = [
    ...lines.filter(({ level }) => level === 'fatal'),
    ...lasting.filter(isNewError),
    ...lasting.filter(({ level }) => level === 'info').slice(0, MAX_ORDINARY),
    ...lines.filter(isNewError),
    ...lasting.filter(({ level }) => level === 'error'),
  ];
  return [...new Set(ranked)].slice(0, MAX_TELLING);
}
