// The lead of an upgrade's page, for someone who has to approve it.
import type { Run } from '../../judge/results.ts';
import { isJudgedWhole } from '../../judge/verdict/baseline.ts';
import { exitCodeOf } from '../../judge/verdict/policy.ts';
import type { Evidence } from '../evidence/gather.ts';
import {
  bugIn,
  conclusionOf,
  droppedSettings,
  type Effect,
  effectsOf,
  limitsOf,
  quietInPlace,
  quietTimes,
  startFailures,
} from '../upgrade-findings.ts';
import { blameFacts, upstreamUrl } from '../wording.ts';
import { changeCards, workloadsSection } from './changes.ts';
import { type Content, html, type Markup } from './markup.ts';
import { agentCard, badge, impactBadge, list } from './parts.ts';
import { sidesOf } from './sides.ts';
import { timelineFigure } from './timeline-figure.ts';

const TONES = { 0: 'pass', 1: 'fail', 3: 'inconclusive' } as const;

export function upgradeHeadline(run: Run): string {
  const { advice, why } = conclusionOf(run);
  return `${advice}. ${why}`;
}

export function upgradeHeader(run: Run, byline: Markup): Markup {
  const { advice, why } = conclusionOf(run);
  const { breaks, slows, fixes } = effectsOf(run);
  const counts = Object.entries({
    breaks: breaks.length,
    changes: run.changes?.length ?? 0,
    slows: slows.length,
    fixes: fixes.length,
  });
  return html`<header>
    ${byline}
    <h1>${badge(TONES[exitCodeOf(run)], advice)} ${why}</h1>
    ${startFailures(run).map((text) => html`<pre>${text}</pre>`)}
    <nav class="files" aria-label="Parts">${counts.map(([verb, count]) => html`<a href="#upgrade.${verb}">It ${verb} ${count}</a>`)}</nav>
    <div class="agents">${run.reference ? agentCard('Before', run.reference) : false}${run.agent ? agentCard('After', run.agent) : false}</div>
  </header>`;
}

export function upgradeSections(run: Run, evidence?: Evidence): Content {
  const { breaks, slows, inPlace, fixes, leaves } = effectsOf(run);
  const nothing = run.results.some(isJudgedWhole) ? 'nothing' : 'not judged';
  const section = (id: string, title: string, content: Content, otherwise = nothing): Markup =>
    html`<section id="upgrade.${id}"><h2>${title}</h2>${[content].flat().some(Boolean) ? content : html`<p>${otherwise[0]!.toUpperCase()}${otherwise.slice(1)}.</p>`}</section>`;

  const card = (tone: string, { result, checks }: Effect, seen: Content): Markup => {
    const { spec, title, story, upstream, remedy, reproduce } = result;
    const url = upstreamUrl(upstream);
    const timelines = evidence && timelineFigure({ ...result, verdict: 'pass' }, sidesOf(run, result, [], evidence));
    return html`<article class="spec ${tone}">
      <h3>${title}</h3>
      <p class="quiet">${impactBadge(bugIn(result))} <a href="#${spec}">${spec}</a>${url && html` · <a href="${url}" rel="noreferrer">${upstream}</a>`}</p>
      ${tone === 'pass' && html`<p>${story}</p>`}
      ${seen}
      ${tone === 'fail' && checks.length > 0 && [list(blameFacts(result).map(([, text]) => text)), remedy && html`<p class="remedy">${remedy}</p>`]}
      ${timelines}
      ${reproduce && html`<pre class="command">${reproduce}</pre>`}
    </article>`;
  };
  const pairs = (rows: [string, string | undefined][]): Markup =>
    html`<dl class="values">${rows.map(([name, text]) => text && html`<dt>${name}</dt><dd>${text}</dd>`)}</dl>`;
  const broken = (effect: Effect): Markup =>
    card(
      'fail',
      effect,
      effect.checks.length > 0
        ? effect.checks.map(({ expected, seen }) =>
            pairs([
              ['expected', expected],
              ['after', seen],
            ]),
          )
        : html`<p>${effect.text}</p>`,
    );
  const fixed = (effect: Effect): Markup => {
    const before = effect.result.notes.find((note) => note.startsWith('The reference fails'))?.replace(/^.*?Seen: /, '');
    return card(
      'pass',
      effect,
      pairs([
        ['before', before],
        ['after', effect.checks.map(({ seen }) => seen).join('. ')],
      ]),
    );
  };
  const limits = limitsOf(run);
  return [
    section('breaks', 'It breaks', breaks.map(broken)),
    section(
      'changes',
      'It changes',
      Boolean(run.changes?.length) && changeCards(run, evidence),
      run.compared?.pods ? `nothing in ${run.compared.pods} pods` : 'not compared',
    ),
    droppedSettings(run).length > 0 && section('settings', 'Of your settings, it no longer takes', list(droppedSettings(run))),
    section('slows', 'It makes slower', slows.map(broken), quietTimes(run)),
    section('fixes', 'It fixes', fixes.map(fixed)),
    section(
      'in-place',
      'Done in place',
      inPlace.map((effect) => card('known', effect, html`<p>${effect.text}</p>`)),
      quietInPlace(run),
    ),
    workloadsSection(run),
    section(
      'leaves',
      'It leaves broken',
      list(
        leaves.map(
          ({ result }) =>
            html`${impactBadge(bugIn(result))} <a href="#${result.spec}">${result.spec}</a>: ${result.symptom || result.title}`,
        ),
      ),
    ),
    limits.length > 0 && section('limits', 'Not judged', list(limits)),
    html`<h2>Every spec</h2>`,
  ];
}
