import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { index, sort, union } from 'd3-array';
import { checkResult } from '../checks/finding.ts';
import { INVARIANTS } from '../invariants/invariants.ts';
import { gatherEvidence } from '../report/evidence/gather.ts';
import { htmlDocument, styleSheet } from '../report/html/document.ts';
import { type Content, html, type Markup } from '../report/html/markup.ts';
import { agentCard, badge, fileLink, table } from '../report/html/parts.ts';
import { pageScript } from '../report/html/script.ts';
import { timelineFigure } from '../report/html/timeline-figure.ts';
import { upstreamUrl } from '../report/wording.ts';
import type { SpecResult } from '../results/schema.ts';
import { FAULTS, namesOf, scenarioInWords, scenarioName } from '../scenarios/scenario.ts';
import { type Exploration, type Finding, FINDINGS_FILE, type Tally } from './findings.ts';
import { doubtOf, isNew } from './grouping.ts';
import { headlineOf, SEEN_ONCE, standingOf, tallyOf, unconfirmedLine } from './wording.ts';

/** The index.html of a search. `dir` holds the findings' recordings. */
export async function explorationPage(
  exploration: Exploration,
  dir: string,
  commandFor: (finding: Finding) => string,
): Promise<string> {
  const { agent, reference, findings, unconfirmed, tally, provider, startedAt } = exploration;
  const doubt = doubtOf(exploration);
  const header = html`<header>
    <p class="quiet"><strong>podproof explore</strong> · ${provider} provider · ${startedAt.slice(0, 16).replace('T', ' ')} UTC</p>
    <h1>${headlineOf(exploration)}</h1>
    <p>${tallyOf(exploration)}</p>
    ${doubt && html`<section class="not-judged"><h2>Not judged</h2><p>${doubt}</p></section>`}
    <nav class="files" aria-label="Other formats">${fileLink(FINDINGS_FILE)}</nav>
    <div class="agents">${agentCard('Agent', agent)}${reference ? agentCard('Reference', reference) : false}</div>
  </header>`;
  const rows = findings.map((finding) => [
    html`<a class="name" href="#${finding.id}">${finding.invariant}</a>`,
    standing(finding),
    finding.how,
    scenarioName(finding.scenario),
  ]);
  const sections = [];
  for (const finding of findings)
    sections.push(section(finding, await timelineOf(finding, agent.label, dir), commandFor(finding)));
  const suspects = html`<section class="spec inconclusive"><h2>Deadlines that were not missed each time</h2>${list(unconfirmed.map(unconfirmedLine))}</section>`;
  const main = [
    table(['Invariant', 'Finding', 'How it was broken', 'Scenario'], rows),
    map(tally),
    sections,
    unconfirmed.length > 0 && suspects,
  ];
  return htmlDocument(headlineOf(exploration), header, main, { script: await pageScript(), style: styleSheet('grid.css') });
}

function standing(finding: Finding): Markup {
  return badge(isNew(finding) ? 'fail' : 'known', standingOf(finding));
}

function list(texts: string[]): Markup {
  return html`<ul>${texts.map((text) => html`<li>${text}</li>`)}</ul>`;
}

function section(finding: Finding, timeline: Content, command: string): Markup {
  const { id, invariant, seen, scenario, control, others, reference, upstream = '', recording, logs, spec, bugReport } = finding;
  const { holds, source } = INVARIANTS[invariant];
  const url = upstreamUrl(upstream);
  return html`<section class="spec ${isNew(finding) ? 'fail' : 'known'}" id="${id}">
    <h2>${standing(finding)} ${invariant}: ${finding.how}</h2>
    <p class="quiet"><code>${id}</code> ${url && html`· <a href="${url}" rel="noreferrer">${upstream}</a>`} ${reference && `· the reference: ${reference}`}</p>
    ${table(['Expected', 'Seen'], [[html`${holds} (<a href="${source}" rel="noreferrer">documentation</a>)`, seen]])}
    <h3>Scenario</h3>${list(scenarioInWords(scenario))}
    <p class="quiet">${finding.once ? SEEN_ONCE : control ? `Its control passed: ${scenarioName(control)}.` : 'It has no control, as there is nothing to leave out.'}</p>
    ${others.length > 0 && html`<h3>Other forms</h3>${list(others.map((other) => `${scenarioName(other.scenario)}: ${other.how}`))}`}
    ${timeline && html`<h3>Timeline</h3>${timeline}`}
    <h3>Reproduce</h3><pre class="command">${command}</pre>
    <p class="files">${[spec, bugReport, recording, ...logs].map((path) => fileLink(path))}</p>
  </section>`;
}

/** It is drawn as the one round of a spec that failed. */
async function timelineOf({ id, invariant, seen, recording, logs }: Finding, title: string, dir: string): Promise<Content> {
  const result: SpecResult = {
    ...{
      spec: id,
      title: '',
      story: '',
      upstream: '',
      remedy: '',
      reproduce: '',
      samples: {},
      settings: {},
      notes: [],
      faults: [],
    },
    verdict: 'fail',
    durationMs: 0,
    checks: [checkResult(invariant, INVARIANTS[invariant].holds, { verdict: 'fail', seen })],
    rounds: [{ side: 'agent', verdict: 'fail', durationMs: 0, recording, logs }],
  };
  const locate = (path: string): string | undefined => (existsSync(join(dir, path)) ? join(dir, path) : undefined);
  const { agent } = (await gatherEvidence({ results: [result] }, locate)).get(result)!;
  return agent.drawn && timelineFigure(result, [{ ...agent, name: 'Agent', title }]);
}

function map({ cells }: Tally): Content {
  const faults = namesOf(FAULTS).filter((name) => cells.some(({ fault }) => fault === name));
  const byPlace = index(
    cells,
    ({ step }) => step,
    ({ fault }) => fault,
  );
  const cell = (step: string, fault: string): Content => {
    const { played, suspects } = byPlace.get(step)?.get(fault) ?? {};
    const hint = `${fault} at ${step}: ${played} played, ${suspects} suspect`;
    return (
      played && html`<a class="${suspects ? 'known' : 'pass'}" title="${hint}">${suspects ? `${suspects}/` : ''}${played}</a>`
    );
  };
  const rows = sort(union(cells.map(({ step }) => step))).map(
    (step) => html`<tr><th scope="row">${step}</th>${faults.map((fault) => html`<td>${cell(step, fault)}</td>`)}</tr>`,
  );
  return (
    cells.length > 0 &&
    html`<h2>Steps against faults</h2>
    <p class="quiet">Each cell counts the scenarios that had this fault at this step. A number before a slash counts those that broke an invariant, for this cause or another.</p>
    <div class="matrix dense"><table>
      <thead><tr><th scope="col">Step</th>${faults.map((fault) => html`<th scope="col"><span>${fault}</span></th>`)}</tr></thead>
      <tbody>${rows}</tbody>
    </table></div>`
  );
}
