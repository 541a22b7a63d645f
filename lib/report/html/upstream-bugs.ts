import type { Run, SpecResult } from '../../results/schema.ts';
import { upstreamUrl } from '../wording.ts';
import { type Content, html } from './markup.ts';
import { table } from './parts.ts';

const HEADING = 'What upstream still gets wrong';

/** A proof expects its failures, and tells of no node. */
function knownIn({ command, results }: Run): SpecResult[] {
  return command === 'prove' ? [] : results.filter(({ verdict }) => verdict === 'known');
}

export function upstreamBugsLink(run: Run): Content {
  const { length } = knownIn(run);
  return length > 0 && html`<p><a href="#upstream.bugs">${HEADING}</a>: ${length} of these specs.</p>`;
}

/** The bugs that this node shares with the default reference, for whoever has to live with them. */
export function upstreamBugs(run: Run): Content {
  const rows = knownIn(run).map(({ spec, symptom, title, upstream, remedy }) => {
    const url = upstreamUrl(upstream);
    return [
      html`<a href="#${spec}">${spec}</a>`,
      symptom ?? title,
      remedy ?? '–',
      url ? html`<a href="${url}" rel="noreferrer">${upstream}</a>` : upstream,
    ];
  });
  return (
    rows.length > 0 &&
    html`<section id="upstream.bugs">
      <h2>${HEADING}</h2>
      <p>This node has these bugs, and so has the default reference. They fail a run only under <code>--strict</code>.</p>
      ${table(['Spec', 'What you would see', 'Remedy', 'Upstream'], rows)}
    </section>`
  );
}
