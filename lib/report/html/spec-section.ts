import { outcomeOf, type Policy } from '../../judge/verdict/policy.ts';
import type { SpecResult } from '../../judge/results.ts';
import { blameFacts, duration, isWantedFailure, repeatsOf, roundNumber, summaryOf, upstreamUrl } from '../wording.ts';
import { costOf } from '../../bugs/bug.ts';
import { type DrawnRound, programOf } from '../evidence/gather.ts';
import { bugBehind } from '../severity.ts';
import { mostTelling } from './log-pane.ts';
import { type Content, html, type Markup } from './markup.ts';
import { agentCard, badge, fileLink, list, outcomeBadge, sectionLinks, table } from './parts.ts';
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
  Impact: impact,
  Cause: cause,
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
      ${sectionLinks(around.anchor, spec)} ${upstream && '·'} ${url ? html`<a href="${url}" rel="noreferrer">${upstream}</a>` : upstream}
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

function impact(result: SpecResult): Content {
  const bug = bugBehind(result);
  return bug && html`<p>${costOf(bug)}. Its trigger: ${bug.trigger}.</p>`;
}

function cause(result: SpecResult, { sides }: Surroundings): Content {
  const link = sides[0]?.drawn && causeAddress(result.blame?.seen ?? '', sides[0].drawn);
  return list(
    blameFacts(result).map(([label, text]) =>
      label === 'cause' ? html`${text}${link && html`. <a href="${link}">Open the log there</a>`}` : `See also ${text}`,
    ),
  );
}

/** The line that the signature found. If it found a pod, the line that tells most, or else the pod's at the time of the check. */
function causeAddress(seen: string, { pages = {}, log, epochMs, landmarks }: DrawnRound): string | undefined {
  const [, program = '', text] = /^(\w+)\.log: (.{1,60})/.exec(seen) ?? [];
  if (text) return pages[program] && `${pages[program]}#${new URLSearchParams({ text }).toString()}`;
  const line = mostTelling(log?.lines ?? []).find(({ weight, isOfFocus }) => weight > 0 || isOfFocus);
  if (line) return pages[line.source] && `${pages[line.source]}#L${line.number}`;
  const at = String(Math.round((epochMs ?? NaN) + [...landmarks.values()][0]!));
  return (
    pages.kubelet && `${pages.kubelet}#${new URLSearchParams({ at, pod: /pod ([\w.-]+)/.exec(seen)?.[1] ?? '' }).toString()}`
  );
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

function rounds(result: SpecResult, { has, sides }: Surroundings): Content {
  const file = (path: string): Markup => {
    if (!has(path)) return html`<span class="quiet">${path} (missing)</span>`;
    const page = sides.find(({ drawn }) => drawn?.logs.includes(path))?.drawn?.pages?.[programOf(path)];
    return page ? html`<a href="${page}">${programOf(path)}.log</a>` : fileLink(path);
  };
  const rows = result.rounds.map(({ side, shared, verdict, durationMs, recording, logs }, index) => [
    `${side} ${roundNumber(result, result.rounds[index]!)}${shared ? ', beside other specs' : ''}`,
    verdict,
    duration(durationMs),
    html`<span class="files">${[...(recording ? [recording] : []), ...logs].map(file)}</span>`,
  ]);
  return table(['Round', 'Verdict', 'Time', 'Files'], rows);
}
