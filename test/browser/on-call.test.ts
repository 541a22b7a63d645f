import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { BUGS } from '../../lib/bugs/catalogue.ts';
import { cataloguePage } from '../../lib/report/html/catalogue-page.ts';
import { OutputFolder } from '../../lib/report/store/output-folder.ts';
import { writeFinalResults } from '../../lib/report/write-reports.ts';
import { result, run } from '../unit/verdict/examples.ts';
import { inChromium } from './support.ts';

const FOLDER = 'specs/pause-image-gc/affected';
const round = (verdict, side = 'agent') => ({ side, verdict, durationMs: 1, logs: [] });

describe('the pages, for someone on call', () => {
  const open = inChromium();
  let dir = '';
  before(async () => {
    const folder = await OutputFolder.open((dir = mkdtempSync(join(tmpdir(), 'podproof-page-'))));
    cpSync('test/fixtures/runs', join(dir, 'specs'), { recursive: true });
    const played = { ...round('fail'), recording: `${FOLDER}/recording.jsonl`, logs: [`${FOLDER}/kubelet.log`] };
    const results = [
      result('fail', {
        spec: 'pause-image-gc',
        rounds: [played],
        blame: { cause: 'bug', signature: 'It went', seen: 'the removal' },
      }),
      result('known', { spec: 'shortened-grace-ignored', rounds: [round('fail'), round('pass'), round('fail', 'reference')] }),
      ...['one-pod-stalls-relist', 'claim-fetch-unmounts'].map((spec) =>
        result('known', { spec, story: 'The node is not healthy.' }),
      ),
    ];
    await writeFinalResults(folder, run(results), false);
    await folder.close();
    writeFileSync(join(dir, 'catalogue.html'), await cataloguePage(BUGS));
  });
  after(() => rmSync(dir, { recursive: true, force: true }));
  const listed = (page) => page.locator('a[data-spec]:visible').allTextContents();

  it('open a log at a quoted line, at the cause and at a mark, from a file and from a plain server', async () => {
    const server = createServer(({ url }, response) => {
      const type = url.endsWith('.html') ? 'text/html' : 'application/octet-stream';
      response.writeHead(200, { 'content-type': type }).end(url === '/favicon.ico' ? '' : readFileSync(join(dir, url)));
    }).listen(0, '127.0.0.1');
    try {
      const page = await open(join(dir, 'index.html'));
      for (const home of [page.url(), `http://127.0.0.1:${(server.address() as AddressInfo).port}/index.html`]) {
        const opened = async (act) => (await page.goto(home), await act(), page.locator('mark').textContent());
        await page.goto(home);
        const quoted = await page.locator('.log code').first().textContent();
        expect(quoted).to.include('failed to get sandbox image');
        for (const link of [page.locator('.log a').first(), page.getByRole('link', { name: 'Open the log there' })])
          expect(await opened(() => link.click())).to.include(quoted.split(' … ')[0]);
        const atMark = await opened(async () => {
          await page.locator('.chart').press('ArrowUp');
          await page.keyboard.press('Enter');
        });
        expect(atMark).to.match(/^[IWE]\d{4} /);
      }
    } finally {
      server.close();
    }
  });

  it('keep the excerpt to the chosen pod', async () => {
    const page = await open(join(dir, 'index.html'));
    await page.locator('select').selectOption('later');
    expect(await page.locator('.log li:visible').count()).to.be.above(0);
    await page.locator('select').selectOption('earlier');
    expect(await page.locator('.log li:visible', { hasText: 'sandbox image' }).count()).to.equal(0);
  });

  it('put the worst first, and filter every list by impact and by a pasted error', async () => {
    const page = await open(join(dir, 'index.html'));
    const known = ['claim-fetch-unmounts', 'one-pod-stalls-relist', 'shortened-grace-ignored'];
    expect(await listed(page)).to.eql(['pause-image-gc', ...known, ...known]);
    await page.getByLabel('data lost').check();
    expect(await listed(page)).to.eql(['claim-fetch-unmounts', 'claim-fetch-unmounts']);
    await page.getByLabel('data lost').uncheck();
    await page.getByRole('searchbox').fill('PLEG is not healthy');
    expect(await listed(page)).to.eql(['one-pod-stalls-relist', 'one-pod-stalls-relist']);
  });

  it('say in a row that the reference fails too, and how many rounds did', async () => {
    const page = await open(join(dir, 'index.html'));
    expect(await page.locator('main > table tr', { hasText: 'shortened-grace' }).textContent()).to.include(
      'The reference fails too. Only 1 of 2 rounds failed.',
    );
  });

  it('have a catalogue that one can search by error text and version', async () => {
    const page = await open(join(dir, 'catalogue.html'), { hash: '?q=Predicate+NodeAffinity+failed' });
    expect(await listed(page)).to.have.members([
      'stale-labels-reject-pod',
      'restart-rejects-running-pod',
      'restart-rewrites-phase',
    ]);
    await page.getByLabel('Kubelet version').fill('v1.35.6');
    expect(await listed(page)).to.eql(['restart-rejects-running-pod']);
    expect(page.url()).to.include('kubelet=v1.35.6');
  });
});
