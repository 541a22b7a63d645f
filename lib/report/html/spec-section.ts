import { outcomeOf, type Policy } from '../../judge/verdict/policy.ts';
import type { SpecResult } from '../../judge/results.ts';
import { blameFacts, duration, isWantedFailure, repeatsOf, roundNumber, summaryOf, upstreamUrl } from '../wording.ts';
import { type Content, html, type Markup } from './markup.ts';
import { agentCard, badge, fileLink, list, outcomeBadge, table } from './parts.ts';
import { phasesFigure } from './phases-figure.ts';
import type { Side } from './sides.ts';
import { timelineFigure } from './timeline-figure.ts';
import { timings } from './timings.ts';

export interface Surroundings {
  anchor: string;
  policy?: Policy;
  has: (path: string) => boolean;
  sides: Side[];
  /** Why some of its rounds could not be drawn. */
  problems: string[];
}

/** The parts of a spec's section, in order. One that has nothing to say is left out, with its heading. */
const PARTS: Record<string, (result: SpecResult, around: Surroundings) => Content> = {
  Reason: ({ reason }) => reason && html`<pre>${reason}</pre>`,
  News: ({ news }) => news && html`<p class="remedy">${news}</p>`,
  Checks: checks,
  'Flake rate': ({ repeats }) => repeats && html`<p>${repeatsOf(repeats)}</p>`,
  Regressions: ({ regressions = [] }) => regressions.length > 0 && html`<p>The reference passes ${regressions.join(', ')}.</p>`,
  Cause: (result) => list(blameFacts(result).map(([label, text]) => (label === 'cause' ? text : `See also ${text}`))),
  Remedy: ({ remedy, verdict }) => remedy && html`<p class="${isFailure(verdict) ? 'remedy' : 'quiet'}">${remedy}</p>`,
  'Not drawn': (_, { problems }) => list(problems),
  Timeline: (result, { sides }) => timelineFigure(result, sides),
  'Where the time went': (result, { sides }) => phasesFigure(result, sides),
  Timings: timings,
  Faults: faults,
  'Settings changed': settings,
  Notes: ({ notes }) => list(notes),
  Reproduce: ({ reproduce }) => reproduce && html`<pre class="command">${reproduce}</pre>`,
  'Spec and bug report': ({ files }, { has }) =>
    files && html`<p class="files">${files.filter(has).map((path) => fileLink(path))}</p>`,
  'Recordings and logs': rounds,
};

export function specSection(result: SpecResult, around: Surroundings): Markup {
  const { spec, title, story, upstream, proof } = result;
  const url = upstreamUrl(upstream);
  const parts = Object.entries(PARTS).map(([heading, part]) => {
    const content = part(result, around);
    return content && html`<h3>${heading}</h3>${content}`;
  });
  return html`<section class="spec ${outcomeOf(result, around.policy)}" id="${around.anchor}">
    <h2>${outcomeBadge(result, around.policy)} ${title}</h2>
    <p class="quiet">
      <code>${spec}</code> ${upstream && '·'} ${url ? html`<a href="${url}" rel="noreferrer">${upstream}</a>` : upstream}
      ${result.verdict !== 'skipped' && html`· ${duration(result.durationMs)}`}
    </p>
    <p>${story}</p>
    ${result.symptom && html`<p class="quiet">${result.symptom}</p>`}
    ${(proof !== undefined || result.verdict === 'known') && !result.reason && html`<p><strong>${summaryOf(result)}</strong></p>`}
    ${proof && agentCard(`The ${proof.role} side`, proof.agent)}
    ${parts}
  </section>`;
}

function isFailure(verdict: SpecResult['verdict']): boolean {
  return verdict === 'fail' || verdict === 'known';
}

function checks(result: SpecResult): Content {
  const rows = result.checks.map((check) => [
    html`<code>${check.id}</code>`,
    isWantedFailure(result, check) ? badge('pass', 'fails as expected') : badge(check.verdict),
    check.expected,
    check.seen,
  ]);
  return table(['Check', 'Verdict', 'Expected', 'Seen'], rows);
}

function faults(result: SpecResult): Content {
  const rows = result.faults.map(({ name, landed, evidence }) => [
    name,
    landed ? 'yes' : badge('inconclusive', 'no'),
    evidence ?? '–',
  ]);
  return table(['Fault', 'Landed', 'Evidence'], rows);
}

function settings(result: SpecResult): Content {
  const rows = Object.entries(result.settings).map((pair) => pair.map((text) => html`<code>${text}</code>`));
  return table(['Setting', 'Value'], rows);
}

function rounds(result: SpecResult, { has }: Surroundings): Content {
  const file = (path: string): Markup => (has(path) ? fileLink(path) : html`<span class="quiet">${path} (missing)</span>`);
  const rows = result.rounds.map(({ side, shared, verdict, durationMs, recording, logs }, index) => [
    `${side} ${roundNumber(result, result.rounds[index]!)}${shared ? ', beside other specs' : ''}`,
    verdict,
    duration(durationMs),
    html`<span class="files">${[...(recording ? [recording] : []), ...logs].map(file)}</span>`,
  ]);
  return table(['Round', 'Verdict', 'Time', 'Files'], rows);
}
