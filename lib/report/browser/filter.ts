import type { Bug } from '../../bugs/bug.ts';
import { bugsFor } from '../../bugs/diagnosis.ts';
import { releaseIn, standingOf } from '../../bugs/releases.ts';

/** A row of any list of specs. */
interface Listed {
  row: HTMLElement;
  section: HTMLElement;
  spec: string;
  facts: DOMStringMap;
  /** What the search looks in. */
  text: string;
}

/** The element that the address's fragment names. */
export function linkedElement(): HTMLElement | null {
  try {
    return document.getElementById(decodeURIComponent(location.hash.slice(1)));
  } catch {
    return null;
  }
}

/**
 * Shows only the specs that fit the search, the ticked boxes and the versions. The address keeps those in its query, which leaves the
 * fragment to the specs' anchors. `onShown` is called after each change.
 */
export function mountFilter(form: HTMLFormElement, onShown: () => void): void {
  const inputs = [...form.querySelectorAll('input')];
  const bugs = JSON.parse(form.querySelector('script')!.textContent) as Pick<Bug, 'id' | 'clues' | 'has' | 'impact' | 'heals'>[];
  const bySection = new Map(
    [...document.querySelectorAll<HTMLElement>('a[data-search]')].map((link) => [link.getAttribute('href'), link]),
  );
  const rows = [...document.querySelectorAll<HTMLElement>('a[data-spec]')].map((link) =>
    listed(link, bySection.get(link.getAttribute('href'))!),
  );
  const valuesOf = (name: string): string[] => new FormData(form).getAll(name) as string[];

  /** Those that a pasted error points to come first. */
  const matching = (): Listed[] => {
    const [query = '', kubelet = '', containerd = ''] = ['q', 'kubelet', 'containerd'].map((name) => valuesOf(name)[0]);
    const [words, diagnosed] = [query.toLowerCase().split(/\s+/), bugsFor(query, bugs).map(({ id }) => id)];
    const versions = { kubelet: releaseIn(kubelet), containerd: releaseIn(containerd) };
    const spared = bugs.filter((bug) => standingOf(bug, versions) === 'lacks').map(({ id }) => id);
    const isTicked = (name: string, value = ''): boolean => valuesOf(name).length === 0 || valuesOf(name).includes(value);
    const open = rows.filter(
      ({ spec, facts }) => isTicked('verdict', facts.outcome) && isTicked('impact', facts.impact) && !spared.includes(spec),
    );
    const fitting = diagnosed.flatMap((id) => open.filter(({ spec }) => spec === id));
    // The words of an error are common ones, so they count only as a whole once the error is known.
    const has = (text: string): boolean =>
      fitting.length > 0 ? text.includes(query.trim().toLowerCase()) : words.every((word) => text.includes(word));
    return [...new Set([...fitting, ...open.filter(({ text }) => has(text))])];
  };
  const show = (): void => {
    const [found, linked] = [new Set(matching()), linkedElement()];
    for (const listing of rows) {
      listing.row.hidden = !found.has(listing);
      // A link to a spec leads to it under any filter.
      listing.section.hidden = listing.row.hidden && listing.section !== linked;
    }
    for (const { row } of found) row.parentElement!.append(row);
    for (const table of new Set(rows.map(({ row }) => row.closest('table')!)))
      table.hidden = !table.querySelector('tbody tr:not([hidden])');
    const count = new Set([...found].map(({ section }) => section)).size;
    form.querySelector('output')!.value = count < bySection.size ? `${count} of ${bySection.size} match` : '';
    onShown();
  };

  const readAddress = (): void => {
    const query = new URLSearchParams(location.search);
    for (const input of inputs) {
      if (input.type === 'checkbox') input.checked = query.getAll(input.name).includes(input.value);
      else input.value = query.get(input.name) ?? '';
      // A link that was made for another run may ask for a verdict that this one lacks.
      if (input.checked) input.closest('label')!.hidden = false;
    }
    show();
  };
  const writeAddress = (): void => {
    const url = new URL(location.href);
    for (const name of new Set(inputs.map((input) => input.name))) {
      url.searchParams.delete(name);
      for (const value of valuesOf(name)) if (value.trim()) url.searchParams.append(name, value);
    }
    url.hash = '';
    try {
      history.replaceState(null, '', url);
    } catch {
      // A sandboxed frame may not change its address. The filter works without it.
    }
    show();
  };

  form.addEventListener('input', writeAddress);
  form.addEventListener('submit', (event) => event.preventDefault());
  addEventListener('popstate', readAddress);
  addEventListener('hashchange', () => {
    readAddress();
    linkedElement()?.scrollIntoView();
  });
  form.hidden = false;
  readAddress();
}

/** `first` is the spec's link in the main list, which has its facts. */
function listed(link: HTMLElement, first: HTMLElement): Listed {
  const section = document.getElementById(link.getAttribute('href')!.slice(1))!;
  // The ordinary lines that are folded away have nearly every word.
  const logLines = [...section.querySelectorAll('.log > ol code, .log :is(.fatal, .error, .warning) ~ code')].map(
    ({ textContent }) => textContent,
  );
  const text = [first.dataset.search, ...logLines].join('\n').toLowerCase();
  return { row: link.closest('tr')!, section, spec: link.dataset.spec!, facts: first.dataset, text };
}
