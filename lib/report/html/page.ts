import { bySpec } from '../../judge/result-queries.ts';
import { headlineOf } from '../headline.ts';
import { isRelative, outcomeOf, VERDICTS_WORST_FIRST } from '../../judge/verdict/policy.ts';
import type { Run, SpecResult } from '../../judge/results.ts';
import { type Evidence, gatherEvidence, type Locate, programOf } from '../evidence/gather.ts';
import { REPORT_FILES } from '../store/files.ts';
import { comparisonLabel, duration, roundsRemarks, summaryOf } from '../wording.ts';
import { htmlDocument, pageScript, styleSheet } from './document.ts';
import { filterForm, searchText } from './filter-form.ts';
import { type Content, html, type Markup } from './markup.ts';
import { departuresOf, notJudged } from '../remarks.ts';
import { bugBehind, worstResultFirst } from '../severity.ts';
import { logPagePath, writeLogPages } from './log-page.ts';
import { addressOf, agentCard, fileLink, impactBadge, outcomeBadge, table } from './parts.ts';
import { searchMap } from './search-map.ts';
import { sidesOf } from './sides.ts';
import { specSection } from './spec-section.ts';
import { upstreamBugs, upstreamBugsLink } from './upstream-bugs.ts';
import { changesSection, workloadsSection } from './changes.ts';
import { upgradeHeader, upgradeHeadline, upgradeSections } from './upgrade-page.ts';

interface Entry {
  result: SpecResult;
  anchor: string;
}

/** What the timelines and plots are made of. */
export interface Drawings {
  evidence: Evidence;
  script: Markup;
}

/** It also writes the pages of the logs, to which they link. */
export async function drawingsOf(
  run: Run,
  locate: Locate,
  write?: (path: string, page: string) => Promise<void>,
): Promise<Drawings> {
  const [evidence, script] = await Promise.all([gatherEvidence(run, locate), pageScript()]);
  const paged = write && (await writeLogPages(run, evidence, locate, write));
  for (const { drawn } of [...evidence.values()].flatMap(({ agent, reference }) => [agent, reference]))
    if (drawn)
      drawn.pages = Object.fromEntries(
        drawn.logs.flatMap((log) => (paged?.has(log) ? [[programOf(log), addressOf(logPagePath(log))]] : [])),
      );
  return { evidence, script };
}

/** A run's index.html. It links only to the files that its folder `has`. */
export function htmlReport(run: Run, has: (path: string) => boolean = () => true, drawings?: Drawings): string {
  const entries = failuresFirst(run.results);
  const ofSpec = bySpec(run.results);
  const sections = entries.map(({ result, anchor }) => {
    const sides = drawings ? sidesOf(run, result, ofSpec.get(result.spec)!, drawings.evidence) : [];
    return specSection(result, { anchor, has, sides, policy: run, problems: drawings?.evidence.get(result)?.problems ?? [] });
  });
  const { evidence } = drawings ?? {};
  const all = [(drawings && filterForm(run)) || html`<span id="the.list"></span>`, overview(run, entries, evidence)];
  return htmlDocument(
    run.upgrade ? upgradeHeadline(run) : headlineOf(run),
    run.upgrade ? upgradeHeader(run, byline(run)) : header(run, has),
    run.upgrade
      ? [upgradeSections(run, evidence), all, sections]
      : [workloadsSection(run), changesSection(run, evidence), all, upstreamBugs(run), searchMap(run), sections],
    { script: drawings?.script, style: run.search && styleSheet('grid.css') },
  );
}

/** A spec's anchor is its id, and the side of its proof if it has one, so that links to it hold from run to run. */
export function failuresFirst(results: SpecResult[]): Entry[] {
  const rank = (result: SpecResult): number => VERDICTS_WORST_FIRST.indexOf(outcomeOf(result));
  const uses = new Map<string, number>();
  const entries = results.map((result) => {
    const name = result.proof ? `${result.spec}-${result.proof.role}` : result.spec;
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return { result, anchor: use > 1 ? `${name}.${use}` : name };
  });
  return entries.sort((a, b) => rank(a.result) - rank(b.result) || worstResultFirst(a.result, b.result));
}

function byline(run: Run): Markup {
  return html`<p class="quiet">
      <strong>podproof ${run.upgrade ? 'upgrade' : run.command}${run.strict && ' --strict'}${isRelative(run.failOn) && ` --fail-on ${run.failOn}`}</strong> · ${run.provider} provider ·
      <time datetime="${run.startedAt}">${run.startedAt.slice(0, 16).replace('T', ' ')} UTC</time> · ${duration(run.durationMs)}
    </p>`;
}

function header(run: Run, has: (path: string) => boolean): Markup {
  return html`<header>
    ${byline(run)}
    <h1>${headlineOf(run)}</h1>
    ${departuresOf(run).map((line) => html`<p>${line}</p>`)}
    ${notJudgedList(run)}
    ${upstreamBugsLink(run)}
    <nav class="files" aria-label="Other formats">
      ${has(REPORT_FILES.allure) && fileLink(REPORT_FILES.allure, 'Allure report')}
      ${fileLink(REPORT_FILES.results)}${fileLink(REPORT_FILES.junit)}
    </nav>
    <div class="agents">
      ${run.agent ? agentCard('Agent', run.agent) : false}${run.reference ? agentCard('Reference', run.reference) : false}
    </div>
  </header>`;
}

function notJudgedList(run: Run): Content {
  const items = notJudged(run).map((line) => html`<li>${line}</li>`);
  return items.length > 0 && html`<section class="not-judged"><h2>Not judged</h2><ul>${items}</ul></section>`;
}

function overview(run: Run, entries: Entry[], evidence?: Evidence): Content {
  const proving = run.command === 'prove';
  const rows = entries.map(({ result, anchor }) => [
    html`<a class="name" href="#${anchor}" data-spec="${result.spec}" data-impact="${bugBehind(result)?.impact}" data-outcome="${outcomeOf(result, run)}" data-search="${searchText(result, evidence?.get(result))}">${result.spec}</a>`,
    [outcomeBadge(result, run), ' ', impactBadge(bugBehind(result))],
    proving ? `${result.proof?.role}: ${result.proof?.agent.label}` : comparisonLabel(result),
    [...roundsRemarks(result).map((remark) => html`<strong>${remark}</strong> `), summaryOf(result)],
  ]);
  return table(['Spec', ...(proving ? ['Proof', 'Side'] : ['Verdict', 'Comparison']), 'Summary'], rows);
}
