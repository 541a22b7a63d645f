import type { Bug } from '../../bugs/bug.ts';
import { type Fact, factsOf, stepsOf } from '../bugs/facts.ts';
import { upstreamUrl } from '../wording.ts';
import { htmlDocument, pageScript } from './document.ts';
import { filterFields } from './filter-form.ts';
import { html, type Markup } from './markup.ts';
import { impactBadge, sectionLinks, table } from './parts.ts';

const AS_TYPED = ['it prints', 'to be sure', 'to test', 'to see it'];

/** Every bug on one page, which one can search by error text, version and impact. */
export async function cataloguePage(bugs: Bug[]): Promise<string> {
  const rows = bugs.map((bug) => [
    html`<a class="name" href="#${bug.id}" data-spec="${bug.id}" data-impact="${bug.impact}" data-search="${[bug.id, bug.title, bug.story, bug.symptom, bug.trigger, bug.upstream].join(' ')}">${bug.id}</a>`,
    impactBadge(bug),
    bug.symptom,
  ]);
  const versions = html`<input name="kubelet" size="12" aria-label="Kubelet version" placeholder="Kubelet 1.33.4">
    <input name="containerd" size="14" aria-label="containerd version" placeholder="containerd 2.1.9">`;
  return htmlDocument(
    'the catalogue',
    html`<header><h1>The catalogue</h1><p>${bugs.length} bugs of kubelets and runtimes, worst first. Paste an error, or give your versions.</p></header>`,
    [filterFields(bugs, versions), table(['Bug', 'Impact', 'What you would see'], rows), bugs.map(section)],
    { script: await pageScript('catalogue') },
  );
}

function section(bug: Bug): Markup {
  const url = upstreamUrl(bug.upstream);
  const facts = [...factsOf(bug), ['to see it', stepsOf(bug)] satisfies Fact].map(
    ([label, text]) => text && html`<dt>${label}</dt><dd>${AS_TYPED.includes(label) ? html`<pre>${text}</pre>` : text}</dd>`,
  );
  return html`<section class="spec skipped" id="${bug.id}">
    <h2>${bug.id}</h2>
    <p class="quiet">${sectionLinks(bug.id, 'Link')} · ${url ? html`<a href="${url}" rel="noreferrer">${bug.upstream}</a>` : bug.upstream}</p>
    <p>${bug.story}</p>
    <dl class="values">${facts}</dl>
  </section>`;
}
