import type { Run } from '../../judge/results.ts';
import { changesHeading, lifeTime, podsOf, valuesOf } from '../changes.ts';
import { type Evidence, exampleOf } from '../evidence/gather.ts';
import { type Content, html } from './markup.ts';
import { table } from './parts.ts';
import { sidesOf } from './sides.ts';
import { timelineFigure } from './timeline-figure.ts';

/** Each change, with one of its pods on both sides. */
export function changeCards(run: Run, evidence?: Evidence): Content {
  const { varied = [], unsure = [] } = run.compared ?? {};
  const cards = (run.changes ?? []).map(
    (change) => html`<article class="spec known">
      <h3><code>${change.field}</code></h3>
      <dl class="values">${valuesOf(run, change).map(([side, value]) => html`<dt>${side}</dt><dd><code>${value}</code></dd>`)}</dl>
      <p class="quiet">In ${podsOf(change)}. The timelines are those of pod ${change.example.agent.pod}, in <a href="#${change.example.spec}">${change.example.spec}</a>.</p>
      ${evidence && timelineFigure(exampleOf(change), sidesOf(run, change, [], evidence))}
    </article>`,
  );
  const remark = (lead: string, fields: string[]): Content =>
    fields.length > 0 && html`<p class="quiet">${lead}: ${fields.join(', ')}.</p>`;
  return [
    cards,
    remark('These differed once, and not when they were played again', varied),
    remark('These differed, and could not be played again', unsure),
  ];
}

export function changesSection(run: Run, evidence?: Evidence): Content {
  const heading = changesHeading(run);
  return heading && html`<section id="run.changes"><h2>${heading}</h2>${changeCards(run, evidence)}</section>`;
}

export function workloadsSection({ results }: Run): Content {
  const rows = results.flatMap((result): Content[][] => {
    const { spec, workload } = result;
    if (!workload) return [];
    const bugs =
      workload.exposedTo?.map(
        (bug) => html`<li><code>${bug.spec}</code>, through ${bug.through}. It breaks this promise: ${bug.title}</li>`,
      ) ?? [];
    const folded = (items: Content[]): Content =>
      items.length > 0 ? html`<details><summary>${items.length}</summary><ul>${items}</ul></details>` : 'none';
    const name = html`<a href="#${spec}">${spec}</a><br><span class="quiet">${workload.source}</span>`;
    return [
      [
        name,
        lifeTime(result, 'readyMs'),
        lifeTime(result, 'goneMs'),
        folded(bugs),
        folded(workload.replaced.map((text) => html`<li>${text}</li>`)),
      ],
    ];
  });
  return (
    rows.length > 0 &&
    html`<section id="run.workloads">
      <h2>Workloads</h2>
      <p>The bugs go by the agent's versions and the pod's shape. To see whether the agent has one, run its spec.</p>
      ${table(['Workload', 'Ready in', 'Gone in', 'Bugs that it can meet', 'Replaced'], rows)}
    </section>`
  );
}
