import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { loadCatalogue } from '../../../lib/catalogue/catalogue.ts';
import { cataloguePage, spans } from '../../tools/catalogue-page.ts';
import { searchesPage, sightingsOf } from '../../tools/searches-page.ts';

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');

describe('docs/catalogue.md', () => {
  it('is what npm run docs writes for the specs as they are', async () => {
    expect(read('docs/catalogue.md')).to.equal(cataloguePage(await loadCatalogue(), JSON.parse(read('docs/grid.json'))));
  });

  it('joins neighbouring releases into spans', () => {
    expect(spans(['a x', 'b x', 'c x', 'd x', 'e x'], (agent) => agent !== 'd x')).to.equal('a to c, e');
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
