import { type Bug, costOf, impactName } from '../../bugs/bug.ts';
import { outcomeOf, type Policy } from '../../judge/verdict/policy.ts';
import type { AgentReport, ConfigurationReport, ProgramReport, SpecResult, Verdict } from '../../judge/results.ts';
import type { Figure } from '../evidence/figures.ts';
import { printableLine } from '../printable.ts';
import { configurationSummary, outcomeLabel, SYMBOLS } from '../wording.ts';
import { type Content, html, jsonScript, type Markup } from './markup.ts';

export function badge(verdict: Verdict, label: string = verdict): Markup {
  return html`<span class="badge ${verdict}"><span aria-hidden="true">${SYMBOLS[verdict]}</span> ${label}</span>`;
}

export function outcomeBadge(result: SpecResult, policy?: Policy): Markup {
  return badge(outcomeOf(result, policy), outcomeLabel(result));
}

export function impactBadge(bug: Bug | undefined): Content {
  return (
    bug &&
    html`<span class="impact ${bug.impact}" title="${costOf(bug)}">${impactName(bug.impact)}</span>${bug.heals && html` <span class="quiet">heals</span>`}`
  );
}

export function sectionLinks(anchor: string, text: string): Markup {
  return html`<a href="#${anchor}"><code>${text}</code></a> · <a href="#the.list">Back to the list</a>`;
}

/** Encoding each name keeps any path a relative link, with no scheme, host, query or fragment. */
export function addressOf(path: string): string {
  return `./${printableLine(path).split('/').map(encodeURIComponent).join('/')}`;
}

export function fileLink(path: string, text: string = path.slice(path.lastIndexOf('/') + 1)): Markup {
  return html`<a href="${addressOf(path)}">${text}</a>`;
}

/** Each cell carries its column's name, which the narrow layout shows in place of the head. Nothing, if there are no rows. */
export function table(columns: string[], rows: Content[][]): Content {
  const row = (cells: Content[]): Markup =>
    html`<tr>${cells.map((cell, index) => html`<td data-column="${columns[index]}"><div>${cell}</div></td>`)}</tr>`;
  const head = columns.map((column) => html`<th scope="col">${column}</th>`);
  return rows.length > 0 && html`<table><thead><tr>${head}</tr></thead><tbody>${rows.map(row)}</tbody></table>`;
}

export function list(items: Content[]): Content {
  return items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

/** The page's script draws it in this place. */
export function figure(data: Figure): Markup {
  return html`<div class="figure">${jsonScript(data)}<noscript>This figure needs JavaScript.</noscript></div>`;
}

/** Figures are drawn only once they are open, which keeps a page of passes quick. */
export function openUnlessPassed({ verdict }: SpecResult, summary: string, content: Content): Markup {
  return html`<details ${verdict !== 'pass' && 'open'}><summary>${summary}</summary>${content}</details>`;
}

export function agentCard(heading: string, agent: AgentReport): Markup {
  return html`<div class="agent">
    <p><span class="quiet">${heading}</span> <strong>${agent.label}</strong></p>
    <dl>
      ${program(agent.kubelet)}${program(agent.runtime)}
      ${agent.controlPlane && html`<dt>control plane</dt><dd>${agent.controlPlane}</dd>`}
    </dl>
    ${agent.configuration && configuration(agent.configuration)}
  </div>`;
}

function configuration(report: ConfigurationReport): Markup {
  const rows = [
    ...report.notInEffect.map((setting) => [setting, 'Not in effect: the program has another value, or no such setting']),
    ...report.overridden.map(({ setting, reason, missing }) => [setting, missing ? `${reason}: ${missing.join(', ')}` : reason]),
  ];
  const settings = table(
    ['Setting', 'Why it is not yours'],
    rows.map(([setting, reason]) => [html`<code>${setting}</code>`, reason]),
  );
  return html`<details class="configuration"><summary>${configurationSummary(report)}</summary>${settings}</details>`;
}

function program({ name, asked, version, sha256 }: ProgramReport): Markup {
  return html`<dt>${name}</dt>
    <dd>
      ${version ?? 'never ran'} ${version?.replace(/^v/, '') !== asked && html`<span class="quiet">(asked for ${asked})</span>`}
      ${sha256 && html`<code class="checksum">SHA-256 ${sha256}</code>`}
    </dd>`;
}
