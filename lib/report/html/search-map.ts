import { sort, union } from 'd3-array';
import type { Run } from '../../judge/results.ts';
import { type Content, html } from './markup.ts';

/** How often a search placed each fault at each step. */
export function searchMap({ search }: Run): Content {
  const cells = search?.cells ?? [];
  const faults = sort(union(cells.map(({ fault }) => fault)));
  const byPlace = new Map(cells.map((each) => [`${each.step} ${each.fault}`, each]));
  const cell = (step: string, fault: string): Content => {
    const { played, suspects } = byPlace.get(`${step} ${fault}`) ?? {};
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
