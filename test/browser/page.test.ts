import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { OutputFolder } from '../../lib/report/store/output-folder.ts';
import { writeFinalResults } from '../../lib/report/write-reports.ts';
import { result, run } from '../unit/verdict/examples.ts';
import { inChromium, NARROW } from './support.ts';

const RUNS = fileURLToPath(new URL('../fixtures/runs', import.meta.url));
const HOSTILE = '</script><img src="https://example.invalid/x" onerror="console.error(1)"><!--\x1b[2J';

function round(spec, folder, side, verdict) {
  const logs = verdict === 'pass' ? [] : [`specs/${spec}/${folder}/kubelet.log`];
  return { side, verdict, durationMs: 1, recording: `specs/${spec}/${folder}/recording.jsonl`, logs };
}

async function writeReport(dir) {
  const folder = await OutputFolder.open(dir);
  cpSync(RUNS, join(dir, 'specs'), { recursive: true });
  const call = { id: 1, method: 'StopContainer', pod: { name: HOSTILE, namespace: 'n', uid: 'u' } };
  const hostile = [
    { format: 'podproof-recording', version: 1 },
    { t: 0, kind: 'request', verb: 'delete', pod: HOSTILE },
    { t: 900, kind: 'cri', call, outcome: { code: 'Unknown', error: HOSTILE }, durationMs: 800 },
  ];
  await folder.write('specs/odd/a/recording.jsonl', hostile.map((line) => `${JSON.stringify(line)}\n`).join(''));
  await folder.write('specs/odd/a/kubelet.log', `E0304 05:06:07.000000 1 ${HOSTILE}\n`);
  const slow = [round('slow-deletion', 'affected', 'agent', 'fail'), round('slow-deletion', 'fixed', 'reference', 'pass')];
  const results = [
    result('pass', { spec: 'quick', rounds: [round('slow-deletion', 'fixed', 'agent', 'pass')] }),
    result('fail', { spec: 'slow', rounds: slow }),
    result('fail', {
      spec: 'pause',
      symptom: 'Rollouts hang.',
      rounds: [round('pause-image-gc', 'affected', 'agent', 'fail')],
    }),
    result('fail', { spec: 'odd', rounds: [round('odd', 'a', 'agent', 'fail')] }),
  ];
  await writeFinalResults(folder, run(results), false);
  await folder.close();
}

const texts = (locator) => locator.locator('text').allTextContents();
const rowsOf = (section) =>
  section.locator('.row-names text').evaluateAll((all) => all.map((text) => text.firstChild.textContent));

const shownOn = async (page) => ({
  rows: await page.locator('main > table a:visible').allTextContents(),
  sections: await page.locator('.spec:visible').evaluateAll((all) => all.map(({ id }) => id)),
});

/** The times at the two ends of the axis, in seconds. */
async function rangeOf(section) {
  const label = await section.locator('.chart svg').getAttribute('aria-label');
  const [from, to] = label.match(/-?[\d.]+/g).map(Number);
  return { from, to, length: to - from };
}

