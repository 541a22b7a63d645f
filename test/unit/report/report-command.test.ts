import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect } from 'chai';
import fc from 'fast-check';
import { SaxesParser } from 'saxes';
import { report } from '../../../lib/cli/report.ts';
import { UsageError } from '../../../lib/errors.ts';
import { mergedHtmlReport } from '../../../lib/report/html/merged-page.ts';
import { MAX_FILES_BYTES, MAX_RESULTS_BYTES } from '../../../lib/report/saved-run.ts';
import { result, run, runFullOf, side } from '../results/examples.ts';
import { oddText } from './odd-text.ts';
import { LOG, RECORDING, runOn, saveRun } from './save-run.ts';
import { contents, scratchFolder } from './scratch.ts';

const read = (...names) => readFileSync(join(...names), 'utf8');
const captures = (page, pattern) => [...page.matchAll(pattern)].map((match) => match[1]);

/** Follows every local link from a page, fails on a dead one, and gives the files reached. */
function crawl(file, seen = new Set<string>()) {
  seen.add(file);
  for (const href of captures(read(file), /href="([.#][^"]*)"/g)) {
    const url = new URL(href, pathToFileURL(file));
    const target = fileURLToPath(url);
    expect(read(target), href).to.include(url.hash ? `id="${decodeURIComponent(url.hash.slice(1))}"` : '');
    if (target.endsWith('.html') && !seen.has(target)) crawl(target, seen);
    seen.add(target);
  }
  return [...seen];
}

function xmlTags(file) {
  const tags: any[] = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => tags.push({ ...attributes, tag: name }));
  parser.write(read(file)).close();
  return tags;
}

