import { type Bug, type Impact, impactName, IMPACTS } from '../../bugs/bug.ts';
import { bugOf } from '../../bugs/catalogue.ts';
import type { Run, SpecResult, Verdict } from '../../judge/results.ts';
import { outcomeOf, VERDICTS_WORST_FIRST } from '../../judge/verdict/policy.ts';
import type { SpecEvidence } from '../evidence/gather.ts';
import { unmetChecks } from '../wording.ts';
import { bugBehind } from '../severity.ts';
import { type Content, html, jsonScript, type Markup } from './markup.ts';
import { badge } from './parts.ts';

const OF_A_PROOF: Partial<Record<Verdict, string>> = { pass: 'holds', fail: 'does not hold' };

/** Hidden until the page's script brings it to life. */
export function filterForm(run: Run): Content {
  if (run.results.length < 2) return false;
  const boxes = VERDICTS_WORST_FIRST.map((verdict) => {
    const count = run.results.filter((result) => outcomeOf(result, run) === verdict).length;
    const label = `${(run.command === 'prove' && OF_A_PROOF[verdict]) || verdict} ${count}`;
    return html`<label ${count === 0 && 'hidden'}><input type="checkbox" name="verdict" value="${verdict}"> ${badge(verdict, label)}</label>`;
  });
  const bugs = [...new Set(run.results.flatMap(({ spec }) => bugOf(spec) ?? []))];
  return filterFields(
    bugs,
    boxes,
    run.results.flatMap((result) => bugBehind(result) ?? []),
  );
}

/** A pasted error is matched against `bugs`, and each impact of the `counted` gets a box. */
export function filterFields(bugs: Bug[], more: Content, counted = bugs): Markup {
  const impacts = (Object.keys(IMPACTS) as Impact[]).map((impact) => {
    const count = counted.filter((bug) => bug.impact === impact).length;
    return html`<label ${count === 0 && 'hidden'}><input type="checkbox" name="impact" value="${impact}"> <span class="impact ${impact}">${impactName(impact)} ${count}</span></label>`;
  });
  return html`<span id="the.list"></span><form class="filter" role="search" autocomplete="off" hidden>
    <input type="search" name="q" aria-label="Search the specs" placeholder="A name, a symptom or a pasted error">
    ${more}${impacts}
    <output class="quiet"></output>
    ${jsonScript(bugs.map(({ id, clues, has, impact, heals }) => ({ id, clues, has, impact, heals })))}
  </form>`;
}

/** What the search looks in, besides the log lines of the spec's section. */
export function searchText(result: SpecResult, evidence?: SpecEvidence): string {
  const { spec, title, story, symptom, upstream, reason, proof, verdict } = result;
  // The errors in a round that passed are those that the spec provoked.
  const marks = verdict === 'pass' ? [] : (evidence?.agent.drawn?.marks ?? []);
  const errors = marks.filter(({ tone }) => tone === 'bad' || tone === 'warn').map(({ detail }) => detail);
  const checks = unmetChecks(result).flatMap(({ id, expected, seen }) => [id, expected, seen]);
  const texts = [spec, title, story, symptom, upstream, proof?.agent.label, reason, ...checks, ...errors];
  return [...new Set(texts.join(' ').split(/\s+/))].join(' ');
}
