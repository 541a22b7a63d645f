import type { SpecResult } from '../../results/schema.ts';
import { type DrawnRound, MAX_MARKS } from '../evidence/gather.ts';
import type { LogLine } from '../evidence/log-lines.ts';
import { type Content, html, type Markup } from './markup.ts';
import { figure, openUnlessPassed } from './parts.ts';
import type { Side } from './sides.ts';

const MOST_REPEATED = 4;
const LASTING_MS = 10_000;

/** The sides on one axis, which starts from a moment that they share, and beside them the log. */
export function timelineFigure(result: SpecResult, all: Side[]): Content {
  const sides = all.map(({ title, drawn }) => ({ title, ...drawn! }));
  const [first] = sides;
  if (!first) return false;
  const zero = [...first.landmarks.keys()].find((name) => sides.every(({ landmarks }) => landmarks.has(name)))!;
  const timeline = figure({
    kind: 'timeline',
    zero,
    sides: sides.map(({ title, number, landmarks, span, marks }) => ({
      title: result.rounds.length > sides.length ? `${title} (round ${number})` : title,
      zero: landmarks.get(zero)!,
      span,
      marks,
    })),
  });
  const leftOut = sides.reduce((sum, { marksLeftOut }) => sum + marksLeftOut, 0);
  const cut =
    leftOut > 0 &&
    html`<p class="quiet">A side shows ${MAX_MARKS} marks at most. ${leftOut} later ones are only in the recording.</p>`;
  return openUnlessPassed(
    result,
    'Faults, API events, CRI calls and exits',
    html`<div class="evidence"><div>${timeline}${cut}</div>${first.log && logPane(first.log, first.landmarks.get(zero)!)}</div>`,
  );
}

function logPane({ lines, leftOut }: NonNullable<DrawnRound['log']>, zero: number): Markup {
  const timeOf = (t: number): string => `${((t - zero) / 1000).toFixed(1)} s`;
  const item = ({ source, t, alarming, text, count, lastT }: LogLine): Markup =>
    html`<li class="${alarming ? 'alarming' : 'ordinary'}">
      <span class="quiet">${t !== undefined && timeOf(t)} ${source}</span> ${alarming && html`<strong>✗</strong>`}
      ${count > 1 && html`<strong>${count}×${lastT !== undefined && `, until ${timeOf(lastT)}`}</strong>`}
      <code>${text}</code>
    </li>`;
  const alarming = lines.filter((line) => line.alarming);
  // A line that is repeated for long tells what the kubelet was waiting for.
  const lasting = lines.filter((line) => !line.alarming && isLasting(line));
  const telling = [...alarming, ...lasting.sort((a, b) => b.count - a.count).slice(0, MOST_REPEATED)];
  return html`<aside class="log" tabindex="0" aria-label="Log lines around the violation">
    <h4>Log lines around the violation</h4>
    ${lines.length === 0 && html`<p class="quiet">There is no warning, and no line about its pods.</p>`}
    <ol>${telling.map(item)}</ol>
    ${
      lines.length > telling.length &&
      html`<details ${telling.length === 0 && 'open'}><summary>All ${lines.length}, in order</summary><ol>${lines.map(item)}</ol></details>`
    }
    ${leftOut > 0 && html`<p class="quiet">${leftOut} more are only in the logs, which are linked below.</p>`}
  </aside>`;
}

function isLasting({ t = 0, lastT = 0 }: LogLine): boolean {
  return lastT - t >= LASTING_MS;
}