describe('podproof report', () => {
  const at = scratchFolder();

  async function reporting(dirs, options = {}) {
    const { log, error } = console;
    const errors: string[] = [];
    Object.assign(console, { log: () => {}, error: (line) => errors.push(line) });
    try {
      return { code: await report(dirs, { out: at('out'), ...options }), said: errors.join('\n') };
    } finally {
      Object.assign(console, { log, error });
    }
  }

  async function refusal(dirs, options = {}) {
    const error = await reporting(dirs, options).catch((thrown) => thrown);
    expect(error).to.be.instanceOf(UsageError);
    return error.message;
  }

  it('merges runs into a folder that stands alone, whose links all work', async () => {
    const dirs = [
      await saveRun(at('x/latest'), runOn('1.31.4', 'fail', { laterField: 1 })),
      await saveRun(at('y/latest'), runOn('1.34.3')),
      await saveRun(at('a #?%'), run([side('b', 'affected', 'fail'), side('b', 'fixed', 'pass')])),
    ];
    const first = contents(dirs[0]);
    expect(await reporting([...dirs, `${dirs[0]}/`])).to.eql({ code: 1, said: '' });
    for (const dir of dirs) rmSync(dir, { recursive: true });

    expect(crawl(at('out/index.html'))).to.include.members([at('out/runs/1-latest', LOG), at('out/runs/2-latest', RECORDING)]);
    expect(captures(read(at('out/index.html')), /href="\.\/runs\/([^"]*#[^"]*)"/g)).to.eql([
      '1-latest/index.html#a',
      '2-latest/index.html#a',
      '3-a_/index.html#b-affected',
      '3-a_/index.html#b-fixed',
    ]);
    for (const path of ['results.json', RECORDING, LOG]) expect(read(at('out/runs/1-latest', path))).to.equal(first[path]);
    const tags = xmlTags(at('out/junit.xml'));
    expect(tags[0]).to.include({ tests: '4', failures: '1', errors: '0' });
    expect(new Set(tags.filter(({ tag }) => tag === 'testcase').map(({ classname }) => classname)).size).to.equal(3);
  });

  it("replaces its previous report, and leaves the user's files", async () => {
    const [a, b, c] = await Promise.all(['a', 'b', 'c'].map((name) => saveRun(at(name), runOn('1.34.3'))));
    await reporting([a, b, c]);
    writeFileSync(at('out/notes.txt'), 'mine');
    expect((await reporting([a, b])).code).to.equal(0);
    expect(existsSync(at('out/runs/3-c'))).to.be.false;
    expect(read(at('out/notes.txt'))).to.equal('mine');
  });

  it('renders one run as the run itself did, with its Allure report', async () => {
    await saveRun(at('a'), runOn('1.34.3'));
    mkdirSync(at('a/allure'));
    writeFileSync(at('a/allure/index.html'), 'Allure');
    await reporting([at('a')]);
    expect(contents(at('out'))).to.eql(contents(at('a')));
  });

  it('renders a run again in place, through a link too, and the next run can still clear the folder', async () => {
    const before = contents(await saveRun(at('a'), runOn('1.34.3')));
    rmSync(at('a/junit.xml'));
    symlinkSync(at('a'), at('out'));
    expect((await reporting([at('a')])).code).to.equal(0);
    expect({ ...contents(at('a')), 'index.html': '' }).to.eql({ ...before, 'index.html': '' });
    expect(crawl(at('a/index.html'))).to.include(at('a', LOG));
    expect(contents(await saveRun(at('a'), runOn('1.34.3')))).to.eql(before);
  });

  it('refuses to merge onto an input, and changes nothing', async () => {
    const [a, b] = [await saveRun(at('a'), runOn('1.31.4')), await saveRun(at('b'), runOn('1.34.3'))];
    await reporting([a, b]);
    const before = contents(at());
    symlinkSync(a, at('link'));
    expect(await refusal([a, b], { out: at('link') })).to.include(`would replace ${a}`);
    rmSync(at('link'));
    expect(await refusal([at('out/runs/1-a'), b])).to.include('would replace');
    expect(await refusal([at('out/runs/1-a')])).to.include('would replace');
    expect(contents(at())).to.eql(before);
  });

  const endings: [string, any, number][] = [
    ['a known failure', runOn('1.34.3', 'known'), 0],
    ['a known failure under --strict', runOn('1.34.3', 'known', { strict: true }), 1],
    ['an interrupted run', runOn('1.34.3', 'pass', { interrupted: true }), 3],
    ['a skip', run([result('pass'), result('skipped')]), 0],
    ['a skip of a spec that was asked for', run([result('pass'), result('skipped')], { required: ['skipped-spec'] }), 3],
  ];
  for (const [what, saved, code] of endings) {
    it(`exits with ${code} for ${what}`, async () => {
      expect((await reporting([await saveRun(at('a'), runOn('1.31.4')), await saveRun(at('b'), saved)])).code).to.equal(code);
    });
  }

  const rewrite = (text) => (file) => writeFileSync(file, typeof text === 'string' ? text : JSON.stringify(text));
  const damages: [string, (file: string) => void, string][] = [
    ['missing', (file) => rmSync(join(file, '..'), { recursive: true }), 'does not exist'],
    ['cut short', (file) => truncateSync(file, 200), 'cut short'],
    ['oversized', (file) => truncateSync(file, MAX_RESULTS_BYTES + 1), 'limit of 16 MiB'],
    ['of too many values', rewrite(Array(200_001).fill(0)), 'limit of 200000 values'],
    ['nested too deeply', rewrite('['.repeat(100_000) + ']'.repeat(100_000)), 'nested too deeply'],
    ['of a newer schema', rewrite({ schemaVersion: 2 }), 'Upgrade podproof'],
    ['null', rewrite('null'), 'not the results of a run'],
    ['of an unknown verdict', rewrite(runOn('1.34.3', 'great')), 'results.0.verdict'],
    ['naming huge logs', (file) => truncateSync(join(file, '..', LOG), MAX_FILES_BYTES + 1), 'limit of 4 GiB'],
    ...['../secret', '/secret', 'specs/../../secret', 'index.html'].map((path): any => [
      `naming ${path}`,
      rewrite(runOn('1.34.3', 'pass', {}, [path])),
      'not within specs/',
    ]),
  ];
  for (const [what, damage, cause] of damages) {
    it(`names a results.json that is ${what}, and renders the other run`, async () => {
      const dirs = [await saveRun(at('bad'), runOn('1.31.4')), await saveRun(at('good'), runOn('1.34.3', 'fail'))];
      damage(at('bad/results.json'));
      const { code, said } = await reporting(dirs, { summary: at('summary.md') });
      expect(code).to.equal(2);
      for (const text of [said, read(at('out/index.html')), read(at('summary.md'))]) {
        expect(text).to.include(at('bad/results.json')).and.include(cause);
      }
      expect(crawl(at('out/index.html'))).to.include(at('out/runs/1-good', LOG));
      expect(xmlTags(at('out/junit.xml'))[0]).to.include({ failures: '1', errors: '1' });
    });
  }

  it('follows no link out of a run, and still renders that run', async () => {
    await saveRun(at('a'), runOn('1.34.3'));
    writeFileSync(at('secret'), 'hunter2');
    rmSync(at('a', LOG));
    rmSync(at('a', RECORDING));
    symlinkSync(at('secret'), at('a', LOG));
    const { code, said } = await reporting([at('a')]);
    expect(code).to.equal(2);
    expect(said).to.include(`${LOG}: it is a link that leads out`).and.include(`${RECORDING}: it does not exist`);
    expect(JSON.stringify(contents(at('out')))).not.to.include('hunter2');
    expect(crawl(at('out/index.html'))).to.have.length(3);
  });

  it('keeps the previous report when nothing can be read', async () => {
    const before = contents(await saveRun(at('out'), runOn('1.34.3')));
    expect((await reporting([at('none'), at('neither')])).code).to.equal(2);
    expect(contents(at('out'))).to.eql(before);
  });

  it('refuses no folder, too many, an empty --out and a summary that cannot be written', async () => {
    await saveRun(at('a'), runOn('1.34.3'));
    expect(await refusal([])).to.include("Name each run's folder");
    expect(await refusal(Array(101).fill(at('a')))).to.include('Merge up to 100');
    expect(await refusal([at('a')], { out: '' })).to.include('--out is empty');
    expect(await refusal([at('a')], { summary: at('a') })).to.include('Cannot write the summary');
  });

  it('gives the grid the same tags and attributes whatever the text', () => {
    const page = (text, proving) => mergedHtmlReport('2 runs', [{ name: '1-a', run: runFullOf(text, 'fail', proving) }], [text]);
    const skeleton = (source) => captures(source, /(<[^>]*>)/g).map((tag) => tag.replace(/"[^"]*"/g, '""'));
    const property = fc.property(oddText, fc.boolean(), (text, proving) => {
      expect(skeleton(page(`${text}.`, proving))).to.eql(skeleton(page('plain', proving)));
    });
    fc.assert(property, { seed: 5 });
  });
});
