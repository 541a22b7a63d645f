import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'yaml';
import { loadCatalogue } from '../../../lib/spec/catalogue/catalogue.ts';
import { cataloguePage, spans } from '../../tools/catalogue-page.ts';
import { searchesPage, sightingsOf } from '../../tools/searches-page.ts';
import { triedPage } from '../../tools/tried-page.ts';

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');

describe('docs/catalogue.md', () => {
  const findings = parse(read('docs/findings.yaml'));

  it('is what npm run docs writes for the specs as they are', async () => {
    expect(read('docs/catalogue.md')).to.equal(
      cataloguePage(await loadCatalogue(), JSON.parse(read('docs/grid.json')), findings),
    );
  });

  it('loses no note of docs/findings.yaml to a wrong id', async () => {
    const noted = [...Object.keys(findings.unreported), ...findings.notes.flatMap(({ specs }) => specs)];
    expect((await loadCatalogue()).map(({ id }) => id)).to.include.members(noted);
  });

  it('joins neighbouring releases into spans', () => {
    expect(spans(['a x', 'b x', 'c x', 'd x', 'e x'], (agent) => agent !== 'd x')).to.equal('a to c, e');
  });
});

describe('docs/tried.md', () => {
  it('is what npm run docs writes for the facts on record', () => {
    expect(read('docs/tried.md')).to.equal(triedPage(parse(read('docs/tried.yaml')), JSON.parse(read('docs/grid.json'))));
  });

  it('counts only the specs that ran, and marks unofficial builds and what has not been tried', () => {
    const grid = { a: { '1.35.6 x@1': 'fail' }, b: { '1.35.6 x@1': 'skipped' }, c: {} };
    expect(triedPage({ unofficial: { '1.35': 'patched' }, areas: { Host: [{ what: 'A Mac' }] } }, grid))
      .to.include('| Host | A Mac | **Not tried** |')
      .and.include('| Kubelet 1.35.6 on x 1. **Unofficial:** patched | 1 of 3 specs ran (1 skipped) |');
  });
});

describe('docs/found-again.md', () => {
  const [grid, searches] = ['grid', 'searches'].map((name) => JSON.parse(read(`docs/${name}.json`)));

  it('is what npm run docs writes for the searches on record', async () => {
    expect(read('docs/found-again.md')).to.equal(searchesPage(await loadCatalogue(), grid, searches));
  });

  it('tells a bug that was missed from one that is not there, and from one that was wrongly reported', () => {
    const cells = { '1.1.0 a': 'fail', '1.2.0 a': 'known', '1.3.0 a': 'pass', '1.4.0 a': 'pass', '1.5.0 a': 'skipped' };
    const found = Object.keys(cells).map((agent, index) => [agent, { known: index % 3 === 0 ? ['bug'] : [] }]);
    expect(sightingsOf({ id: 'bug' }, { bug: cells }, Object.fromEntries(found))).to.eql({
      found: ['1.1.0 a'],
      missed: ['1.2.0 a'],
      absent: ['1.3.0 a'],
      wrong: ['1.4.0 a'],
    });
  });
});