describe('index.html in Chromium', () => {
  const open = inChromium();
  let dir = '';
  before(() => writeReport((dir = mkdtempSync(join(tmpdir(), 'podproof-page-')))));
  after(() => rmSync(dir, { recursive: true, force: true }));
  const visit = async (id, options = {}) => {
    const page = await open(join(dir, 'index.html'), { hash: id && `#${id}`, ...options });
    const section = page.locator(id ? `#${id}` : 'body');
    return { page, section, chart: section.locator('.chart'), detail: section.getByRole('status') };
  };
  const topOf = async (locator) => Math.round((await locator.boundingBox()).y);

  it('opens on the headline, both agents and the failures, whose links work by mouse and keyboard', async () => {
    const { page } = await visit('');
    const links = page.locator('main > table a');
    expect(await links.allTextContents()).to.eql(['slow', 'pause', 'odd', 'quick']);
    expect(await topOf(links.last())).to.be.below(page.viewportSize().height);
    expect(await topOf(page.locator('.agent').first())).to.equal(await topOf(page.locator('.agent').last()));

    await links.nth(1).click();
    expect(await topOf(page.locator('#pause'))).to.equal(0);
    await links.first().focus();
    await page.keyboard.press('Enter');
    expect(await topOf(page.locator('#slow'))).to.equal(0);
    await Promise.all([
      page.waitForURL(/kubelet\.log\.html$/),
      page.locator('#slow').getByRole('link', { name: 'kubelet.log', exact: true }).click(),
    ]);
  });

  it('lands on the section that an address names, below the figures that were drawn', async () => {
    expect(await topOf((await visit('pause')).section)).to.equal(0);
  });

  it('shows the wait for garbage collection, and both sides with their deadlines on one axis', async () => {
    const { section, chart } = await visit('slow');
    const waits = (await texts(section.locator('[aria-label="The phases of each deletion"]'))).filter((text) =>
      /garbage/.test(text),
    );
    expect(waits).to.have.length(10);
    const deadlines = await chart
      .locator('.deadlines line')
      .evaluateAll((all) => all.map((line) => Math.round(+line.getAttribute('x1'))));
    expect(deadlines).to.have.length(2);
    expect(deadlines[0]).to.equal(deadlines[1]);
    expect(await section.locator('.log > ol').textContent()).to.include('some pod sandboxes have not been cleaned up');
  });

  it('shows a loop as one band with its error', async () => {
    const { chart } = await visit('pause');
    expect(
      (await texts(chart.locator('.labels'))).filter((text) => /^✗ \d× Unknown.*401 Unauthorized/.test(text)),
    ).to.have.length(1);
  });

  it('filters by pod, by mouse and keyboard', async () => {
    const { page, section } = await visit('slow');
    expect(await rowsOf(section)).to.include('10 pods');
    await section.getByLabel('Pod').first().selectOption('polite-3');
    expect((await rowsOf(section)).filter((name) => /polite|pods/.test(name))).to.eql(['polite-3', 'polite-3']);
    await section.locator('select').focus();
    await page.keyboard.press('ArrowDown');
    expect(await rowsOf(section))
      .to.include('polite-4')
      .and.not.include('polite-3');
    await page.keyboard.press('Home');
    expect(await rowsOf(section)).to.include('10 pods');
  });

  it('zooms and pans by keyboard', async () => {
    const { page, section, chart } = await visit('slow');
    await section.getByRole('button', { name: 'Whole' }).press('Enter');
    const whole = await rangeOf(section);
    await page.keyboard.press('Tab');
    expect(await chart.evaluate((element) => element === document.activeElement)).to.equal(true);
    await page.keyboard.press('+');
    const half = await rangeOf(section);
    expect(half.length).to.be.closeTo(whole.length / 2, 0.2);
    await page.keyboard.press('ArrowRight');
    expect((await rangeOf(section)).from).to.be.closeTo(half.from + half.length / 4, 0.2);
    for (let press = 0; press < 5; press++) await page.keyboard.press('ArrowLeft');
    expect((await rangeOf(section)).from).to.equal(whole.from);
    await page.keyboard.press('0');
    expect(await rangeOf(section)).to.eql(whole);
  });

  it('zooms and pans by mouse, and leaves the plain wheel to the page', async () => {
    const { page, section, chart } = await visit('slow');
    await section.getByRole('button', { name: 'Whole' }).press('Enter');
    const whole = await rangeOf(section);
    await section.getByRole('button', { name: 'Zoom in' }).click();
    const half = await rangeOf(section);
    expect(half.length).to.be.closeTo(whole.length / 2, 0.2);

    await chart.hover({ position: { x: 500, y: 60 } });
    const { x, y } = await chart.boundingBox();
    await page.mouse.down();
    await page.mouse.move(x + 400, y + 60);
    await page.mouse.up();
    expect((await rangeOf(section)).from).to.be.above(half.from);

    const drawn = await chart.locator('svg').elementHandle();
    await page.keyboard.down('Control');
    await page.mouse.wheel(0, -100);
    await page.waitForFunction((svg) => !svg.isConnected, drawn);
    await page.keyboard.up('Control');
    const closer = await rangeOf(section);
    expect(closer.length).to.be.below(half.length * 0.9);

    const scrolled = await page.evaluate(() => scrollY);
    await page.mouse.wheel(0, 100);
    await page.waitForFunction((before) => scrollY > before, scrolled);
    expect(await rangeOf(section)).to.eql(closer);
    await section.getByRole('button', { name: 'Whole' }).click();
    expect(await rangeOf(section)).to.eql(whole);
  });

  it("gives a mark's detail under the pointer, and by the arrow keys", async () => {
    const { page, chart, detail } = await visit('pause');
    await chart.locator('.labels text', { hasText: '× Unknown' }).scrollIntoViewIfNeeded();
    const row = await chart.locator('.row-names text', { hasText: 'RunPodSandbox failed' }).boundingBox();
    const bands = await chart
      .locator('.bands rect')
      .evaluateAll((all) => all.map((band) => band.getBoundingClientRect().toJSON()));
    const band = bands.find(({ top, bottom }) => top < row.y + row.height / 2 && bottom > row.y + row.height / 2);
    await page.mouse.move(band.x + band.width / 2, band.y + band.height / 2);
    const shown = await detail.textContent();
    expect(shown).to.match(/later.*\n\d times: RunPodSandbox: Unknown: failed to get sandbox image/);

    await chart.press('ArrowUp');
    expect(await detail.textContent()).to.not.equal(shown);
    await chart.press('ArrowDown');
    expect(await detail.textContent()).to.equal(shown);
  });

  it('draws a passing spec once it is opened', async () => {
    const { section, chart } = await visit('quick');
    expect(await chart.count()).to.equal(0);
    await section.locator('summary').first().press('Enter');
    await chart.waitFor();
    expect(await rowsOf(section)).to.include('StopPodSandbox');
  });

  it('keeps markup in names, errors and logs as text', async () => {
    const { page, section, chart, detail } = await visit('odd');
    const shown = HOSTILE.replace('\x1b[2J', '');
    await chart.press('ArrowUp');
    expect(await detail.textContent()).to.include(`Unknown: ${shown}`);
    expect(await section.locator('option').last().textContent()).to.equal(shown);
    expect(await section.locator('.log').textContent()).to.include(shown);
    expect(await page.locator('img').count()).to.equal(0);
  });

  it('searches by name, symptom and error text, and keeps the search and the verdicts in the address', async () => {
    const { page } = await visit('');
    const search = page.getByRole('searchbox');
    for (const [words, found] of <[string, string[]][]>[
      ['PAUSE', ['pause']],
      ['hang rollouts', ['pause']],
      ['401 unauthorized', ['pause']],
      ['sandboxes cleaned', ['slow']],
      ['<img src=', ['odd']],
      ['.*', []],
      ['59.9', ['slow', 'pause', 'odd']],
    ]) {
      await search.fill(words);
      expect(await shownOn(page), words).to.eql({ rows: found, sections: found });
    }
    await page.getByRole('checkbox', { name: 'pass 1' }).check();
    expect(await page.locator('output').textContent()).to.equal('0 of 4 match');
    await search.fill('qui');
    await search.press('Enter');
    expect(new URL(page.url()).search).to.equal('?q=qui&verdict=pass');
    await page.reload();
    expect(await search.inputValue()).to.equal('qui');
    expect(await shownOn(page)).to.eql({ rows: ['quick'], sections: ['quick'] });
  });

  it('leads to a linked spec under any filter, and takes the address as text', async () => {
    const query = `?q=${encodeURIComponent(HOSTILE)}&verdict=skipped&verdict=nonsense`;
    const page = await open(join(dir, 'index.html'), { hash: `${query}#%` });
    expect(await page.getByRole('searchbox').inputValue()).to.equal(HOSTILE);
    expect(await page.getByRole('checkbox', { name: 'skipped 0' }).isChecked()).to.equal(true);
    expect(await page.locator('img').count()).to.equal(0);

    await page.evaluate(() => (location.hash = 'pause'));
    await page.locator('#pause .chart svg').waitFor();
    expect(await shownOn(page)).to.eql({ rows: [], sections: ['pause'] });
    expect(new URL(page.url()).search).to.equal(query);
  });

  it('shows every spec and no filter without scripts', async () => {
    const page = await open(join(dir, 'index.html'), { hash: '?q=pause', javaScriptEnabled: false });
    expect(await page.locator('.spec:visible').count()).to.equal(4);
    expect(await page.locator('.filter').isVisible()).to.equal(false);
  });

  describe('by touch, on a narrow screen', () => {
    /** Each finger goes from one point of the screen to another. */
    async function swipe(page, ...fingers: [from: number[], to: number[]][]) {
      const session = await page.context().newCDPSession(page);
      const at = (share) =>
        fingers.map(([from, to], id) => ({ id, x: from[0] + (to[0] - from[0]) * share, y: from[1] + (to[1] - from[1]) * share }));
      await session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: at(0) });
      for (const share of [0.25, 0.5, 0.75, 1])
        await session.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: at(share) });
      await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
      await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    }
    async function onPhone(id) {
      const visited = await visit(id, { viewport: NARROW, hasTouch: true, isMobile: true });
      await visited.chart.evaluate((chart) => chart.scrollIntoView());
      return visited;
    }

    it("gives a mark's detail at a tap, and takes it away at a tap beside the marks", async () => {
      const { page, chart, detail } = await onPhone('pause');
      const { y, height } = await chart.locator('.row-names text', { hasText: 'RunPodSandbox failed' }).boundingBox();
      await page.touchscreen.tap(280, y + height / 2);
      await detail.getByText('RunPodSandbox: Unknown: failed to get sandbox image').waitFor();
      await page.touchscreen.tap(80, 10);
      await detail.getByText('Tap a mark').waitFor();
    });

    it('zooms at a pinch, pans at a drag, and leaves a drag upwards to the page', async () => {
      const { page, section } = await onPhone('slow');
      const position = () => page.evaluate(() => ({ top: scrollY, scale: visualViewport.scale }));
      const [first, still] = [await rangeOf(section), await position()];
      await swipe(
        page,
        [
          [220, 100],
          [160, 100],
        ],
        [
          [280, 100],
          [340, 100],
        ],
      );
      const closer = await rangeOf(section);
      expect(closer.length).to.be.closeTo(first.length / 3, 0.3);

      // A quarter of the axis, which is 225 pixels long.
      await swipe(page, [
        [300, 100],
        [244, 104],
      ]);
      const later = await rangeOf(section);
      expect(later.from).to.be.closeTo(closer.from + closer.length / 4, closer.length / 20);
      expect(later.length).to.be.closeTo(closer.length, 0.2);
      expect(await position()).to.eql(still);

      await swipe(page, [
        [250, 300],
        [252, 100],
      ]);
      await page.waitForFunction((before) => scrollY > before, still.top);
      expect(await rangeOf(section)).to.eql(later);
    });
  });

  it('fits a narrow, dark screen, and draws again when the width changes', async () => {
    const { page, chart } = await visit('slow', { viewport: NARROW, colorScheme: 'dark' });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).to.equal(NARROW.width);
    const drawn = await chart.locator('svg').elementHandle();
    await page.setViewportSize({ width: 900, height: 800 });
    await page.waitForFunction((svg) => !svg.isConnected, drawn);
    expect((await chart.locator('svg').boundingBox()).width).to.be.above(800);
  });
});
