import type { Run, SpecResult } from '../../judge/results.ts';
import { upstreamUrl } from '../wording.ts';
import { type Content, html } from './markup.ts';
import { bugBehind, worstResultFirst } from '../severity.ts';
import { impactBadge, table } from './parts.ts';

const HEADING = 'What upstream still gets wrong';

/** A proof expects its failures, and a search's findings have no remedy. A spec that met another's bug leaves it to that one's row. */
function knownIn({ command, results }: Run): SpecResult[] {
  return command === 'prove' || command === 'explore'
    ? []
    : results.filter(({ verdict, blame }) => verdict === 'known' && blame?.cause !== 'other');
}

export function upstreamBugsLink(run: Run): Content {
  const { length } = knownIn(run);
  return length > 0 && html`<p><a href="#upstream.bugs">${HEADING}</a>: ${length} of these specs.</p>`;
}

/** The bugs that this node shares with upstream, for whoever has to live with them. */
export function upstreamBugs(run: Run): Content {
  const rows = knownIn(run)
    .sort(worstResultFirst)
    .map((result) => {
      const { spec, symptom, title, upstream, remedy } = result;
      const url = upstreamUrl(upstream);
      return [
        html`<a href="#${spec}" data-spec="${spec}">${spec}</a>`,
        impactBadge(bugBehind(result)),
        symptom ?? title,
        remedy ?? '–',
        url ? html`<a href="${url}" rel="noreferrer">${upstream}</a>` : upstream,
      ];
    });
  return (
    rows.length > 0 &&
    html`<section id="upstream.bugs">
      <h2>${HEADING}</h2>
      <p>This node has these bugs, and so has upstream's release. They fail a run only under <code>--strict</code>.</p>
      ${table(['Spec', 'Impact', 'What you would see', 'Remedy', 'Upstream'], rows)}
    </section>`
  );
}
