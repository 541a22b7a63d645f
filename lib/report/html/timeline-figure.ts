import type { SpecResult } from '../../judge/results.ts';
import { MAX_MARKS } from '../evidence/gather.ts';
import { logPane } from './log-pane.ts';
import { type Content, html } from './markup.ts';
import { figure, openUnlessPassed } from './parts.ts';
import type { Side } from './sides.ts';

/** The sides on one axis, which starts from a moment that they share, and beside them the log. */
export function timelineFigure(result: SpecResult, all: Side[]): Content {
  const sides = all.map(({ title, drawn }) => ({ title, ...drawn! }));
  const [first] = sides;
  if (!first) return false;
  const zero = [...first.landmarks.keys()].find((name) => sides.every(({ landmarks }) => landmarks.has(name)))!;
  const timeline = figure({
    kind: 'timeline',
    zero,
    sides: sides.map(({ title, number, landmarks, span, marks, epochMs, pages }) => ({
      title: result.rounds.length > sides.length ? `${title} (round ${number})` : title,
      zero: landmarks.get(zero)!,
      epochMs,
      log: pages?.kubelet,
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
    html`<div class="evidence"><div>${timeline}${cut}</div>${logPane(first)}</div>`,
  );
}
