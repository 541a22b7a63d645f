import { sort } from 'd3-array';
import { timeOfDay } from '../evidence/figures.ts';
import type { DrawnRound } from '../evidence/gather.ts';
import type { LogLine } from '../evidence/log-lines.ts';
import { type Content, html, type Markup } from './markup.ts';

const MAX_TELLING = 8;
const MAX_ORDINARY = 3;
const LASTING_MS = 10_000;
const SIGNS = { fatal: '✗ fatal', error: '✗ error', warning: '! warning', info: '' };

/** The lines that are likeliest to name the cause, and then all of them in order. */
export function logPane({ log, epochMs = 0, pages = {} }: DrawnRound): Content {
  if (!log) return false;
  const { lines, leftOut } = log;
  const item = ({ source, number, t, level, text, count, lastT, pods }: LogLine): Markup => {
    const place = html`${t !== undefined && timeOfDay(epochMs + t)} ${source}.log:${number}`;
    return html`<li data-pods="${pods.join(' ')}">
      ${pages[source] ? html`<a href="${pages[source]}#L${number}">${place}</a>` : html`<span class="quiet">${place}</span>`}
      <strong class="${level}">${SIGNS[level]}</strong>
      ${count > 1 && html`<strong>${count}×${lastT !== undefined && `, until ${timeOfDay(epochMs + lastT)}`}</strong>`}
      <code>${text}</code>
    </li>`;
  };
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

/**
 * Last words and the bug's own lines, then errors about the pods, then what was repeated for long, which is what the node was stuck
 * on, then errors that came and went.
 */
export function mostTelling(lines: LogLine[]): LogLine[] {
  const lastedMs = ({ t = 0, lastT = t }: LogLine): number => lastT - t;
  const lasting = sort(lines, ({ count }) => -count).filter((line) => lastedMs(line) >= LASTING_MS);
  const isNewError = ({ level, usual }: LogLine): boolean => level === 'error' && !usual;
  const ranked = [
    ...lines.filter(({ level }) => level === 'fatal'),
    ...sort(lines, ({ weight }) => -weight)
      .filter(({ weight }) => weight > 0)
      .slice(0, MAX_ORDINARY),
    ...[...lasting, ...lines].filter((line) => isNewError(line) && line.isOfFocus),
    ...lasting.filter(isNewError),
    ...lasting.filter(({ level }) => level === 'info').slice(0, MAX_ORDINARY),
    ...lines.filter(isNewError),
    ...lasting.filter(({ level }) => level === 'error'),
  ];
  return [...new Set(ranked)].slice(0, MAX_TELLING);
}
